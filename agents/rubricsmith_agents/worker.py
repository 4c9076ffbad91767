"""Takes candidates through the graph in this process."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Protocol

from rubricsmith.domain.candidates import Candidate
from rubricsmith.domain.findings import Finding
from rubricsmith.errors import ConflictError
from rubricsmith.gates.case import NO_EVIDENCE
from rubricsmith.gates.evidence import Evidence
from rubricsmith.gates.needs import Instruments
from rubricsmith.gates.screen.paraphrases import Paraphrases
from rubricsmith.gates.screen_gate import forget_screening
from rubricsmith.models.failures import BudgetExhausted, CallFailed
from rubricsmith.models.limiter import WORK_STARTED
from rubricsmith.models.providers.interface import OnStatus
from rubricsmith.runs.engine import Finished, Setback
from rubricsmith.runs.leasing import leasing
from rubricsmith.scoring.asking import ROUNDS, UnusableReply
from rubricsmith.store import Connection, candidates, evidence, leases, revisions
from rubricsmith.store.runs import Run
from rubricsmith.workspace import Workspace
from rubricsmith_agents.graph import workflow
from rubricsmith_agents.orders import Audit, Localization, Recheck, RequestedRevision, order_of
from rubricsmith_agents.state import Context, State

# Ten hardenings with ten revisions each, the most that can be configured, take fewer steps than this.
_MOST_STEPS = 1500
_ROUNDS_KEY = "rounds"


class Workers(Protocol):
    """Whatever works on a run's candidates: this process, or a cluster."""

    @property
    def steps(self) -> Mapping[str, int]: ...

    @property
    def spent(self) -> tuple[int, float | None]:
        """Calls and US dollars since they started."""

    async def work(self, id: str) -> Finished[Candidate]:
        """Raises only what must stop the whole run."""


class Worker:
    def __init__(self, context: Context, holder: str, steps: dict[str, str]) -> None:
        self._context, self._holder, self._steps = context, holder, steps
        self.gateway = context.instruments.gateway

    @property
    def steps(self) -> Mapping[str, int]:
        return Counter(self._steps.values())

    @property
    def spent(self) -> tuple[int, float | None]:
        return self.gateway.calls, self.gateway.cost_usd

    async def work(self, id: str) -> Finished[Candidate]:
        # Older candidates go first at every model. Otherwise all move in step, and only one model works at a time.
        WORK_STARTED.set(time.monotonic())
        database = self._context.database
        if not await database.write_async(lambda connection: leases.acquire(connection, f"work:{id}", self._holder)):
            return await self._busy(id, f"Another process is working on {id}.")
        try:
            state, rounds = await database.read_async(partial(self._load, id=id))
            ROUNDS.set(rounds)
            if isinstance(self._context.order, Localization):
                state |= await asyncio.to_thread(self._to_localize, state)
            end = await workflow().ainvoke(state, {"recursion_limit": _MOST_STEPS}, context=self._context)
            lacking = (Setback("no_evidence", f.message) for f in end["assessment"].findings if f.check == NO_EVIDENCE)
            if setback := next(lacking, None):
                await self._allow_another_round(id)
            return Finished(end["candidate"], setback)
        except ConflictError as error:
            return await self._busy(id, str(error))
        except UnusableReply as error:
            await self._allow_another_round(id)
            return await self._stop_short(id, Setback("no_draft", f"The drafter gave nothing usable: {error}."))
        except (CallFailed, BudgetExhausted) as error:
            return await self._stop_short(id, Setback.of(error))
        finally:
            self._steps.pop(id, None)
            await database.write_async(lambda connection: leases.release(connection, self._holder, f"work:{id}"))

    def _load(self, connection: Connection, id: str) -> tuple[State, int]:
        """With its `ROUNDS`."""
        candidate, history = candidates.get(connection, id), revisions.history(connection, id)
        order, stored = self._context.order, evidence.of_candidate(connection, id)
        rounds = int(stored.get(_ROUNDS_KEY, 1))
        if not history:
            return {"candidate": candidate, "history": history}, rounds
        if isinstance(order, Audit):
            history = history[: candidate.approved_revision]
        case = self._context.case(candidate, history[-1].content, Evidence(stored, retrying=rounds > 1))
        if isinstance(order, Recheck):
            forget_screening(case)
        state: State = {"candidate": candidate, "history": history, "case": case}
        # A resumed run must not apply the reviewer's note a second time, nor after someone has decided.
        if isinstance(order, RequestedRevision) and (candidate.revision, candidate.last_decision) == order.note_on:
            state["request"] = order
        return state, rounds

    async def _allow_another_round(self, id: str) -> None:
        await self._context.database.write_async(
            partial(evidence.keep, id=id, key=_ROUNDS_KEY, data=str(ROUNDS.get() + 1))
        )

    def _to_localize(self, state: State) -> State:
        """The original, unless the candidate has a text that was made from it as it now stands."""
        case = state.get("case")
        if case and case.original and case.original.is_current:
            return {}
        written = case.as_written if case else None
        original = self._context.assessor.original_of(state["candidate"], written, latest=True)
        return {"to_localize": original} if original else {}

    async def _busy(self, id: str, message: str) -> Finished[Candidate]:
        candidate = await self._context.database.read_async(partial(candidates.get, id=id))
        return Finished(candidate, Setback("busy", message))

    async def _stop_short(self, id: str, setback: Setback) -> Finished[Candidate]:
        trouble = Finding(check=setback.kind, severity="warning", message=setback.message)
        candidate = await self._context.database.write_async(partial(revisions.interrupt, id=id, trouble=trouble))
        return Finished(candidate, setback)


@asynccontextmanager
async def open_worker(
    workspace: Workspace, run: Run, on_status: OnStatus, *, share: int = 1, holder: str | None = None
) -> AsyncIterator[Worker]:
    """`share` is the number of workers that divide each model's concurrency. `holder` names this one's leases."""
    steps: dict[str, str] = {}
    database, order = workspace.database, order_of(run)
    async with (
        leasing(database, name=holder) as holder,
        workspace.gateway(
            run=run.id, budget=run.budget, on_status=on_status, share=share, batch=order.batch
        ) as gateway,
    ):
        paraphrases = Paraphrases(database, workspace.embedder(gateway))
        instruments = Instruments(gateway, workspace.prompts, workspace.screener, paraphrases)
        context = Context(database, workspace.assessor, instruments, order, run.id, steps.__setitem__)
        yield Worker(context, holder, steps)
