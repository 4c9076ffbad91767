"""`resume` and `recheck`."""

from typing import Annotated

from cyclopts import Parameter

import rubricsmith_agents as agents
from rubricsmith_tui.cli import audit, context, run_view
from rubricsmith_tui.cli.options import Budget, Exhaustive, Ray


def resume(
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


def recheck(*ids: str, guidelines: bool = False, exhaustive: Exhaustive = False, budget: Budget = None) -> int:
    """Gather the evidence that is missing or stale, and decide again. Without --guidelines, no text changes.

    Args:
        ids: By default, every undecided candidate that lacks evidence, unchecked imports included.
        guidelines: Check the waiting candidates against new guidelines, and revise those that break one.
    """
    workspace = context.open_workspace()
    if guidelines:
        return run_view.conclude(
            run_view.watch(
                lambda show: agents.enforce_guidelines(workspace, ids or None, budget=budget, on_progress=show)
            )
        )
    return run_view.conclude(
        run_view.watch(
            lambda show: agents.recheck(workspace, ids or None, exhaustive=exhaustive, budget=budget, on_progress=show)
        )
    )
