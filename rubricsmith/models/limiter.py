"""Holds calls to one model back: to a number in flight, and to its requests and tokens per minute."""

import asyncio
import heapq
import itertools
import math
import time
from contextvars import ContextVar

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Usage
from rubricsmith.models.calls import Call
from rubricsmith.store import paces
from rubricsmith.store.database import Database

_BACK_OFF = 0.7
# A call that ends gives tokens back, which shortens the wait.
_LONGEST_SLEEP = 0.25

WORK_STARTED: ContextVar[float] = ContextVar("work_started")
"""A task that makes a chain of calls sets this to `time.monotonic()`, and each of them queues as of that moment."""


class Limiter:
    """Bounds the calls in flight; the bound falls when the server is overloaded, and climbs back."""

    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._limit = float(ceiling)
        self._in_flight = 0
        self._waiting: list[tuple[float, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()
        self._lowered_at = -math.inf
        self._paused_until = 0.0

    @property
    def limit(self) -> int:
        return int(self._limit)

    async def __aenter__(self) -> None:
        admitted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (WORK_STARTED.get(time.monotonic()), next(self._arrivals), admitted))
        self._admit()
        try:
            await admitted
            while (pause := self._paused_until - time.monotonic()) > 0:  # noqa: ASYNC110 (a pause can be extended)
                await asyncio.sleep(pause)
        except asyncio.CancelledError:
            if not admitted.cancelled():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._in_flight -= 1
        self._admit()

    def succeeded(self) -> None:
        self._limit = min(self._limit + 1 / math.sqrt(self._limit), self._ceiling)

    def overloaded(self, sent_at: float) -> None:
        # Calls that were sent before the last cut report the same overload, so they do not cut again.
        if sent_at > self._lowered_at:
            self._limit = max(self._limit * _BACK_OFF, 1)
            self._lowered_at = time.monotonic()

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def _admit(self) -> None:
        while self._waiting and self._in_flight < self.limit:
            if not (admitted := heapq.heappop(self._waiting)[-1]).cancelled():
                self._in_flight += 1
                admitted.set_result(None)


class Pacer:
    """Keeps to the limits per minute, together with every process on the same database."""

    def __init__(self, model: ModelConfig, database: Database) -> None:
        self._name = " ".join([model.label, *model.servers])
        self._model = model
        self._database = database
        self._queue = asyncio.Lock()

    async def wait(self, call: Call, call_id: str) -> None:
        """Until it ends, the call counts for the most tokens that it could use."""
        requests, tokens = self._model.requests_per_minute, self._model.tokens_per_minute
        if requests or tokens:
            claim = paces.Claim(call_id, self._name, _total(call.worst_case))
            async with self._queue:
                while wait := await self._database.write_async(lambda c: paces.take(c, claim, requests, tokens)):  # noqa: ASYNC110
                    await asyncio.sleep(min(wait, _LONGEST_SLEEP))

    async def correct(self, call_id: str, usage: Usage) -> None:
        """Replaces the call's worst case with what it really used."""
        if self._model.tokens_per_minute:
            await self._database.write_async(lambda connection: paces.correct(connection, call_id, _total(usage)))


def _total(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens
