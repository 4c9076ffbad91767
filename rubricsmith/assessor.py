"""Applies the gates to stored candidates, without calling a model."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rubricsmith.candidates import UNCHECKED, Assessment, Candidate, Revision
from rubricsmith.checks.report import ScreenReport
from rubricsmith.dossier import Dossier, Nearest
from rubricsmith.errors import UserError
from rubricsmith.findings import Finding
from rubricsmith.gates.case import Case, Setup
from rubricsmith.gates.decide import decide
from rubricsmith.gates.outcome import NO_EVIDENCE
from rubricsmith.gates.panel import panel_answers
from rubricsmith.gates.probe import run_probes
from rubricsmith.gates.screen import screening_for
from rubricsmith.gates.verify import solution
from rubricsmith.standing import quorum_for, votes
from rubricsmith.store import Connection, candidates, decisions, evidence, revisions

if TYPE_CHECKING:
    from rubricsmith.workspace import Workspace

STALE = Finding(check="stale", severity="warning", message="The evidence is older than the text or the settings.")


class Assessor:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._setups: dict[tuple[str, str], Setup] = {}

    def setup(self, capability: str, task: str) -> Setup:
        if (capability, task) not in self._setups:
            workspace = self._workspace
            spec = workspace.catalog.get(capability, task)
            self._setups[capability, task] = Setup(workspace.config, spec, workspace.prompts)
        return self._setups[capability, task]

    def current(self, candidate: Candidate) -> Assessment:
        """What the stored evidence says of the latest revision under today's settings."""
        revision, case = self._load(candidate)
        return _for_a_person(decide(case)[0], revision.assessment)

    def reassess(self, candidate: Candidate) -> Candidate:
        """Runs the free checks if their evidence is missing, decides again, and stores the result."""
        revision, case = self._load(candidate)
        if screening_for(case).key not in case.evidence:
            self._screen(case)
        return self._store(revision, case)

    def rescreen(self, candidate: Candidate) -> ScreenReport:
        """Runs the free checks anew, since the files and the instances that they compare with may have changed."""
        revision, case = self._load(candidate)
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

    def dossier(self, id: str, revision: int | None = None) -> Dossier:
        with self._workspace.database.snapshot() as connection:
            candidate = candidates.get(connection, id)
            history = revisions.history(connection, candidate.id)
            decided = decisions.history(connection, candidate.id)
            stored = evidence.of_candidate(connection, candidate.id)
            if not history:
                return Dossier(candidate=candidate, assessment=revisions.latest_assessment(connection, candidate))
        if revision is not None and not 1 <= revision <= len(history):
            raise UserError(f"{candidate.id} has no revision {revision}.", hint=f"Its latest is {len(history)}.")
        shown = history[revision - 1] if revision else history[-1]
        case = self._case(candidate, shown, stored)
        cast = votes(decided, shown.number)
        critic, judges = case.critic, case.setup.config.roles.judges
        solved = solution(case, critic) if critic else None
        return Dossier(
            candidate=candidate,
            content=shown.content,
            assessment=_for_a_person(decide(self._case(candidate, shown, stored))[0], shown.assessment),
            solution=solved.text if solved else "",
            probes=tuple(p for p in run_probes(case, critic) if p.result != "pending") if critic and judges else (),
            answers=tuple(answer for answer in panel_answers(case) if answer.text or not answer.pending),
            nearest=self._nearest(case.find(screening_for(case), ScreenReport)),
            revisions=tuple(history),
            decisions=tuple(decided),
            approvals_needed=quorum_for(case.setup.config, case.setup.task, candidate.language).approvals,
            approved_by=tuple(vote.reviewer for vote in cast if vote.action == "approve"),
            rejected_by=tuple(vote.reviewer for vote in cast if vote.action == "reject"),
        )

    def _screen(self, case: Case) -> ScreenReport:
        report = self._workspace.screener.screen(case.subject, case.setup.gates)
        case.evidence[screening_for(case).key] = report.model_dump_json(exclude_defaults=True)
        return report

    def _store(self, revision: Revision, case: Case) -> Candidate:
        from rubricsmith.ranking import priorities  # It brings NumPy, which only reading a dossier does not need.

        assessment = _for_a_person(decide(case)[0], revision.assessment)
        key, priority = screening_for(case).key, priorities([assessment], case.setup.abilities)[0]

        def store(connection: Connection) -> Candidate:
            evidence.keep(connection, case.id, key, case.evidence[key])
            return revisions.assess(
                connection, case.id, revision.number, assessment, settings_key=case.setup.key, priority=priority
            )

        return self._workspace.database.write(store)

    def _load(self, candidate: Candidate) -> tuple[Revision, Case]:
        with self._workspace.database.snapshot() as connection:
            revision = revisions.one(connection, candidate.id, candidate.revision)
            return revision, self._case(candidate, revision, evidence.of_candidate(connection, candidate.id))

    def _case(self, candidate: Candidate, revision: Revision, stored: dict[str, str]) -> Case:
        setup = self.setup(candidate.capability, candidate.task)
        configured = [setup.config.models[name].identity for name in setup.panel]
        # The panel keeps the order that it had when it answered, which its run may have taken from stored scores.
        if list(order := revision.assessment.models.get("panel", ())) != configured and order:
            setup = replace(setup, abilities={identity: rank for rank, identity in enumerate(order)})
        return Case(setup, candidate.id, candidate.language, candidate.origin, revision.content, stored)

    def _nearest(self, report: ScreenReport | None) -> Nearest | None:
        if report is None or report.nearest is None:
            return None
        with self._workspace.database.snapshot() as connection:
            other = candidates.get(connection, report.nearest.id)
            text = revisions.one(connection, other.id, other.approved_revision or other.revision).content.input
        similarity = report.nearest.similarity
        return Nearest(
            id=other.id, instance_id=other.instance_id, status=other.status, similarity=similarity, input=text
        )


def _for_a_person(fresh: Assessment, before: Assessment) -> Assessment:
    """A candidate that had reached a person stays with them when evidence goes missing, and says so."""
    if fresh.status != "incomplete":
        return fresh
    if before.status in ("running", "incomplete"):
        return before
    if before.status == "filtered":
        return fresh
    unchecked = UNCHECKED.findings[0] in before.findings
    kept = [finding for finding in fresh.findings if finding.check != NO_EVIDENCE]
    findings = (*kept, UNCHECKED.findings[0] if unchecked else STALE)
    return fresh.model_copy(update={"status": "flagged", "findings": findings})
