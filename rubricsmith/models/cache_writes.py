"""Lets one call write a shared start of a prompt to the provider's cache before the others that could read it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from rubricsmith.models.calls import Call
from rubricsmith.models.prices import tariff_for

# No vendor caches fewer than 512 tokens, and a token is about four bytes.
_SHORTEST_CACHED = 2000
_LONGEST_WAIT = 60
_REMEMBERED = 10_000


class CacheWrites:
    """Calls that are sent together would each pay for the write, and none would read."""

    def __init__(self) -> None:
        self._written: dict[int, asyncio.Event] = {}

    @asynccontextmanager
    async def turn(self, call: Call) -> AsyncIterator[None]:
        own = asyncio.Event()
        try:
            for start in _marked_starts(call):
                written = self._written.setdefault(start, own)
                if written is not own and not written.is_set():
                    with suppress(TimeoutError):
                        await asyncio.wait_for(written.wait(), _LONGEST_WAIT)
            while len(self._written) > _REMEMBERED:
                del self._written[next(iter(self._written))]
            yield
        finally:
            own.set()


def _marked_starts(call: Call) -> list[int]:
    """Shortest first, and none where a write costs nothing extra. The schema is part of what the vendors cache."""
    if call.model.protocol == "chat" or not any(message.cache for message in call.request.messages):
        return []
    tariff = tariff_for(call.model)
    if tariff is None or not tariff.charges_for_cache_writes:
        return []
    starts, start, size = [], hash((call.model.label, call.request.schema)), 0
    for message in call.request.messages:
        start, size = hash((start, message.content)), size + len(message.content.encode(errors="replace"))
        if message.cache and size >= _SHORTEST_CACHED:
            starts.append(start)
    return starts
