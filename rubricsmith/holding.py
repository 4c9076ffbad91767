"""Holding leases for as long as work goes on."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from rubricsmith.errors import ConflictError, StorageError
from rubricsmith.store import leases
from rubricsmith.store.database import Database


@asynccontextmanager
async def holding(database: Database, run: str | None = None, holder: str | None = None) -> AsyncIterator[str]:
    """Gives a holder whose leases are renewed inside the block and released after it, and leases `run` to it."""
    holder = holder or leases.new_holder()
    if run and not await database.write_async(lambda connection: leases.acquire(connection, f"run:{run}", holder)):
        raise ConflictError(f"Another process is working on run {run}.", hint="Wait for it, or stop it first.")

    async def renew() -> None:
        while True:
            await asyncio.sleep(leases.LEASE_SECONDS / 4)
            # One failed write must not end the renewals while the work goes on.
            with suppress(StorageError):
                await database.write_async(lambda connection: leases.renew(connection, holder))

    renewal = asyncio.create_task(renew())
    try:
        yield holder
    finally:
        renewal.cancel()
        await database.write_async(lambda connection: leases.release(connection, holder))
