"""Holding leases for as long as work goes on."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from rubricsmith.errors import ConflictError
from rubricsmith.store import leases
from rubricsmith.store.database import Database
from rubricsmith.store.leases import Holder


@asynccontextmanager
async def leasing(database: Database, run: str | None = None, name: str | None = None) -> AsyncIterator[str]:
    """Gives a holder's name for the length of the block, and leases `run` to it."""
    holder = Holder(database, name)
    holder.keep_renewing()
    try:
        if run and not await database.write_async(partial(leases.acquire, resource=f"run:{run}", holder=holder.name)):
            raise ConflictError(f"Another process is working on run {run}.", hint="Wait for it, or stop it first.")
        yield holder.name
    finally:
        await asyncio.to_thread(holder.let_go)
