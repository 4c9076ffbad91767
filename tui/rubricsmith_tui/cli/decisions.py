"""`approve`, `reject`, `retire`, `fix`, `dismiss` and `undo`."""

from collections.abc import Sequence

from rubricsmith.domain import DISMISSED_FILE, NOT_ABOUT_THE_INSTANCE, Candidate, Finding, counted
from rubricsmith.errors import UserError
from rubricsmith.review import how_to_retire, replaced_by
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.list_ import as_json
from rubricsmith_tui.cli.options import Ids, ReviewerName


def approve(ids: Ids, /, *, force: bool = False, reviewer: ReviewerName = None) -> None:
    """Admit candidates to the benchmark: all of them, or none if one cannot be.

    Args:
        force: Approve over a failed gate, missing evidence or a rejection. This is recorded.
    """
    workspace = context.open_workspace()
    workspace.apply_settings()
    approved = workspace.reviewer(reviewer).approve(*ids, force=force)
    _show(approved)
    if old := replaced_by(workspace.database, approved):
        context.say(how_to_retire(old))


def reject(ids: Ids, /, *, reason: str, reviewer: ReviewerName = None) -> None:
    """Turn candidates down. Of an approved instance, it turns down the edit that waits for review.

    Args:
        reason: What is wrong. The task's next drafts are told.
    """
    _show(context.open_workspace().reviewer(reviewer).reject(*ids, reason=reason))


def retire(ids: Ids, /, *, reason: str, reviewer: ReviewerName = None) -> None:
    """Take instances out of the benchmark. Their ids are never used again.

    Args:
        reason: Why. The next release's changelog publishes it.
    """
    _show(context.open_workspace().reviewer(reviewer).retire(*ids, reason=reason))


def fix(id: str, check: str | None = None, /, *, reviewer: ReviewerName = None) -> None:
    """Apply the fix that a finding proposes, as an edit. The benchmark keeps the old text until you approve.

    Args:
        id: A candidate's id, or an instance's.
        check: The finding's check; by default the first finding that has a fix.
    """
    workspace = context.open_workspace()
    dossier = workspace.dossier(id)
    finding, *_ = _chosen(id, [each for each in dossier.assessment.faults if each.fix], check, "finding with a fix")
    fixed = workspace.reviewer(reviewer).fix(dossier.candidate, finding)
    context.emit([as_json(fixed)], f"Applied the fix for {finding.check}. {_line(fixed)}")
    context.say(f"Next: `rubricsmith recheck {id}` tests the new text, and `rubricsmith approve {id}` admits it.")


def dismiss(
    id: str, check: str | None = None, /, *, field: str = "", undo: bool = False, reviewer: ReviewerName = None
) -> None:
    """Rule that a finding is no fault. It stays dismissed until its text changes.

    Args:
        id: A candidate's id, or an instance's.
        check: The check whose findings to dismiss. It can be left out if only one check found anything.
        field: Only the findings in this field, such as reference_answer.
        undo: Bring dismissed findings back.
    """
    workspace = context.open_workspace()
    dossier = workspace.dossier(id)
    assessment = dossier.assessment
    findings = [each for each in assessment.findings if each.dismissed_by] if undo else assessment.faults
    findings = [each for each in findings if each.field.startswith(field) and each.check not in NOT_ABOUT_THE_INSTANCE]
    findings = _chosen(id, findings, check, "dismissed finding" if undo else "finding")
    if len(checks := dict.fromkeys(each.check for each in findings)) > 1:
        raise UserError(f"Several checks have findings on {id}.", hint=f"Name one of them: {', '.join(checks)}.")
    after = workspace.reviewer(reviewer).dismiss(dossier.candidate, *findings, undo=undo)
    done = f"{'Brought back' if undo else 'Dismissed'} {counted(len(findings), 'finding')} of {findings[0].check}."
    context.emit([as_json(after)], f"{done} {_line(after)}")
    way_back = " Add --undo to take it back." * (not undo)
    context.say(f"Commit {DISMISSED_FILE} to share this with your team and with CI.{way_back}")


def _chosen(id: str, findings: Sequence[Finding], check: str | None, what: str) -> list[Finding]:
    if chosen := [finding for finding in findings if check in (None, finding.check)]:
        return chosen
    others = ", ".join(dict.fromkeys(finding.check for finding in findings))
    hint = (
        f"It has: {others}." if others else f"See `rubricsmith show {id}`, or run `rubricsmith audit --offline` first."
    )
    raise UserError(f"{id} has no {what}{f' of {check}' if check else ''}.", hint=hint)


def undo(ids: Ids, /, *, reviewer: ReviewerName = None) -> None:
    """Take back your last decision on candidates. An instance id, once given, is kept."""
    _show(context.open_workspace().reviewer(reviewer).undo(*ids))


def _show(candidates: Sequence[Candidate]) -> None:
    context.emit([as_json(candidate) for candidate in candidates], "\n".join(map(_line, candidates)))


def _line(candidate: Candidate) -> str:
    if candidate.disputed:
        return f"{candidate.id} is disputed, and stays out until the reviewers agree or another settles it."
    if candidate.status == "approved":
        pending = " Its latest revision or findings still wait for review." if candidate.queued else ""
        return f"{candidate.id} is approved as {candidate.instance_id}.{pending}"
    known_as = f" ({candidate.instance_id})" if candidate.instance_id else ""
    return f"{candidate.id}{known_as} is {candidate.status}{', and waits for review' if candidate.queued else ''}."
