from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.decision_view import show_decided
from rubricsmith_tui.cli.options import Ids, ReviewerName


def command(ids: Ids, /, *, reason: str, reviewer: ReviewerName = None) -> None:
    """Take instances out of the benchmark. Their ids are never used again.

    Args:
        reason: Why. It is kept with the decision; `release create --note` tells the benchmark's users.
    """
    show_decided(context.open_workspace().reviewer(reviewer).retire(*ids, reason=reason))
