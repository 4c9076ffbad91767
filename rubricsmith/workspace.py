"""A workspace: the folder that holds one benchmark, and the library's front door."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from rubricsmith import evaluation, gates, importing, models, reporting, review
from rubricsmith.config.presets import LocalServer, Preset, write_workspace
from rubricsmith.config.settings import read_config
from rubricsmith.domain.arguments import checked_budget
from rubricsmith.domain.candidates import Candidate, LogReport, Status
from rubricsmith.domain.folders import CONFIG_FILE, STATE_FOLDER
from rubricsmith.domain.guidelines import Guideline
from rubricsmith.domain.instances import Instance
from rubricsmith.domain.phrasing import counted
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.errors import NoWorkspace, UserError
from rubricsmith.files.catalog import Catalog
from rubricsmith.files.documents import read_passages
from rubricsmith.files.guidelines import GuidelineFile
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.releases.adopting import catch_up
from rubricsmith.releases.collection import Releases
from rubricsmith.store import candidates, runs, scores
from rubricsmith.store.database import Database
from rubricsmith.store.runs import Run

if TYPE_CHECKING:
    from rubricsmith.stats.topics import Vectors

_log = logging.getLogger("rubricsmith")


class Workspace:
    """Opens the workspace at `path`, or the one that `path` is inside. Each part is made on first use."""

    def __init__(self, path: str | Path = ".") -> None:
        start = Path(path).expanduser().resolve()
        root = next((folder for folder in (start, *start.parents) if (folder / CONFIG_FILE).is_file()), None)
        if root is None or not start.is_dir():
            raise NoWorkspace(f"{start} is not a workspace.", hint="Run `rubricsmith init` there, or name one with -C.")
        self.root = root
        self.state_folder = root / STATE_FOLDER
        self.config = read_config(root / CONFIG_FILE)
        self.catalog = Catalog(root / "tasks")
        self.guidelines = GuidelineFile(root, self.catalog)
        self.prompts = PromptLibrary(root / "prompts")

    @classmethod
    def create(cls, path: str | Path, preset: Preset | LocalServer = "embedded") -> Self:
        """Makes a new workspace."""
        write_workspace(Path(path).expanduser().resolve(), preset)
        return cls(path)

    def candidates(
        self,
        status: Status | Iterable[Status] = (),
        *,
        capability: str | None = None,
        task: str | None = None,
        language: str | None = None,
        run: str | None = None,
    ) -> list[Candidate]:
        """The candidates that match, oldest first."""
        statuses = [status] if isinstance(status, str) else list(status)
        where = candidates.Filter(statuses, capability, task, language, run)
        return self.database.read(lambda connection: candidates.matching(connection, where))

    def candidate(self, id: str) -> Candidate:
        """One candidate, by its own id or its instance's."""
        return self.database.read(lambda connection: candidates.get(connection, id))

    def dossier(self, id: str, revision: int | None = None) -> review.Dossier:
        """A candidate with its text, evidence and history; by default, at its latest revision."""
        return review.DossierReader(self.database, self.assessor).read(id, revision)

    def instances(self) -> Iterator[Instance]:
        """The approved instances, private ones included."""
        with self.database.snapshot() as connection:
            # Read at once: on a network file system, an open read would block the caller's own edits.
            return iter([instance for _, instance in candidates.approved(connection, candidates.Filter())])

    def overview(self) -> reporting.Overview:
        """Counts, cost, the latest release and the unfinished runs."""
        latest = self.releases.latest()
        return reporting.read_overview(self.database, self.config.benchmark.name, latest.version if latest else None)

    def faults_in_run(self, run: str) -> list[reporting.RunFault]:
        return reporting.faults_in_run(self.database, run)

    def saturated(self) -> evaluation.Saturation:
        """The approved instances on which every evaluated model got the top score."""
        return evaluation.saturated(self.instances(), self.database.read(scores.listing))

    def reviewer(self, name: str | None = None) -> review.Reviewer:
        """Approves, rejects, retires, edits and undoes as `name`, which defaults to git's `user.name`."""
        return review.Reviewer(self.database, self.assessor, review.reviewer_name(name, self.root))

    def review_session(self, name: str | None = None) -> review.ReviewSession:
        """A reviewer's queue, undo and blind scoring."""
        return review.ReviewSession(
            self.database, self.config, self.reviewer(name), review.DossierReader(self.database, self.assessor)
        )

    def add_guideline(self, text: str, *, task: str | None = None, language: str | None = None) -> Guideline:
        """Adopts a rule for the whole benchmark, or for one capability, task or language."""
        guideline = self.guidelines.checked({"text": text, "task": task, "language": language})
        self.releases.settle_private_split()
        review.adopt(self.database, self.guidelines, guideline)
        return guideline

    def apply_settings(self, on_notice: Callable[[str], None] = _log.warning) -> int:
        """Decides again, from stored evidence, on open candidates whose settings changed; returns how many."""
        if self.database.read_only:
            return 0
        admitted = review.admit_those_with_a_quorum(self.database, self.config, self.catalog)
        if admitted:
            notice = f"Approved {counted(len(admitted), 'candidate')} whose approvals are now enough."
            old = review.replaced_by(self.database, admitted)
            on_notice(f"{notice} {review.how_to_retire(old)}" if old else notice)
        return len(admitted) + (self.assessor.apply_settings() if self.database.read(candidates.settings_in_use) else 0)

    def import_instances(self, source: str | Path, **options: Any) -> importing.ImportReport:
        """Brings in a file, a release or `hf:OWNER/NAME`. The options are those of the `import` command."""
        return importing.import_instances(
            self.database, self.catalog, self.releases, self.config.benchmark.language, source, **options
        )

    async def evaluate(self, *models: str, budget: float | None = None, **settings: Any) -> evaluation.Evaluation:
        """Answers and grades a release. The settings are the fields of `EvaluationSettings`."""
        plan = await asyncio.to_thread(self.plan_evaluation, evaluation.checked_settings(models=models, **settings))
        return await self.run_evaluation(plan, budget=budget)

    def plan_evaluation(self, settings: evaluation.EvaluationSettings) -> evaluation.Plan:
        return evaluation.make_plan(self.root, self.config, self.prompts, self.releases, self.database, settings)

    async def run_evaluation(
        self, plan: evaluation.Plan, *, budget: float | None = None, on_progress: evaluation.OnProgress | None = None
    ) -> evaluation.Evaluation:
        run = await asyncio.to_thread(evaluation.start_evaluation, self.database, plan, self._cap(budget))
        return await evaluation.run_evaluation(self.database, self.gateway, run, plan, on_progress, is_new=True)

    async def resume_evaluation(
        self, run: Run, *, on_progress: evaluation.OnProgress | None = None
    ) -> evaluation.Evaluation:
        plan = await asyncio.to_thread(self.plan_evaluation, evaluation.EvaluationSettings.model_validate(run.settings))
        return await evaluation.run_evaluation(self.database, self.gateway, run, plan, on_progress, is_new=False)

    async def compare(self, a: str, b: str, *, budget: float | None = None, **settings: Any) -> evaluation.HeadToHead:
        """Has the judges choose between two models' answers. The settings narrow it as they do `evaluate`."""
        plan = await asyncio.to_thread(self.plan_evaluation, evaluation.checked_settings(models=(a, b), **settings))
        return await evaluation.compare_models(self.database, self.gateway, plan, self._cap(budget))

    async def calibrate(
        self, *judges: str, examples: bool = False, budget: float | None = None
    ) -> evaluation.WorkspaceCalibration:
        """Measures the judges against people's scores. It calls only the `judges` that are named."""
        parts = self.root, self.config, self.prompts, self.database, self.gateway
        return await evaluation.calibrate_judges(*parts, judges, examples=examples, budget=self._cap(budget))

    def answers_to(self, instance_id: str) -> list[evaluation.StoredAnswer]:
        return evaluation.answers_to(self.database, instance_id)

    def answers_to_score(self, count: int, reviewer: str | None = None) -> list[evaluation.StoredAnswer]:
        return evaluation.answers_to_score(self.database, review.reviewer_name(reviewer, self.root), count)

    def score_answer(self, answer: evaluation.StoredAnswer, score: float, reviewer: str | None = None) -> None:
        evaluation.record_score(self.database, answer, review.reviewer_name(reviewer, self.root), score)

    def _cap(self, budget: float | None) -> float | None:
        return self.config.budget.run_usd if budget is None else checked_budget(budget)

    async def doctor(self, *, on_status: Callable[[str], None] | None = None) -> evaluation.Checkup:
        gateway = self.gateway(on_status=on_status)
        return await evaluation.check_models(self.config, gateway, self.embedder(gateway))

    def abilities(self) -> dict[str, float]:
        return evaluation.stored_abilities(self.database, self.config)

    def coverage(self, tasks: Sequence[TaskSpec] = (), languages: Sequence[str] = ()) -> list[review.Cell]:
        self.apply_settings()
        return review.count_coverage(self.database, self.config, self.catalog, tasks, languages)

    def document_coverage(
        self, sources: Sequence[str | Path] = (), tasks: Sequence[TaskSpec] = ()
    ) -> list[review.DocumentCoverage]:
        return review.document_coverage(self.database, read_passages(sources), tasks)

    async def likeness(
        self, logs: Sequence[str | Path], tasks: Sequence[TaskSpec] = (), *, scrub: bool = True
    ) -> review.Likeness:
        """How far the benchmark is from these logs or questions."""
        log = await asyncio.to_thread(importing.read_log, logs)
        material = await asyncio.to_thread(importing.questions, log.pool, scrub=scrub)
        ours = list(map(importing.asked_in, await asyncio.to_thread(review.benchmark_sample, self.database, tasks)))
        review.require_enough(len(material), len(ours))
        async with self.gateway(budget=self.config.budget.run_usd) as gateway:
            vectors = await self.topic_vectors(gateway, [*material, *ours])
        return await asyncio.to_thread(
            review.compare_with_material, material, ours, vectors, self.config.roles.embedder
        )

    async def sample_logs(
        self, gateway: models.Gateway, logs: Sequence[str | Path], size: int, *, scrub: bool = True
    ) -> tuple[list[str], LogReport]:
        """A varied sample of conversations, each as text."""
        log = await asyncio.to_thread(importing.read_log, logs)
        rows, report = await log.sample(size, partial(self.topic_vectors, gateway), scrub=scrub)
        return [importing.transcript(row.content) for row in rows], report

    async def topic_vectors(self, gateway: models.Gateway | None, texts: Sequence[str]) -> Vectors:
        """From the embedder. Without one, or without a gateway, they come from the words that the texts share."""
        if gateway and (embedder := self.embedder(gateway)):
            return await embedder.embed(texts)
        from rubricsmith.stats.topics import word_vectors  # scikit-learn takes a second to import.

        return await asyncio.to_thread(word_vectors, texts)

    def report(self, release: str | None = None, **options: Any) -> reporting.Report:
        """What a release's stored scores tell apart. The options are those of the `report` command."""
        return reporting.build_report(self.database, self.config, self.releases, release, **options)

    def queue_suspects(self, report: reporting.Report, kind: Literal["inverted", "saturated"]) -> list[str]:
        """Sends these instances of a report to review, and returns the ids that wait there. They stay approved."""
        suspects = ((each.id, each.content_hash, each.finding(kind, report.release)) for each in getattr(report, kind))
        return review.queue_suspects(self.database, self.assessor, suspects)

    def findings(self, *, private: bool = False) -> reporting.FindingsReport:
        """What the gates have found in the instances, and each check's precision."""
        return reporting.build_findings_report(self.database, self.config, private=private)

    @cached_property
    def releases(self) -> Releases:
        """Creates, lists, compares and verifies releases."""
        return Releases(self.root, self.database, self.config, self.catalog)

    def run_to_resume(self, id: str | None = None, budget: float | None = None) -> Run | None:
        """The unfinished run with this id, or the latest; `budget` becomes its cap."""
        unfinished = self.database.read(lambda connection: runs.listing(connection, unfinished=True))
        run = next((run for run in unfinished if id in (None, run.id)), None)
        if run is None and id is not None:
            raise UserError(f"There is no unfinished run {id!r}.", hint="`rubricsmith status` lists them.")
        if run is None or (budget := checked_budget(budget)) is None:
            return run
        self.database.write(lambda connection: runs.set_budget(connection, run.id, budget))
        return replace(run, budget=budget)

    @cached_property
    def database(self) -> Database:
        # A clone has releases that its database has never seen, and must not give their ids out again.
        return Database.of_workspace(self.state_folder, self.config.database_url, partial(catch_up, self.root))

    @cached_property
    def assessor(self) -> gates.Assessor:
        return gates.Assessor(
            self.database,
            self.config,
            self.catalog,
            self.prompts,
            lambda: self.screener,
            self.screen_files_digest,
            gates.Dismissals(self.root),
            self.guidelines,
        )

    @cached_property
    def screener(self) -> gates.Screener:
        return gates.Screener(self.config, self.root, self.database)

    @cached_property
    def screen_files_digest(self) -> str:
        return gates.files_digest(self.config.screening.contamination, self.config.screening.checks, self.root)

    def embedder(self, gateway: models.Gateway) -> gates.Embedder | None:
        name = self.config.roles.embedder
        return gates.Embedder(name, self.config.models[name], gateway, self.database, self.root) if name else None

    def gateway(
        self,
        *,
        run: str | None = None,
        budget: float | None = None,
        on_status: Callable[[str], None] | None = None,
        **options: Any,
    ) -> models.Gateway:
        return models.Gateway(
            self.config.models,
            self.database,
            self.prompts,
            run=run,
            budget=budget,
            workspace_budget=self.config.budget.workspace_usd,
            on_status=on_status,
            root=self.root,
            **options,
        )

    def close(self) -> None:
        if "database" in vars(self):
            self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
