"""Takes candidates through the graph in this process."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal, Protocol

from rubricsmith.candidates import Candidate
from rubricsmith.errors import ConflictError
from rubricsmith.findings import Finding
from rubricsmith.gates.outcome import NO_DRAFT, NO_EVIDENCE
from rubricsmith.gates.screen import forget_screening
from rubricsmith.holding import holding
from rubricsmith.models.failures import BudgetExhausted, CallFailed, CallRefused, PromptTooLong
from rubricsmith.models.limiter import WORK_STARTED
from rubricsmith.models.providers.interface import OnStatus
from rubricsmith.store import Connection, candidates, evidence, leases, revisions
from rubricsmith.store.runs import Run
from rubricsmith.workspace import Workspace
from rubricsmith_agents.asking import UnusableReply
from rubricsmith_agents.graph import workflow
from rubricsmith_agents.orders import Order
from rubricsmith_agents.state import Context, State

Interruption = Literal["budget", "call_failed", "busy"]

# Ten revisions, the most that can be configured, take fewer steps than this.
_MOST_STEPS = 100


@dataclass(frozen=True)
class Finished:
    candidate: Candidate
    interruption: Interruption | None = None
    """Set when the same work might succeed later."""
    message: str = ""
    """Why the gates could not conclude."""


class Crew(Protocol):
    """Whatever works on a run's candidates: this process, or a cluster."""

    @property
    def steps(self) -> Mapping[str, int]: ...

    @property
    def spent(self) -> tuple[int, float | None]:
        """Calls and US dollars since the crew started."""

    async def work(self, id: str) -> Finished:
        """Raises only what must stop the whole run."""


class Worker:
    def __init__(self, context: Context, holder: str, steps: dict[str, str]) -> None:
        self._context, self._holder, self._steps = context, holder, steps
        self.gateway = context.gateway

    @property
    def steps(self) -> Mapping[str, int]:
        return Counter(self._steps.values())

    @property
    def spent(self) -> tuple[int, float | None]:
        return self.gateway.calls, self.gateway.cost_usd

    async def work(self, id: str) -> Finished:
        # Older candidates go first at every model. Otherwise all move in step, and only one model works at a time.
        WORK_STARTED.set(time.monotonic())
        database = self._context.workspace.database
        if not await database.write_async(lambda connection: leases.acquire(connection, f"work:{id}", self._holder)):
            return await self._busy(id, f"Another process is working on {id}.")
        try:
            state = await database.read_async(lambda connection: self._load(connection, id))
            end = await workflow().ainvoke(state, {"recursion_limit": _MOST_STEPS}, context=self._context)
            lacking = (finding.message for finding in end["assessment"].findings if finding.check == NO_EVIDENCE)
            return Finished(end["candidate"], message=next(lacking, ""))
        except ConflictError as error:
            return await self._busy(id, str(error))
        except UnusableReply as error:
            return await self._stop_short(id, NO_DRAFT, f"The drafter gave nothing usable: {error}.")
        except PromptTooLong as error:
            return await self._stop_short(id, "prompt_too_long", str(error))
        except CallRefused as error:
            return await self._stop_short(id, "call_refused", str(error))
        except CallFailed as error:
            return await self._stop_short(id, "call_failed", str(error), "call_failed")
        except BudgetExhausted as error:
            return await self._stop_short(id, "budget", str(error), "budget")
        finally:
            self._steps.pop(id, None)
            await database.write_async(lambda connection: leases.release(connection, self._holder, f"work:{id}"))

    def _load(self, connection: Connection, id: str) -> State:
        candidate, history = candidates.get(connection, id), revisions.history(connection, id)
        order = self._context.order
        if not history:
            return {"candidate": candidate, "history": history}
        if order.auditing:
            history = history[: candidate.approved_revision]
        case = self._context.case(candidate, history[-1].content, evidence.of_candidate(connection, id))
        if order.ids:
            forget_screening(case)
        # A resumed run must not apply the reviewer's note a second time, nor after someone has decided.
        note = order.note if (candidate.revision, candidate.last_decision) == order.note_on else ""
        return {"candidate": candidate, "history": history, "case": case, "note": note}

    async def _busy(self, id: str, message: str) -> Finished:
        return Finished(await asyncio.to_thread(self._context.workspace.candidate, id), "busy", message)

    async def _stop_short(
        self, id: str, check: str, message: str, interruption: Interruption | None = None
    ) -> Finished:
        trouble = Finding(check=check, severity="warning", message=message)
        database = self._context.workspace.database
        candidate = await database.write_async(lambda connection: revisions.interrupt(connection, id, trouble))
        return Finished(candidate, interruption, message)


@asynccontextmanager
async def open_worker(
    workspace: Workspace, run: Run, on_status: OnStatus, *, share: int = 1, holder: str | None = None
) -> AsyncIterator[Worker]:
    """`share` is the number of workers that divide each model's concurrency. `holder` names this one's leases."""
    steps: dict[str, str] = {}
    async with (
        holding(workspace.database, holder=holder) as holder,
        workspace.gateway(run=run.id, budget=run.budget, on_status=on_status, share=share) as gateway,
    ):
        context = Context(workspace, gateway, Order.model_validate(run.settings), run.id, steps.__setitem__)
        yield Worker(context, holder, steps)
