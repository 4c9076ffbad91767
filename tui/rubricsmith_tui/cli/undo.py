from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.decision_view import show_decided
from rubricsmith_tui.cli.options import Ids, ReviewerName


def command(ids: Ids, /, *, reviewer: ReviewerName = None) -> None:
    """Take back your last decision on candidates. An instance id, once given, is kept."""
    show_decided(context.open_workspace().reviewer(reviewer).undo(*ids))
