"""Makes identical calls once, and lets a call that is being paid for finish when its caller has given up."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass, field
from typing import Any

from rubricsmith.models.messages import Reply


@dataclass
class Flight:
    task: asyncio.Task[Reply] = field(init=False)
    callers: int = 0
    paying: bool = False
    """A provider is working on it, so cancelling would waste the money."""


class Flights:
    def __init__(self) -> None:
        self._by_key: dict[Hashable, Flight] = {}
        self._tasks: set[asyncio.Task[Reply]] = set()

    @property
    def paying(self) -> int:
        return sum(flight.paying for flight in self._by_key.values())

    async def join(self, key: Hashable, start: Callable[[Flight], Coroutine[Any, Any, Reply]]) -> Reply:
        flight = self._by_key.get(key)
        if flight is None or flight.task.done() or flight.task.cancelling():
            flight = self._by_key[key] = Flight()
            flight.task = asyncio.create_task(start(flight))
            self._tasks.add(flight.task)
            flight.task.add_done_callback(lambda _: self._forget(key, flight))
        flight.callers += 1
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.callers -= 1
            if not flight.callers and not flight.paying:
                flight.task.cancel()

    async def close(self, *, wait: bool) -> None:
        """With `wait`, calls that are being paid for finish and are stored."""
        try:
            for flight in self._by_key.values():
                flight.callers = 0
                if not flight.paying:
                    flight.task.cancel()
            if wait and self._tasks:
                await asyncio.wait(self._tasks)
        finally:
            for task in self._tasks:
                if not task.cancelling():
                    task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _forget(self, key: Hashable, flight: Flight) -> None:
        self._tasks.discard(flight.task)
        if self._by_key.get(key) is flight:
            del self._by_key[key]
        if not flight.task.cancelled():
            flight.task.exception()  # Its callers may all have left, and asyncio would log the error as unseen.
