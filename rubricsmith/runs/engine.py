"""Keeps many items in flight until a run is done, out of money, or stopped."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass, field
from typing import Generic, Literal, Protocol, TypeVar

from rubricsmith.errors import UserError
from rubricsmith.models.failures import BudgetExhausted, CallFailed, CallRefused, PromptTooLong

Item = TypeVar("Item")
Result = TypeVar("Result")
Recorded = TypeVar("Recorded", contravariant=True)

SetbackKind = Literal["budget", "call_failed", "busy", "prompt_too_long", "call_refused", "no_draft", "no_evidence"]

_TICK_SECONDS = 0.5
# This many failed calls in a row mean that the server is down, and more items would only fail too.
_FAILURES_TO_STOP = 10


@dataclass(frozen=True)
class Setback:
    """Why the work on one item stopped short."""

    kind: SetbackKind
    message: str

    @property
    def is_passing(self) -> bool:
        """Whether the same work might succeed later, with nothing changed but the budget."""
        return self.kind in ("budget", "call_failed", "busy")

    @classmethod
    def of(cls, error: CallFailed | BudgetExhausted) -> "Setback":
        kinds: dict[type[Exception], SetbackKind] = {
            BudgetExhausted: "budget",
            PromptTooLong: "prompt_too_long",
            CallRefused: "call_refused",
        }
        return cls(next((kinds[kind] for kind in kinds if isinstance(error, kind)), "call_failed"), str(error))


@dataclass(frozen=True)
class Finished(Generic[Result]):
    result: Result
    setback: Setback | None = None


class Schedule(Protocol[Item, Recorded]):
    async def take(self, most: int) -> list[Item]:
        """Up to `most` items to start. The run ends when there are none, and none is in flight."""

    def record(self, result: Recorded, setback: Setback | None) -> None: ...


class Listed(Generic[Item, Result]):
    """A schedule of known items, each once."""

    def __init__(self, items: Iterable[Item], on_result: Callable[[Result], object] = lambda _: None) -> None:
        self._waiting, self._on_result = deque(items), on_result

    async def take(self, most: int) -> list[Item]:
        return [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]

    def record(self, result: Result, setback: Setback | None) -> None:
        self._on_result(result)


async def _any_number() -> None:
    return None


@dataclass
class Engine(Generic[Item, Result]):
    """Works through one schedule, or through several side by side, and holds the rules for stopping.

    A spent budget or a `UserError` ends them all, and a string of failed calls ends the schedule that met it. Work in
    flight is never cancelled for that, because its calls are being paid for.
    """

    report: Callable[[Result | None], object] = lambda _: None
    """Called with each result, and with None twice a second while there is none."""
    affordable: Callable[[], Awaitable[int | None]] = _any_number
    """How many items the budget could still see through; None for any number."""
    setbacks: list[tuple[Item, Setback]] = field(default_factory=list)
    error: UserError | None = None
    in_flight: dict[asyncio.Task[Finished[Result]], Item] = field(default_factory=dict)
    abandoned: list[Item] = field(default_factory=list)
    """Items whose work raised or was cancelled."""
    _out_of_money: bool = False
    _started: float = field(default_factory=time.monotonic)

    @property
    def interruption(self) -> Setback | None:
        """The setback that matters most, among those that `resume` could get past."""
        passing = [setback for _, setback in reversed(self.setbacks) if setback.is_passing]
        return min(passing, key=lambda setback: setback.kind != "budget", default=None)

    def seconds_left(self, gained: int, remaining: int) -> float | None:
        return (time.monotonic() - self._started) / gained * remaining if gained else None

    async def run(
        self,
        schedule: Schedule[Item, Result],
        work: Callable[[Item], Coroutine[None, None, Finished[Result]]],
        window: int,
    ) -> None:
        """`window` is the most items in flight. `work` raises only what must stop the whole run."""
        ended: asyncio.Queue[asyncio.Task[Finished[Result]]] = asyncio.Queue()
        own: set[asyncio.Task[Finished[Result]]] = set()
        failures_in_a_row, gave_up = 0, False
        try:
            while True:
                if not (gave_up or self._out_of_money or self.error) and (room := await self._room(window, len(own))):
                    for item in await schedule.take(room):
                        task = asyncio.create_task(work(item))
                        task.add_done_callback(ended.put_nowait)
                        own.add(task)
                        self.in_flight[task] = item
                if not own:
                    return
                for task in await self._wait(ended):
                    setback = self._collect(task, schedule)
                    own.remove(task)
                    failures_in_a_row = failures_in_a_row + 1 if setback and setback.kind == "call_failed" else 0
                gave_up = failures_in_a_row >= _FAILURES_TO_STOP
        finally:
            for task in own:
                task.cancel()
                self.abandoned.append(self.in_flight.pop(task))
            await asyncio.gather(*own, return_exceptions=True)

    async def _room(self, window: int, busy: int) -> int:
        if (affordable := await self.affordable()) is not None:
            # The last one alone finds out whether it fits.
            window = min(window, max(affordable, 1))
        return max(window - busy, 0)

    async def _wait(self, ended: asyncio.Queue[asyncio.Task[Finished[Result]]]) -> list[asyncio.Task[Finished[Result]]]:
        while ended.empty():
            try:
                async with asyncio.timeout(_TICK_SECONDS):
                    return [await ended.get()]
            except TimeoutError:
                self.report(None)
        return [ended.get_nowait() for _ in range(ended.qsize())]

    def _collect(self, task: asyncio.Task[Finished[Result]], schedule: Schedule[Item, Result]) -> Setback | None:
        try:
            finished = task.result()
        except UserError as error:
            self.error = self.error or error
            self.abandoned.append(self.in_flight.pop(task))
            return None
        item, setback = self.in_flight.pop(task), finished.setback
        schedule.record(finished.result, setback)
        if setback:
            self.setbacks.append((item, setback))
            self._out_of_money |= setback.kind == "budget"
        self.report(finished.result)
        return setback
