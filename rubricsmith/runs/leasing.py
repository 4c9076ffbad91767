"""Holding leases for as long as work, or a review, goes on."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from rubricsmith.errors import ConflictError, StorageError
from rubricsmith.store import leases
from rubricsmith.store.database import Database


class Holder:
    """A name under which leases are taken. They are renewed until `close`, however busy the caller is."""

    def __init__(self, database: Database, name: str | None = None) -> None:
        self.name = name or leases.new_holder()
        self._database, self._closed = database, threading.Event()
        threading.Thread(target=self._renew, name="lease-renewal", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._database.write(partial(leases.release, holder=self.name))

    def _renew(self) -> None:
        while not self._closed.wait(leases.LEASE_SECONDS / 4):
            # One failed write must not end the renewals while the work goes on.
            with suppress(StorageError):
                self._database.write(partial(leases.renew, holder=self.name))


@asynccontextmanager
async def leasing(database: Database, run: str | None = None, name: str | None = None) -> AsyncIterator[str]:
    """Gives a holder's name for the length of the block, and leases `run` to it."""
    holder = Holder(database, name)
    try:
        if run and not await database.write_async(partial(leases.acquire, resource=f"run:{run}", holder=holder.name)):
            raise ConflictError(f"Another process is working on run {run}.", hint="Wait for it, or stop it first.")
        yield holder.name
    finally:
        await asyncio.to_thread(holder.close)
