"""Several calls at once."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar, cast

from rubricsmith.models.failures import CallFailed

T = TypeVar("T")


async def all_finished(calls: Iterable[Awaitable[T]]) -> list[T]:
    """Like `asyncio.gather`, but a failure is raised only once the others have ended, since they are being paid for."""
    first, *rest = calls
    if not rest:
        return [await first]
    results = await asyncio.gather(first, *rest, return_exceptions=True)
    if errors := [result for result in results if isinstance(result, BaseException)]:
        # One that stops the whole run must not hide behind one that does not.
        raise min(errors, key=lambda error: isinstance(error, CallFailed))
    return cast(list[T], results)
