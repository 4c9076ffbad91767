"""An evaluation as a run. The ledger holds every finished call, so resuming one is doing it again."""

import asyncio
from typing import TYPE_CHECKING

from rubricsmith.errors import UserError
from rubricsmith.evaluation.graded_files import graded_paths, write_graded
from rubricsmith.evaluation.grading import Grader, answer_and_grade
from rubricsmith.evaluation.plan import Plan, make_plan
from rubricsmith.evaluation.recorder import OnProgress, Recorder
from rubricsmith.evaluation.results import Evaluation
from rubricsmith.evaluation.settings import EvaluationSettings
from rubricsmith.runs.leasing import leasing
from rubricsmith.store import Connection, runs
from rubricsmith.store.runs import Run as Run

if TYPE_CHECKING:
    from rubricsmith.workspace import Workspace

COMMAND = "evaluate"


async def evaluate(
    workspace: "Workspace", plan: Plan, *, budget: float | None = None, on_progress: OnProgress | None = None
) -> Evaluation:
    """Answers and grades. A run that falls short says why in its result, and stays open for `resume_evaluation`."""
    graded_paths(plan)
    budget = workspace.config.budget.run_usd if budget is None else budget
    settings = plan.settings.model_dump(mode="json")
    run = await workspace.database.write_async(lambda connection: runs.start(connection, COMMAND, settings, budget))
    return await _carry_out(workspace, run, plan, on_progress, is_new=True)


async def resume_evaluation(workspace: "Workspace", run: Run, *, on_progress: OnProgress | None = None) -> Evaluation:
    """Finishes a run, within what is left of its budget."""
    plan = await asyncio.to_thread(make_plan, workspace, EvaluationSettings.model_validate(run.settings))
    graded_paths(plan)
    return await _carry_out(workspace, run, plan, on_progress, is_new=False)


async def _carry_out(
    workspace: "Workspace", run: Run, plan: Plan, on_progress: OnProgress | None, *, is_new: bool
) -> Evaluation:
    database = workspace.database
    evaluation = Evaluation(run.id, plan)
    recorder = Recorder(database, evaluation, on_progress)
    gateway = workspace.gateway(run=run.id, budget=run.budget, on_status=recorder.report, batch=plan.settings.batch)
    async with leasing(database, run.id), gateway:
        try:
            await gateway.preflight(plan.models)
        except UserError:
            if is_new:  # Nothing was done, so there is nothing for `resume` to offer.
                await database.write_async(lambda connection: runs.finish(connection, run.id))
            raise
        await recorder.follow(answer_and_grade(Grader(gateway, workspace.prompts, plan), evaluation), gateway)
        if not evaluation.unfinished:
            await asyncio.to_thread(write_graded, evaluation)
            await database.write_async(lambda connection: _finish(connection, run))
    return evaluation


def _finish(connection: Connection, run: Run) -> None:
    """Also closes interrupted runs of the same command, whose work this one has done."""
    for other in runs.listing(connection, unfinished=True):
        if (other.command, other.settings) == (COMMAND, run.settings):
            runs.finish(connection, other.id)
