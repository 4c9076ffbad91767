"""An evaluation as a run. The ledger holds every finished call, so resuming one is doing it again."""

import asyncio
from collections.abc import Callable

from rubricsmith.errors import UserError
from rubricsmith.evaluation.graded_files import graded_paths, write_graded
from rubricsmith.evaluation.grading import Grader, answer_and_grade
from rubricsmith.evaluation.plan import Plan
from rubricsmith.evaluation.recorder import OnProgress, Recorder
from rubricsmith.evaluation.results import Evaluation
from rubricsmith.models.gateway import Gateway
from rubricsmith.runs.leasing import leasing
from rubricsmith.store import Connection, runs, scores
from rubricsmith.store.database import Database
from rubricsmith.store.runs import Run as Run

COMMAND = "evaluate"


def start_evaluation(database: Database, plan: Plan, budget: float | None) -> Run:
    """Refuses a place for the grades that could not be written, before anything is paid for."""
    graded_paths(plan)
    settings = plan.settings.model_dump(mode="json")
    return database.write(lambda connection: runs.start(connection, COMMAND, settings, budget))


async def run_evaluation(
    database: Database,
    open_gateway: Callable[..., Gateway],
    run: Run,
    plan: Plan,
    on_progress: OnProgress | None,
    *,
    is_new: bool,
) -> Evaluation:
    """Answers and grades. A run that falls short says why in its result, and stays open to be run again."""
    graded_paths(plan)
    evaluation = Evaluation(run.id, plan)
    recorder = Recorder(database, evaluation, on_progress)
    gateway = open_gateway(run=run.id, budget=run.budget, on_status=recorder.report, batch=plan.settings.batch)
    async with leasing(database, run.id), gateway:
        try:
            await gateway.preflight(plan.models)
            await gateway.require_tools(entrant.name for entrant in plan.entrants if entrant.needs_tools)
        except UserError:
            if is_new:  # Nothing was done, so there is nothing for `resume` to offer.
                await database.write_async(lambda connection: runs.finish(connection, run.id))
            raise
        grader = Grader(gateway, gateway.prompts, plan, await database.read_async(scores.judge_setups))
        await recorder.follow(answer_and_grade(grader, evaluation), gateway)
        evaluation.even_out_judges()
        if not evaluation.unfinished:
            await asyncio.to_thread(write_graded, evaluation)
            await database.write_async(lambda connection: _finish(connection, run))
    return evaluation


def _finish(connection: Connection, run: Run) -> None:
    """Also closes interrupted runs of the same command, whose work this one has done."""
    for other in runs.listing(connection, unfinished=True):
        if (other.command, other.settings) == (COMMAND, run.settings):
            runs.finish(connection, other.id)
