from typing import Annotated

from cyclopts import Parameter

import rubricsmith_agents as agents
from rubricsmith_tui.cli import audit, context, run_view
from rubricsmith_tui.cli.options import Ray


def command(
    run: str | None = None,
    /,
    *,
    budget: Annotated[
        float | None, Parameter(help="The run's new cap in US dollars, counting what it has spent.")
    ] = None,
    ray: Ray = None,
) -> int:
    """Finish a run that was interrupted or ran out of budget. Only the calls that were in flight are repeated.

    Args:
        run: The run's id; the latest unfinished one by default.
    """
    workspace = context.open_workspace()
    found = workspace.run_to_resume(run, budget)
    if found and found.command == "evaluate":
        from rubricsmith_tui.cli import evaluate

        return evaluate.resume(workspace, found)
    id = found.id if found else None
    result = run_view.watch(lambda show: agents.resume(workspace, id, budget=budget, ray=ray, on_progress=show))
    return audit.conclude(result) if found and found.command == "audit" else run_view.conclude(result)
