"""Carries on with work that stopped short."""

import asyncio

from rubricsmith.errors import UserError
from rubricsmith.workspace import Workspace
from rubricsmith_agents.events import OnProgress, RunResult
from rubricsmith_agents.execution import execute
from rubricsmith_agents.rechecking import lacking_evidence, recheck


async def resume(
    workspace: Workspace,
    run: str | None = None,
    *,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
    ray: str | None = None,
) -> RunResult:
    """Finishes a run, by default the latest unfinished one. `budget` is its new total, with what it has spent.

    When every run is finished, it gathers the evidence that changed settings call for.
    """
    found = await asyncio.to_thread(workspace.run_to_resume, run, budget)
    if found is None:
        ids = await asyncio.to_thread(lacking_evidence, workspace, "stale")
        return await recheck(workspace, ids, budget=budget, on_progress=on_progress)
    if found.command == "evaluate":
        raise UserError(
            f"Run {found.id} is an evaluation.", hint="Call `Workspace.evaluate` again, or run `rubricsmith resume`."
        )
    return await execute(workspace, found, is_new=False, on_progress=on_progress, ray=ray)
