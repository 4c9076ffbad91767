"""Makes identical calls once, and lets a call that is being paid for finish when its caller has given up."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass, field
from typing import Any

from rubricsmith.domain.messages import Reply


@dataclass
class SharedCall:
    task: asyncio.Task[Reply] = field(init=False)
    callers: int = 0
    paying: bool = False
    """A provider is working on it, so cancelling would waste the money."""


class SharedCalls:
    def __init__(self) -> None:
        self._by_key: dict[Hashable, SharedCall] = {}
        self._tasks: set[asyncio.Task[Reply]] = set()

    @property
    def paying(self) -> int:
        return sum(shared.paying for shared in self._by_key.values())

    async def join(self, key: Hashable, start: Callable[[SharedCall], Coroutine[Any, Any, Reply]]) -> Reply:
        shared = self._by_key.get(key)
        if shared is None or shared.task.done() or shared.task.cancelling():
            shared = self._by_key[key] = SharedCall()
            shared.task = asyncio.create_task(start(shared))
            self._tasks.add(shared.task)
            shared.task.add_done_callback(lambda _: self._forget(key, shared))
        shared.callers += 1
        try:
            return await asyncio.shield(shared.task)
        finally:
            shared.callers -= 1
            if not shared.callers and not shared.paying:
                shared.task.cancel()

    async def close(self, *, wait: bool) -> None:
        """With `wait`, calls that are being paid for finish and are stored."""
        try:
            for shared in self._by_key.values():
                shared.callers = 0
                if not shared.paying:
                    shared.task.cancel()
            if wait and self._tasks:
                await asyncio.wait(self._tasks)
        finally:
            for task in self._tasks:
                if not task.cancelling():
                    task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _forget(self, key: Hashable, shared: SharedCall) -> None:
        self._tasks.discard(shared.task)
        if self._by_key.get(key) is shared:
            del self._by_key[key]
        if not shared.task.cancelled():
            shared.task.exception()  # Its callers may all have left, and asyncio would log the error as unseen.
