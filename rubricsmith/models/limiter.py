"""Bounds the calls in flight to one model; the bound falls when the server is overloaded, and climbs back."""

import asyncio
import math
import time
from collections import deque

_BACK_OFF = 0.7


class Limiter:
    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._limit = float(ceiling)
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._lowered_at = -math.inf
        self._paused_until = 0.0

    @property
    def limit(self) -> int:
        return int(self._limit)

    async def __aenter__(self) -> None:
        admitted = asyncio.get_running_loop().create_future()
        self._waiting.append(admitted)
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
            if not (admitted := self._waiting.popleft()).cancelled():
                self._in_flight += 1
                admitted.set_result(None)
