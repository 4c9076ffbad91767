import rubricsmith_agents as agents
from rubricsmith_tui.cli import context, run_view
from rubricsmith_tui.cli.options import Budget, Exhaustive


def command(*ids: str, exhaustive: Exhaustive = False, budget: Budget = None) -> int:
    """Gather the evidence that is missing or stale, and decide again. No text changes.

    Args:
        ids: By default, every undecided candidate that lacks evidence, unchecked imports included.
    """
    workspace = context.open_workspace()
    return run_view.conclude(
        run_view.watch(
            lambda show: agents.recheck(workspace, ids or None, exhaustive=exhaustive, budget=budget, on_progress=show)
        )
    )
