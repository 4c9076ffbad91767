from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.decision_view import show_decided
from rubricsmith_tui.cli.options import Ids, ReviewerName


def command(ids: Ids, /, *, reason: str, reviewer: ReviewerName = None) -> None:
    """Turn candidates down. Of an approved instance, it turns down the edit that waits for review.

    Args:
        reason: What is wrong. The task's next drafts are told.
    """
    show_decided(context.open_workspace().reviewer(reviewer).reject(*ids, reason=reason))
