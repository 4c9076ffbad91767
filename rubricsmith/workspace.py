"""A workspace: the folder that holds one benchmark, and the library's front door."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rubricsmith.arguments import checked_budget
from rubricsmith.candidates import Candidate, Status
from rubricsmith.catalog import Catalog
from rubricsmith.config import CONFIG_FILE, read_config
from rubricsmith.errors import NoWorkspace, UserError
from rubricsmith.instances import Instance
from rubricsmith.overview import Overview, RunFault, faults_in_run, overview
from rubricsmith.prompt_library import PromptLibrary
from rubricsmith.releases.adopting import catch_up
from rubricsmith.store import candidates, runs, scores
from rubricsmith.store.database import STATE_FOLDER, Database
from rubricsmith.store.runs import Run

if TYPE_CHECKING:
    from rubricsmith.assessor import Assessor
    from rubricsmith.checks.embeddings import Embedder
    from rubricsmith.checks.screener import Screener
    from rubricsmith.deciding import Reviewer
    from rubricsmith.dossier import Dossier
    from rubricsmith.evaluation.history import Saturation
    from rubricsmith.evaluation.results import Evaluation
    from rubricsmith.importing import ImportReport
    from rubricsmith.models.gateway import Gateway
    from rubricsmith.presets import Preset
    from rubricsmith.releases.collection import Releases
    from rubricsmith.reporting.report import Report
    from rubricsmith.review.session import ReviewSession


class Workspace:
    """Opens the workspace at `path`, or the one that `path` is inside. Parts are imported on first use."""

    def __init__(self, path: str | Path = ".") -> None:
        start = Path(path).expanduser().resolve()
        root = next((folder for folder in (start, *start.parents) if (folder / CONFIG_FILE).is_file()), None)
        if root is None or not start.is_dir():
            raise NoWorkspace(f"{start} is not a workspace.", hint="Run `rubricsmith init` there, or name one with -C.")
        self.root = root
        self.state_folder = root / STATE_FOLDER
        self.config = read_config(root / CONFIG_FILE)
        self.catalog = Catalog(root / "tasks")
        self.prompts = PromptLibrary(root / "prompts")

    @classmethod
    def create(cls, path: str | Path, preset: Preset = "embedded") -> Self:
        """Makes a new workspace."""
        from rubricsmith.scaffold import write_workspace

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

    def dossier(self, id: str, revision: int | None = None) -> Dossier:
        """A candidate with its text, evidence and history; by default, at its latest revision."""
        from rubricsmith.dossier import DossierReader

        return DossierReader(self).read(id, revision)

    def instances(self) -> Iterator[Instance]:
        """The approved instances, private ones included."""
        with self.database.snapshot() as connection:
            # Read at once: on a network file system, an open read would block the caller's own edits.
            return iter([instance for _, instance in candidates.approved(connection, candidates.Filter())])

    def overview(self) -> Overview:
        """Counts, cost, the latest release and the unfinished runs."""
        return overview(self)

    def faults_in_run(self, run: str) -> list[RunFault]:
        return faults_in_run(self, run)

    def saturated(self) -> Saturation:
        """The approved instances on which every evaluated model got the top score."""
        from rubricsmith.evaluation.history import saturated

        return saturated(self.instances(), self.database.read(scores.listing))

    def reviewer(self, name: str | None = None) -> Reviewer:
        """Approves, rejects, retires, edits and undoes as `name`, which defaults to git's `user.name`."""
        from rubricsmith.deciding import Reviewer, reviewer_name

        return Reviewer(self.database, self.assessor, reviewer_name(name, self.root))

    def review_session(self, name: str | None = None) -> ReviewSession:
        """A reviewer's queue, undo and blind scoring."""
        from rubricsmith.dossier import DossierReader
        from rubricsmith.review.session import ReviewSession

        return ReviewSession(self.database, self.config, self.reviewer(name), DossierReader(self))

    def apply_settings(self) -> int:
        """Decides again, from stored evidence, on open candidates whose settings changed; returns how many."""
        if self.database.read_only or not self.database.read(candidates.settings_in_use):
            return 0
        return self.assessor.apply_settings()

    def import_instances(self, source: str | Path, **options: Any) -> ImportReport:
        """Brings in a file, a release or `hf:OWNER/NAME`. The options are those of the `import` command."""
        from rubricsmith.importing import import_instances

        return import_instances(self, source, **options)

    async def evaluate(self, *models: str, budget: float | None = None, **settings: Any) -> Evaluation:
        """Answers and grades a release. The settings are the fields of `EvaluationSettings`."""
        from rubricsmith.evaluation.plan import make_plan
        from rubricsmith.evaluation.runner import evaluate
        from rubricsmith.evaluation.settings import checked_settings

        plan = await asyncio.to_thread(make_plan, self, checked_settings(models=models, **settings))
        return await evaluate(self, plan, budget=checked_budget(budget))

    def report(self, release: str | None = None, **options: Any) -> Report:
        """What a release's stored scores tell apart. The options are those of the `report` command."""
        from rubricsmith.reporting.report import build_report

        return build_report(self, release, **options)

    @cached_property
    def releases(self) -> Releases:
        """Creates, lists, compares and verifies releases."""
        from rubricsmith.releases.collection import Releases

        return Releases(self.root, self.database, self.config.benchmark)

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
    def assessor(self) -> Assessor:
        from rubricsmith.assessor import Assessor

        return Assessor(
            self.database, self.config, self.catalog, self.prompts, lambda: self.screener, self.screen_files_digest
        )

    @cached_property
    def screener(self) -> Screener:
        from rubricsmith.checks.screener import Screener

        return Screener(self.config, self.root, self.database)

    @cached_property
    def screen_files_digest(self) -> str:
        from rubricsmith.checks.screen_files import files_digest

        return files_digest(self.config.screening.contamination, self.config.screening.checks, self.root)

    def embedder(self, gateway: Gateway) -> Embedder | None:
        from rubricsmith.checks.embeddings import Embedder

        name = self.config.roles.embedder
        return Embedder(name, self.config.models[name], gateway, self.database, self.root) if name else None

    def gateway(
        self,
        *,
        run: str | None = None,
        budget: float | None = None,
        on_status: Callable[[str], None] | None = None,
        **options: Any,
    ) -> Gateway:
        from rubricsmith.models.gateway import Gateway

        return Gateway(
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
