"""What a person does to a candidate. Each action is on disk when it returns."""

import getpass
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rubricsmith.config.settings import quorum_for
from rubricsmith.domain.candidates import UNCHECKED, Assessment, Candidate
from rubricsmith.domain.findings import LACK_OF_EVIDENCE, NOT_ABOUT_THE_INSTANCE, Finding, fixed
from rubricsmith.domain.instances import Content
from rubricsmith.errors import OverrideNeeded, UserError
from rubricsmith.gates.assessor import Assessor
from rubricsmith.gates.decide import STALE
from rubricsmith.store import Connection, decisions, revisions
from rubricsmith.store.candidates import get
from rubricsmith.store.database import Database

Change = Callable[[Connection], Candidate]


def reviewer_name(given: str | None, folder: Path) -> str:
    """The one given, or else git's `user.name`, or else the login name."""
    if name := " ".join((given or "").split()):
        return name
    with suppress(OSError):
        git = subprocess.run(["git", "config", "user.name"], cwd=folder, capture_output=True, encoding="utf-8")
        if name := git.stdout.strip():
            return name
    return getpass.getuser()


class Reviewer:
    """One person's hand on a workspace.

    Each method takes an id, or a `Candidate` as that person saw it; the latter fails with `ConflictError` if the
    candidate has been revised or decided since. Those that take several change all of them or none.
    """

    def __init__(self, database: Database, assessor: Assessor, name: str) -> None:
        self._database, self._assessor, self.name = database, assessor, name

    def approve(self, *candidates: Candidate | str, force: bool = False) -> list[Candidate]:
        """Without `force`, raises `OverrideNeeded` for a failed gate, missing evidence or another's rejection."""
        chosen = self._seen(candidates)
        return self._apply([self._approval(seen, force, len(chosen)) for seen in chosen])

    def reject(self, *candidates: Candidate | str, reason: str) -> list[Candidate]:
        """Of an approved instance, only an edit can be rejected: the approved text comes back as a new revision."""
        changes: list[Change] = []
        for seen in (chosen := self._seen(candidates, unfinished_too=True)):
            if self._database.read(partial(revisions.has_pending_edit, candidate=seen)):
                changes.append(partial(self._restore, seen=seen, reason=_required(reason)))
                continue
            if seen.status in ("approved", "retired"):
                hint = (
                    f"Use `rubricsmith retire {seen.instance_id}`."
                    if seen.status == "approved"
                    else "Nothing was changed."
                )
                raise UserError(f"{seen.id} is {seen.status}, so it cannot be rejected.", hint=hint)
            changes.append(self._vote(seen, action="reject", reason=_required(reason), together=len(chosen)))
        return self._apply(changes)

    def retire(self, *candidates: Candidate | str, reason: str) -> list[Candidate]:
        """Takes instances out of the benchmark. Their ids are never used again."""
        changes: list[Change] = []
        for seen in (chosen := self._seen(candidates)):
            if seen.status != "approved":
                raise UserError(f"{seen.id} is {seen.status}.", hint="Only an approved instance can be retired.")
            changes.append(
                partial(decisions.retire, seen=seen, reviewer=self.name, reason=_required(reason), together=len(chosen))
            )
        return self._apply(changes)

    def undo(self, *candidates: Candidate | str) -> list[Candidate]:
        """Takes back this reviewer's last decision on each."""
        return self._apply(
            [
                partial(decisions.undo, seen=seen, reviewer=self.name)
                for seen in self._seen(candidates, unfinished_too=True)
            ]
        )

    def fix(self, candidate: Candidate | str, finding: Finding) -> Candidate:
        """Makes the change that a finding proposes, as an edit."""
        (seen,) = self._seen([candidate])
        if not finding.fix:
            raise UserError(f"{finding.check} proposes no fix.", hint="Edit the text yourself.")
        content = self._database.read(partial(revisions.one, id=seen.id, number=seen.revision)).content
        try:
            content = fixed(content, finding.fix)
        except ValueError as error:
            raise UserError(f"The fix for {finding.check} no longer fits.", hint="Edit the text yourself.") from error
        return self.edit(seen, content, note=f"Applied the fix for {finding.check}")

    def dismiss(self, candidate: Candidate | str, *findings: Finding, undo: bool = False) -> Candidate:
        """Rules that findings are no faults, until the text at fault changes."""
        (seen,) = self._seen([candidate])
        if about_evidence := [finding.check for finding in findings if finding.check in NOT_ABOUT_THE_INSTANCE]:
            raise UserError(f"{about_evidence[0]} is no fault in the text.", hint="Recheck it, or approve it anyway.")
        with self._database.snapshot() as connection:
            revisions.unmoved(connection, seen)
            content = revisions.one(connection, seen.id, seen.revision).content
        if undo:
            self._assessor.dismissals.remove(seen, content, findings)
        else:
            self._assessor.dismissals.add(seen, content, findings, self.name)
        if seen.status == "approved" and seen.approved_revision != seen.revision:
            self._assessor.reassess(seen, seen.approved_revision)
        return self._assessor.reassess(seen)

    def edit(self, candidate: Candidate | str, content: Content, *, note: str = "") -> Candidate:
        """Adds a revision. The benchmark keeps an instance's approved text until the new one is approved."""
        (seen,) = self._seen([candidate])
        before = self._assessor.current(seen)
        unchecked = UNCHECKED.findings[0] in before.findings
        pending = (
            UNCHECKED if unchecked else Assessment(status="flagged", findings=(STALE,), panel_order=before.panel_order)
        )
        edited = self._database.write(
            lambda connection: revisions.append(connection, seen, content, pending, author=self.name, note=note)
        )
        return self._assessor.reassess(edited)

    def _restore(self, connection: Connection, seen: Candidate, reason: str) -> Candidate:
        held = revisions.one(connection, seen.id, seen.approved_revision or 0)
        note = f"Turned down revision {seen.revision}: {reason}"
        return revisions.append(connection, seen, held.content, held.assessment, author=self.name, note=note)

    def _approval(self, seen: Candidate, force: bool, together: int) -> Change:
        """Every finding that it passes over is recorded, though a warning needs no `force`."""
        if self._database.read(partial(revisions.is_damaged, candidate=seen)):
            hint = "Edit it in `rubricsmith review`, where [missing] marks what to fill in."
            raise UserError(f"The latest revision of {seen.id} is not valid content.", hint=hint)
        assessment = self._assessor.current(seen)
        objections = [f.check for f in assessment.faults if f.severity == "error" or f.check in LACK_OF_EVIDENCE]
        if assessment.status in ("running", "incomplete"):
            objections.append("incomplete")
        if seen.status in ("rejected", "retired"):
            objections.append(seen.status)
        if objections and not force and (seen.status != "approved" or seen.queued):
            raise OverrideNeeded(
                f"{seen.id} has not passed the gates ({', '.join(dict.fromkeys(objections))}).",
                hint=f"Read `rubricsmith show {seen.id}`; --force approves it anyway, and is recorded.",
            )
        overrode = [*objections, *(fault.check for fault in assessment.faults), *["disputed"] * seen.disputed]
        return self._vote(seen, action="approve", overrode=list(dict.fromkeys(overrode)), together=together)

    def _vote(self, seen: Candidate, **details: Any) -> Change:
        setup = self._assessor.setup(seen.capability, seen.task)
        quorum = quorum_for(setup.config, setup.task, seen.language)
        return partial(decisions.vote, seen=seen, quorum=quorum, reviewer=self.name, **details)

    def _seen(self, candidates: Sequence[Candidate | str], *, unfinished_too: bool = False) -> list[Candidate]:
        with self._database.snapshot() as connection:
            found = [get(connection, each) if isinstance(each, str) else each for each in candidates]
        found = [each if unfinished_too and each.origin.given else drafted(each) for each in found]
        return list({candidate.id: candidate for candidate in found}.values())

    def _apply(self, changes: Sequence[Change]) -> list[Candidate]:
        return self._database.write(lambda connection: [change(connection) for change in changes])


def drafted(candidate: Candidate) -> Candidate:
    if not candidate.revision:
        raise UserError(f"{candidate.id} has no draft.", hint=f"`rubricsmith show {candidate.id}` says why.")
    return candidate


def _required(reason: str) -> str:
    if not reason.strip():
        raise UserError("The reason is empty.", hint="Say what is wrong: the task's next drafts learn from it.")
    return reason.strip()
