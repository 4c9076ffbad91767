import rubricsmith_agents as agents
from rubricsmith_tui.cli import context, run_view
from rubricsmith_tui.cli.options import Budget, Exhaustive, Ids, Languages


def command(ids: Ids, /, *, language: Languages, exhaustive: Exhaustive = False, budget: Budget = None) -> int:
    """Adapt approved instances to other languages. Each new candidate is linked to its source and meets every gate."""
    workspace = context.open_workspace()
    return run_view.conclude(
        run_view.watch(
            lambda show: agents.localize(
                workspace, ids, language, exhaustive=exhaustive, budget=budget, on_progress=show
            )
        )
    )
