"""`approve`, `reject`, `retire` and `undo`."""

from collections.abc import Sequence

from rubricsmith.domain import Candidate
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
    _show(workspace.reviewer(reviewer).approve(*ids, force=force))


def reject(ids: Ids, /, *, reason: str, reviewer: ReviewerName = None) -> None:
    """Turn candidates down. Of an approved instance, it turns down the edit that waits for review.

    Args:
        reason: What is wrong. The task's next drafts are told.
    """
    _show(context.open_workspace().reviewer(reviewer).reject(*ids, reason=reason))


def retire(ids: Ids, /, *, reason: str, reviewer: ReviewerName = None) -> None:
    """Take instances out of the benchmark. Their ids are never used again.

    Args:
        reason: Why. It is kept with the decision; `release create --note` tells the benchmark's users.
    """
    _show(context.open_workspace().reviewer(reviewer).retire(*ids, reason=reason))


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
