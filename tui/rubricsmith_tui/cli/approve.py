from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.decision_view import show_decided
from rubricsmith_tui.cli.options import Ids, ReviewerName


def command(ids: Ids, /, *, force: bool = False, reviewer: ReviewerName = None) -> None:
    """Admit candidates to the benchmark: all of them, or none if one cannot be.

    Args:
        force: Approve over a failed gate, missing evidence or a rejection. This is recorded.
    """
    workspace = context.open_workspace()
    workspace.apply_settings()
    show_decided(workspace.reviewer(reviewer).approve(*ids, force=force))
