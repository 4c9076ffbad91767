"""Leases, which keep two workers or two reviewers off one thing. A resource is any string."""

import secrets
import socket
import threading
import time
import weakref
from contextlib import suppress
from functools import partial

import psutil
from sqlalchemy import Connection, delete, insert, select, update
from sqlmodel import Field, SQLModel

from rubricsmith.errors import StorageError
from rubricsmith.store.database import Database
from rubricsmith.store.tables import table_of

LEASE_SECONDS = 90.0


class LeaseRow(SQLModel, table=True):
    __tablename__ = "leases"

    resource: str = Field(primary_key=True)
    holder: str = Field(index=True)
    expires_at: float


leases = table_of(LeaseRow)


def new_holder() -> str:
    """A name for one worker or reviewer, from which this machine can tell whether its process still runs."""
    return f"{socket.gethostname()} {psutil.Process().pid} {secrets.token_hex(4)}"


def acquire(connection: Connection, resource: str, holder: str) -> bool:
    row = connection.execute(select(leases).where(leases.c.resource == resource)).first()
    if row and row.holder != holder and _is_live(row.holder, row.expires_at):
        return False
    if row:
        connection.execute(delete(leases).where(leases.c.resource == resource))
    connection.execute(
        insert(leases), {"resource": resource, "holder": holder, "expires_at": time.time() + LEASE_SECONDS}
    )
    return True


def renew(connection: Connection, holder: str) -> None:
    connection.execute(update(leases).where(leases.c.holder == holder).values(expires_at=time.time() + LEASE_SECONDS))


def release(connection: Connection, holder: str, resource: str | None = None) -> None:
    """Gives up one lease, or all of the holder's."""
    which = [leases.c.resource == resource] if resource else []
    connection.execute(delete(leases).where(leases.c.holder == holder, *which))


def held_by_others(connection: Connection, holder: str) -> set[str]:
    rows = connection.execute(select(leases).where(leases.c.holder != holder))
    return {row.resource for row in rows if _is_live(row.holder, row.expires_at)}


def _is_live(holder: str, expires_at: float) -> bool:
    in_date = expires_at >= time.time()
    host, pid, _ = holder.rsplit(" ", 2)
    if host != socket.gethostname():
        return in_date
    try:
        status = psutil.Process(int(pid)).status()
    except psutil.NoSuchProcess:
        # After `kill -9` on this machine, nobody has to wait for the lease to run out.
        return False
    # After Ctrl-Z a process cannot renew its leases, and yet it carries on where it was.
    return status == psutil.STATUS_STOPPED or (in_date and status != psutil.STATUS_ZOMBIE)


class Holder:
    """A name under which leases are taken, and the one place where they are renewed."""

    def __init__(self, database: Database, name: str | None = None) -> None:
        self.name = name or new_holder()
        self._database = database
        self._stop: weakref.finalize[[], Holder] | None = None

    @property
    def is_renewing(self) -> bool:
        return self._stop is not None

    def keep_renewing(self) -> None:
        """Until `let_go`, on a thread of its own, so that a busy caller loses nothing."""
        if self._stop is None:
            stopped = threading.Event()
            self._stop = weakref.finalize(self, stopped.set)
            threading.Thread(target=_renew_until, args=(stopped, self._database, self.name), daemon=True).start()

    def let_go(self) -> None:
        if self._stop:
            self._stop()
            self._stop = None
        self._database.write(partial(release, holder=self.name))


def _renew_until(stopped: threading.Event, database: Database, holder: str) -> None:
    while not stopped.wait(max(LEASE_SECONDS / 4, 1)):
        # One failed write must not end the renewals while the work goes on.
        with suppress(StorageError):
            database.write(partial(renew, holder=holder))
