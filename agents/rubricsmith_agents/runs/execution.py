"""Carries out one run, new or resumed: checks the models, works through the schedule, and sums up."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.arguments import checked_budget
from rubricsmith.domain.candidates import Candidate
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.messages import Request, Usage
from rubricsmith.errors import StorageError, UserError
from rubricsmith.models.gateway import Gateway
from rubricsmith.models.prices import estimate_cost
from rubricsmith.models.sampling import token_limit
from rubricsmith.runs.engine import Engine
from rubricsmith.runs.leasing import leasing
from rubricsmith.store import Connection, revisions, runs, spending
from rubricsmith.store.runs import Run
from rubricsmith.workspace import Workspace
from rubricsmith_agents.orders import AnyOrder, Completion, Generation, Localization, order_of
from rubricsmith_agents.runs.estimates import cost_per_attempt
from rubricsmith_agents.runs.localization import Localizing
from rubricsmith_agents.runs.results import OnProgress, Progress, RunResult
from rubricsmith_agents.runs.roles import models_for, models_given_tools
from rubricsmith_agents.runs.schedules import Drafted, Existing
from rubricsmith_agents.runs.selection import keep_the_best
from rubricsmith_agents.runs.summary import summarize

if TYPE_CHECKING:
    from rubricsmith_agents.worker import Workers

_Schedule = Drafted | Localizing | Existing

_LARGEST_WINDOW = 1024
# Each step can take hours in a batch, so as many candidates as one batch holds take it together.
_BATCH_WINDOW = 10_000
# The largest call is a revision, whose reservation counts each byte of the prompt as a token.
_LARGEST_PROMPT = 16_000
_LARGEST_REPLY = Request((), 8192, "revise")
# Until a candidate has finished there is only an estimate, and a wordy model can cost several times that.
_CAUTION = 2
_INTERRUPTED = Finding(check="interrupted", severity="warning", message="The run stopped before this was finished.")


async def start(
    workspace: Workspace,
    command: str,
    order: AnyOrder,
    *,
    budget: float | None,
    on_progress: OnProgress | None,
    ray: str | None = None,
) -> RunResult:
    return await begin(workspace, new_run(workspace, command, budget), order, on_progress=on_progress, ray=ray)


def new_run(workspace: Workspace, command: str, budget: float | None) -> Run:
    """It has no order yet, but the calls that prepare one can count against its budget."""
    budget = checked_budget(budget)
    return runs.new(command, {}, workspace.config.budget.run_usd if budget is None else budget)


async def begin(
    workspace: Workspace, run: Run, order: AnyOrder, *, on_progress: OnProgress | None, ray: str | None = None
) -> RunResult:
    if isinstance(order, Generation):
        first_place = await asyncio.to_thread(lambda: workspace.screener.next_place())
        order = order.model_copy(update={"first_place": first_place})
    run = replace(run, settings=order.model_dump(mode="json", exclude_defaults=True))
    return await execute(workspace, run, is_new=True, on_progress=on_progress, ray=ray)


async def execute(
    workspace: Workspace, run: Run, *, is_new: bool, on_progress: OnProgress | None, ray: str | None = None
) -> RunResult:
    # LangGraph takes a second to import, which an estimate or an offline audit should not pay.
    from rubricsmith_agents.cluster.connection import open_cluster
    from rubricsmith_agents.worker import open_worker

    order, database = order_of(run), workspace.database
    if order.batch and ray is not None:
        raise UserError("A run with --batch cannot use a cluster.", hint="Leave --ray out: the provider does the work.")
    names = await asyncio.to_thread(models_for, workspace, order)
    engine: Engine[str, Candidate] = Engine()
    reporter = _Reporter(run.id, engine, on_progress)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(leasing(database, run.id))
        # A broken check or contamination file fails here, before anything is paid for.
        await asyncio.to_thread(getattr, workspace, "screener")
        worker = await stack.enter_async_context(open_worker(workspace, run, reporter.notify))
        workers: Workers = worker
        if ray is None:
            await worker.gateway.preflight(names)
            await worker.gateway.require_tools(await asyncio.to_thread(models_given_tools, workspace, order))
        else:
            workers = await stack.enter_async_context(open_cluster(workspace, run, ray, names, reporter.notify))
        if is_new:
            await database.write_async(lambda connection: runs.add(connection, run))
        elif isinstance(order, Generation):
            await asyncio.to_thread(workspace.releases.settle_private_split)
        schedule = await asyncio.to_thread(_schedule, workspace, run, order)
        models = [workspace.config.models[name] for name in names]
        if await worker.gateway.remaining_usd() is not None:
            spent = await database.read_async(lambda connection: spending.total(connection, run=run.id))
            expected = await asyncio.to_thread(cost_per_attempt, workspace, order)
            pacer = _BudgetPacer(worker.gateway, workers, spent.known_cost_usd, expected, _dearest_call(models))
            engine.affordable = lambda: pacer.affordable(schedule.counts.total())
        reporter.follow(schedule, workers)
        try:
            await engine.run(schedule, workers.work, _BATCH_WINDOW if order.batch else _window(models))
        finally:
            # On a full disk this cannot be written, and the first error is the one to show.
            with suppress(StorageError):
                await database.write_async(lambda connection: _mark_interrupted(connection, engine.abandoned))
        if engine.error:
            raise engine.error

        def conclude(connection: Connection) -> None:
            if isinstance(order, Generation):
                if not isinstance(order, Localization):
                    keep_the_best(connection, run.id, order)
                # More budget, a mended server or a higher `max_tokens` may still finish the incomplete ones.
                if schedule.counts["incomplete"] and schedule.progress[0] < sum(q.wanted for q in order.quotas):
                    return
            if not (isinstance(order, Completion) and schedule.counts["incomplete"]):
                runs.finish(connection, run.id)

        if not engine.interruption:
            await database.write_async(conclude)
    stuck = {id: setback.message for id, setback in engine.setbacks if not setback.is_passing}
    return await asyncio.to_thread(summarize, workspace, run, order, engine.interruption, stuck)


def _schedule(workspace: Workspace, run: Run, order: AnyOrder) -> _Schedule:
    if isinstance(order, Localization):
        return Localizing(workspace, run.id, order)
    return Drafted(workspace, run.id, order) if isinstance(order, Generation) else Existing(order.ids)


def _window(models: Sequence[ModelConfig]) -> int:
    """Enough candidates that every connection has a call waiting. Embedded models take one call at a time."""
    return min(3 * sum(model.concurrency for model in models if model.provider != "embedded"), _LARGEST_WINDOW) or 1


def _mark_interrupted(connection: Connection, ids: Sequence[str]) -> None:
    for id in ids:
        revisions.interrupt(connection, id, _INTERRUPTED)


class _Reporter:
    def __init__(self, run: str, engine: Engine[str, Candidate], on_progress: OnProgress | None) -> None:
        self._run, self._engine, self._on_progress = run, engine, on_progress
        self._loop = asyncio.get_running_loop()
        self._following: tuple[_Schedule, Workers, int] | None = None

    def follow(self, schedule: _Schedule, workers: "Workers") -> None:
        self._following = schedule, workers, schedule.progress[0]
        self._engine.report = self._report

    def notify(self, notice: str) -> None:
        """May be called from any thread."""
        self._loop.call_soon_threadsafe(self._report, None, notice)

    def _report(self, finished: Candidate | None, notice: str = "") -> None:
        if self._on_progress is None:
            return
        if self._following is None:
            self._on_progress(Progress(self._run, 0, 0, {}, {}, 0, 0.0, None, notice))
            return
        schedule, workers, done_at_start = self._following
        done, total = schedule.progress
        counts = schedule.counts + Counter(running=len(self._engine.in_flight))
        left = self._engine.seconds_left(done - done_at_start, total - done)
        self._on_progress(
            Progress(self._run, done, total, counts, workers.steps, *workers.spent, left, notice, finished)
        )


@dataclass(frozen=True)
class _BudgetPacer:
    """Near the cap, money goes to finishing candidates, not to starting them."""

    gateway: Gateway
    workers: "Workers"
    spent_before: float
    """By this run, before it was resumed."""
    expected_cost: float | None
    """Of one candidate."""
    headroom: float
    """What must be left for a candidate's last call to be sent at all."""

    async def affordable(self, finished: int) -> int | None:
        """How many candidates the budget can see through, given how many the run has finished; None for any number."""
        remaining = await self.gateway.remaining_usd()
        if remaining is None:
            return None
        # What was spent on candidates still in flight counts too, which errs towards starting fewer.
        spent = self.spent_before + (self.workers.spent[1] or 0)
        each = spent / finished if finished and spent else _CAUTION * (self.expected_cost or 0)
        return int(max(remaining - self.headroom, 0) / each) if each else None


def _dearest_call(models: Iterable[ModelConfig]) -> float:
    """About the most that one call of the workflow reserves."""
    costs = (estimate_cost(model, Usage(_LARGEST_PROMPT, token_limit(model, _LARGEST_REPLY))) for model in models)
    return max(filter(None, costs), default=0)
