"""Connections, and the one thread through which a process writes."""

import asyncio
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, DataError, IntegrityError, ProgrammingError

from rubricsmith.errors import StorageError, UserError
from rubricsmith.store.schema import upgrade

T = TypeVar("T")
_Job = tuple[Callable[[Connection], Any], Future[Any]]

_BUSY_SECONDS = 120
_LARGEST_GROUP = 256
_WRITE_LOCK = 0x72756272  # Any number will do, as long as every process uses the same.


class Database:
    """Writes are serial across all processes, on PostgreSQL too, so a change may read and then write safely.

    Changes that queue up share one commit. When one raises, the others run again without it, so a change must have no
    effect outside the database.
    """

    def __init__(self, place: Path | str) -> None:
        """`place` is a SQLite file, or the URL of a PostgreSQL database."""
        self.engine = _connect(place)
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._writer: threading.Thread | None = None
        self._writer_lock = threading.Lock()
        with _storage_errors():
            upgrade(self.engine, self._transaction)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection for streaming a long read, which later writes do not disturb."""
        with _storage_errors(), self.engine.connect() as connection:
            if self.engine.name == "sqlite":
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    def read(self, query: Callable[[Connection], T]) -> T:
        with self.snapshot() as connection:
            return query(connection)

    def write(self, change: Callable[[Connection], T]) -> T:
        """Returns once the change is on disk."""
        return self._submit(change).result()

    async def read_async(self, query: Callable[[Connection], T]) -> T:
        return await asyncio.to_thread(self.read, query)

    async def write_async(self, change: Callable[[Connection], T]) -> T:
        """The change is made even if the caller is cancelled meanwhile."""
        return await asyncio.wrap_future(self._submit(change))

    def close(self) -> None:
        with self._writer_lock:
            if self._writer:
                self._jobs.put(None)
                self._writer.join()
                self._writer = None
        self.engine.dispose()

    def _submit(self, change: Callable[[Connection], T]) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        with self._writer_lock:
            if self._writer is None:
                self._writer = threading.Thread(target=self._write_until_closed, name="database-writer", daemon=True)
                self._writer.start()
            self._jobs.put((change, future))
        return future

    def _write_until_closed(self) -> None:
        while job := self._jobs.get():
            group = [job]
            while len(group) < _LARGEST_GROUP and not self._jobs.empty():
                if (job := self._jobs.get()) is None:
                    self._commit(group)
                    return
                group.append(job)
            self._commit(group)

    def _commit(self, group: list[_Job]) -> None:
        try:
            with _storage_errors(), self._transaction() as connection:
                results = [change(connection) for change, _ in group]
        except Exception as error:
            if len(group) > 1 and not isinstance(error, StorageError):
                for job in group:
                    self._commit([job])
            else:
                for _, future in group:
                    future.set_exception(error)
        else:
            for (_, future), result in zip(group, results, strict=True):
                future.set_result(result)

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            if self.engine.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})")
            yield connection


def _connect(place: Path | str) -> Engine:
    try:
        address = URL.create("sqlite", database=str(place)) if isinstance(place, Path) else make_url(place)
    except (ArgumentError, ValueError) as error:
        raise UserError("database_url is not a URL.", hint="Write it as postgresql://USER@HOST/NAME.") from error
    if address.get_backend_name() == "sqlite":
        engine = create_engine(address, connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None}, pool_size=8)
        event.listen(engine, "connect", _configure_sqlite)
        return engine
    if address.get_backend_name() not in ("postgresql", "postgres"):
        raise UserError("database_url must name PostgreSQL.", hint="Write it as postgresql://USER@HOST/NAME.")
    try:
        return create_engine(
            address.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            # A machine that vanishes in the middle of a write must not keep the write lock.
            connect_args={"connect_timeout": 10, "options": "-c tcp_keepalives_idle=20 -c tcp_keepalives_interval=5"},
        )
    except ImportError as error:
        raise UserError("PostgreSQL needs a driver.", hint="Install rubricsmith with its `postgres` extra.") from error


def _configure_sqlite(connection: Any, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


@contextmanager
def _storage_errors() -> Iterator[None]:
    try:
        yield
    except (IntegrityError, DataError, ProgrammingError):
        raise
    except DatabaseError as error:
        cause = str(error.orig).strip().splitlines()[0]
        raise StorageError(
            f"The database failed: {cause}.",
            hint="Check that it is reachable and that its disk has room; `rubricsmith resume` then carries on.",
        ) from error
