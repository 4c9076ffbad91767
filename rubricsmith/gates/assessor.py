"""Applies the gates to stored candidates, without calling a model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rubricsmith.config.settings import Config
from rubricsmith.domain.candidates import Assessment, Candidate, Revision
from rubricsmith.domain.findings import GUIDELINES_UNCHECKED, Finding
from rubricsmith.domain.instances import Content
from rubricsmith.domain.originals import Original, terms_in
from rubricsmith.files.catalog import Catalog
from rubricsmith.files.guidelines import GuidelineFile
from rubricsmith.gates.case import Case, Setup
from rubricsmith.gates.decide import decide, for_a_person, weighed
from rubricsmith.gates.dismissals import Dismissals, with_dismissal
from rubricsmith.gates.evidence import Evidence
from rubricsmith.gates.screen.report import ScreenReport
from rubricsmith.gates.screen_gate import screening_for
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.store import Connection, candidates, evidence, originals, revisions
from rubricsmith.store.database import Database

if TYPE_CHECKING:
    from rubricsmith.gates.screen.screener import Screener


_Change = Callable[[Connection], Candidate]
_STORED_AT_ONCE = 200


def _make_all(connection: Connection, changes: Sequence[_Change]) -> None:
    for change in changes:
        change(connection)


class Assessor:
    def __init__(
        self,
        database: Database,
        config: Config,
        catalog: Catalog,
        prompts: PromptLibrary,
        screener: Callable[[], "Screener"],
        screen_files_digest: str,
        dismissals: Dismissals,
        guidelines: GuidelineFile,
    ) -> None:
        """`screener` is called only when a text has to be screened, since making one reads the user's files."""
        self._database, self._catalog, self._screener = database, catalog, screener
        self.dismissals, self._guidelines = dismissals, guidelines
        self._new_setup = partial(Setup, config, prompts=prompts, screen_files_digest=screen_files_digest)
        self._setups: dict[tuple[str, str], Setup] = {}

    def setup(self, capability: str, task: str) -> Setup:
        guidelines, known = self._guidelines.of_task(capability, task), self._setups.get((capability, task))
        if known is None or known.guidelines != guidelines:
            self._setups[capability, task] = self._new_setup(
                self._catalog.get(capability, task),
                task_is_adopted=self._catalog.is_adopted(capability, task),
                guidelines=guidelines,
            )
        return self._setups[capability, task]

    def current(self, candidate: Candidate) -> Assessment:
        """What the stored evidence says of the latest revision under today's settings."""
        revision, case = self._load(candidate)
        return for_a_person(decide(case)[0], revision.assessment)

    def awaits_evidence(self, candidate: Candidate, *, screen_only: bool = False) -> bool:
        """Whether an audit would gather anything for the text that is in the benchmark."""
        _, case = self._load(candidate, candidate.approved_revision)
        if screen_only:
            return case.evidence.get(screening_for(case).key) is None
        assessment, missing = decide(case)
        unchecked = any(finding.check == GUIDELINES_UNCHECKED for finding in assessment.findings)
        return bool(missing or assessment.earlier_prompts or unchecked)

    def reassess(self, candidate: Candidate, number: int | None = None) -> Candidate:
        """Runs the free checks if their evidence is missing, decides again, and stores the result."""
        revision, case = self._load(candidate, number)
        if case.evidence.get(screening_for(case).key) is None:
            self._screen(case)
        is_held = candidate.status == "approved" and revision.number == candidate.approved_revision
        return self._database.write(self._change(revision, case, is_held=is_held))

    def rescreen(self, ids: Sequence[str]) -> Iterator[tuple[Candidate, list[Finding]]]:
        """Runs the free checks anew, since the files and the instances that they compare with may have changed.

        Of an approved instance, it checks the text that is in the benchmark.
        """
        for start in range(0, len(ids), _STORED_AT_ONCE):
            with self._database.snapshot() as connection:
                batch = [candidates.get(connection, id) for id in ids[start : start + _STORED_AT_ONCE]]
                loaded = [self._read(connection, one, one.approved_revision) for one in batch]
            changes, found = [], []
            for candidate, (revision, case) in zip(batch, loaded, strict=True):
                found.append([weighed(case, finding) for finding in self._screen(case).findings])
                changes.append(self._change(revision, case, is_held=candidate.status == "approved"))
            self._database.write(partial(_make_all, changes=changes))
            yield from zip(batch, found, strict=True)

    def apply_settings(self) -> int:
        """Decides again on each undecided candidate whose gates, roles, task or prompts have changed."""
        database = self._database
        outdated = [
            candidate
            for capability, task, key in database.read(candidates.settings_in_use)
            if key != self.setup(capability, task).key
            for candidate in database.read(partial(candidates.decided_under, capability=capability, task=task, key=key))
        ]
        for candidate in outdated:
            self.reassess(candidate)
        return len(outdated)

    def _screen(self, case: Case) -> ScreenReport:
        report = self._screener().screen(case.subject, case.setup.gates)
        case.evidence.add(screening_for(case).key, report.model_dump_json(exclude_defaults=True))
        return report

    def _change(self, revision: Revision, case: Case, *, is_held: bool) -> _Change:
        from rubricsmith.gates.ranking import priorities  # It brings NumPy, which only reading a dossier does not need.

        assessment = for_a_person(decide(case)[0], revision.assessment)
        # Findings whose evidence has gone stale are carried over, and can be dismissed like the others.
        carried = assessment.on_top_of(revision.assessment) if is_held else assessment
        findings = tuple(with_dismissal(finding, revision.content, case.dismissed) for finding in carried.findings)
        if findings != carried.findings:
            assessment = assessment.model_copy(update={"findings": findings})
        ranked = carried.model_copy(update={"findings": findings})
        key, priority = screening_for(case).key, priorities([ranked], case.setup.abilities)[0]

        def store(connection: Connection) -> Candidate:
            evidence.keep(connection, case.id, str(key), case.evidence.get(key) or "{}")
            for old, (new, data) in case.evidence.refiled.items():
                evidence.refile(connection, case.id, old, str(new), data)
            return revisions.assess(
                connection, case.id, revision.number, assessment, settings_key=case.setup.key, priority=priority
            )

        return store

    def _load(self, candidate: Candidate, number: int | None = None) -> tuple[Revision, Case]:
        with self._database.snapshot() as connection:
            return self._read(connection, candidate, number)

    def _read(self, connection: Connection, candidate: Candidate, number: int | None) -> tuple[Revision, Case]:
        revision = revisions.one(connection, candidate.id, number or candidate.revision)
        return revision, self.case(candidate, revision, evidence.of_candidate(connection, candidate.id))

    def case(self, candidate: Candidate, revision: Revision, stored: dict[str, str]) -> Case:
        setup = self.setup(candidate.capability, candidate.task)
        # The panel keeps the order that its run took from stored scores.
        if order := revision.assessment.panel_order:
            setup = replace(setup, abilities={identity: rank for rank, identity in enumerate(order)})
        content, dismissed = revision.content, self.dismissals.of(candidate, revision.content)
        place, original = (candidate.id, candidate.language, candidate.origin), self.original_of(candidate, content)
        return Case(setup, *place, content, Evidence(stored), dismissed, original=original)

    def original_of(self, candidate: Candidate, content: Content | None, *, latest: bool = False) -> Original | None:
        """What `content` was localized from. With `latest`, that instance's text in the benchmark today."""
        if not (candidate.origin.localized_from or (content and content.localization)):
            return None
        found = self._database.read(lambda connection: originals.original_of(connection, candidate, content, latest))
        glossary = self.setup(candidate.capability, candidate.task).config.glossary
        return found and found.model_copy(update={"terms": terms_in(found.content, glossary, candidate.language)})
