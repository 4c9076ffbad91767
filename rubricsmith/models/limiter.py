"""Bounds the calls in flight to one model; the bound falls when the server is overloaded, and climbs back."""

import asyncio
import heapq
import itertools
import math
import time
from contextvars import ContextVar

_BACK_OFF = 0.7

WORK_STARTED: ContextVar[float] = ContextVar("work_started")
"""A task that makes a chain of calls sets this to `time.monotonic()`, and each of them queues as of that moment."""


class Limiter:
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
