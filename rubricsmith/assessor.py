"""Applies the gates to stored candidates, without calling a model."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rubricsmith.candidates import Assessment, Candidate, Revision
from rubricsmith.checks.report import ScreenReport
from rubricsmith.gates.case import Case, Setup
from rubricsmith.gates.decide import decide, for_a_person
from rubricsmith.gates.screen import screening_for
from rubricsmith.store import Connection, candidates, evidence, revisions

if TYPE_CHECKING:
    from rubricsmith.workspace import Workspace


class Assessor:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._setups: dict[tuple[str, str], Setup] = {}

    def setup(self, capability: str, task: str) -> Setup:
        if (capability, task) not in self._setups:
            workspace = self._workspace
            spec = workspace.catalog.get(capability, task)
            self._setups[capability, task] = Setup(
                workspace.config, spec, workspace.prompts, screen_files_digest=workspace.screen_files_digest
            )
        return self._setups[capability, task]

    def current(self, candidate: Candidate) -> Assessment:
        """What the stored evidence says of the latest revision under today's settings."""
        revision, case = self._load(candidate)
        return for_a_person(decide(case)[0], revision.assessment)

    def reassess(self, candidate: Candidate) -> Candidate:
        """Runs the free checks if their evidence is missing, decides again, and stores the result."""
        revision, case = self._load(candidate)
        if screening_for(case).key not in case.evidence:
            self._screen(case)
        return self._store(revision, case)

    def rescreen(self, candidate: Candidate) -> ScreenReport:
        """Runs the free checks anew, since the files and the instances that they compare with may have changed.

        Of an approved instance, it checks the text that is in the benchmark.
        """
        revision, case = self._load(candidate, candidate.approved_revision)
        report = self._screen(case)
        self._store(revision, case)
        return report

    def apply_settings(self) -> int:
        """Decides again on each undecided candidate whose gates, roles, task or prompts have changed."""
        database = self._workspace.database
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
        report = self._workspace.screener.screen(case.subject, case.setup.gates)
        case.evidence[screening_for(case).key] = report.model_dump_json(exclude_defaults=True)
        return report

    def _store(self, revision: Revision, case: Case) -> Candidate:
        from rubricsmith.ranking import priorities  # It brings NumPy, which only reading a dossier does not need.

        assessment = for_a_person(decide(case)[0], revision.assessment)
        key, priority = screening_for(case).key, priorities([assessment], case.setup.abilities)[0]

        def store(connection: Connection) -> Candidate:
            evidence.keep(connection, case.id, key, case.evidence[key])
            return revisions.assess(
                connection, case.id, revision.number, assessment, settings_key=case.setup.key, priority=priority
            )

        return self._workspace.database.write(store)

    def _load(self, candidate: Candidate, number: int | None = None) -> tuple[Revision, Case]:
        with self._workspace.database.snapshot() as connection:
            revision = revisions.one(connection, candidate.id, number or candidate.revision)
            return revision, self.case(candidate, revision, evidence.of_candidate(connection, candidate.id))

    def case(self, candidate: Candidate, revision: Revision, stored: dict[str, str]) -> Case:
        setup = self.setup(candidate.capability, candidate.task)
        # The panel keeps the order that its run took from stored scores.
        if order := revision.assessment.panel_order:
            setup = replace(setup, abilities={identity: rank for rank, identity in enumerate(order)})
        return Case(setup, candidate.id, candidate.language, candidate.origin, revision.content, stored)
