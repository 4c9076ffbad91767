"""Carries out one run, new or resumed: checks the models, works through the schedule, and sums up."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress

from rubricsmith.arguments import checked_budget
from rubricsmith.candidates import Candidate
from rubricsmith.errors import StorageError
from rubricsmith.findings import Finding
from rubricsmith.holding import holding
from rubricsmith.models.config import ModelConfig
from rubricsmith.store import Connection, revisions, runs, spending
from rubricsmith.store.runs import Run
from rubricsmith.workspace import Workspace
from rubricsmith_agents.cluster.connection import open_cluster
from rubricsmith_agents.estimates import cost_per_attempt
from rubricsmith_agents.events import OnProgress, Progress, RunResult
from rubricsmith_agents.orders import Order
from rubricsmith_agents.pacing import BudgetPacer, dearest_call
from rubricsmith_agents.runner import Runner
from rubricsmith_agents.schedules import Drafted, Listed
from rubricsmith_agents.selection import keep_the_best
from rubricsmith_agents.staffing import models_for
from rubricsmith_agents.summary import summarize
from rubricsmith_agents.worker import Crew, open_worker

_LARGEST_WINDOW = 1024
_INTERRUPTED = Finding(check="interrupted", severity="warning", message="The run stopped before this was finished.")


async def start(
    workspace: Workspace,
    command: str,
    order: Order,
    *,
    budget: float | None,
    on_progress: OnProgress | None,
    ray: str | None = None,
) -> RunResult:
    budget = checked_budget(budget)
    if budget is None:
        budget = workspace.config.budget.run_usd
    if order.quotas:
        order = order.model_copy(
            update={"first_place": await asyncio.to_thread(lambda: workspace.screener.next_place())}
        )
    run = runs.new(command, order.model_dump(mode="json", exclude_defaults=True), budget)
    return await execute(workspace, run, is_new=True, on_progress=on_progress, ray=ray)


async def execute(
    workspace: Workspace, run: Run, *, is_new: bool, on_progress: OnProgress | None, ray: str | None = None
) -> RunResult:
    order, database = Order.model_validate(run.settings), workspace.database
    names = await asyncio.to_thread(models_for, workspace, order)
    reporter = _Reporter(run.id, on_progress)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(holding(database, run.id))
        # A broken check or contamination file fails here, before anything is paid for.
        await asyncio.to_thread(getattr, workspace, "screener")
        worker = await stack.enter_async_context(open_worker(workspace, run, reporter.notify))
        crew: Crew = worker
        if ray is None:
            await worker.gateway.preflight(names)
        else:
            crew = await stack.enter_async_context(open_cluster(workspace, run, ray, names, reporter.notify))
        if is_new:
            await database.write_async(lambda connection: runs.add(connection, run))

        if order.quotas and not is_new:
            await asyncio.to_thread(workspace.releases.settle_private_split)
        schedule = await asyncio.to_thread(
            lambda: Drafted(workspace, run.id, order) if order.quotas else Listed(order.ids)
        )
        models = [workspace.config.models[name] for name in names]
        spent = await database.read_async(lambda connection: spending.total(connection, run=run.id))
        capped = await worker.gateway.remaining_usd() is not None
        expected = await asyncio.to_thread(cost_per_attempt, workspace, order) if capped else None
        headroom = dearest_call(models) if capped else 0
        pacer = BudgetPacer(worker.gateway, crew, spent.known_cost_usd, expected, headroom)
        reporter.runner = runner = Runner(schedule, crew, _window(models), pacer.affordable, reporter.report)
        try:
            await runner.run()
        finally:
            # On a full disk this cannot be written, and the first error is the one to show.
            with suppress(StorageError):
                await database.write_async(
                    lambda connection: _mark_interrupted(connection, list(runner.in_flight.values()))
                )

        def conclude(connection: Connection) -> None:
            if order.quotas and not runner.interruptions:
                keep_the_best(connection, run.id, order)
            short = schedule.progress[0] < sum(quota.wanted for quota in order.quotas)
            # More budget, a mended server or a higher `max_tokens` may still finish the incomplete ones.
            if not runner.interruptions and not (schedule.counts["incomplete"] and short):
                runs.finish(connection, run.id)

        await database.write_async(conclude)
    return await asyncio.to_thread(summarize, workspace, run, order, runner.interruptions, runner.stuck)


def _window(models: Sequence[ModelConfig]) -> int:
    """Enough candidates that every connection has a call waiting. Embedded models take one call at a time."""
    return min(3 * sum(model.concurrency for model in models if model.provider != "embedded"), _LARGEST_WINDOW) or 1


def _mark_interrupted(connection: Connection, ids: Sequence[str]) -> None:
    for id in ids:
        revisions.interrupt(connection, id, _INTERRUPTED)


class _Reporter:
    def __init__(self, run: str, on_progress: OnProgress | None) -> None:
        self._run, self._on_progress, self._loop = run, on_progress, asyncio.get_running_loop()
        self.runner: Runner | None = None

    def notify(self, notice: str) -> None:
        """May be called from any thread."""
        self._loop.call_soon_threadsafe(self.report, None, notice)

    def report(self, finished: Candidate | None, notice: str = "") -> None:
        if self._on_progress is None:
            return
        if (runner := self.runner) is None:
            self._on_progress(Progress(self._run, 0, 0, {}, {}, 0, 0.0, None, notice))
            return
        schedule, crew = runner.schedule, runner.crew
        counts = schedule.counts + Counter(running=len(runner.in_flight))
        self._on_progress(
            Progress(
                self._run, *schedule.progress, counts, crew.steps, *crew.spent, runner.seconds_left, notice, finished
            )
        )
