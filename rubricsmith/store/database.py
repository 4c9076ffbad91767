"""Connections, and the one thread through which a process writes."""

import asyncio
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DatabaseError, DataError, IntegrityError, ProgrammingError

from rubricsmith.errors import StorageError
from rubricsmith.store import postgres
from rubricsmith.store.schema import upgrade

T = TypeVar("T")
_Job = tuple[Callable[[Connection], Any], Future[Any]]

STATE_FOLDER = ".rubricsmith"
DATABASE_FILE = "workspace.db"

_NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "davfs", "afs", "9p", "virtiofs", "vboxsf"),
    *("lustre", "gpfs", "beegfs", "ceph", "glusterfs", "wekafs", "panfs", "gfs2", "ocfs2"),
    *("sshfs", "rclone", "s3fs", "gcsfuse", "juicefs", "ceph-fuse", "blobfuse2"),
}
_BUSY_SECONDS = 120
_LARGEST_GROUP = 256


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
        with storage_errors():
            upgrade(self.engine, self.transaction)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection for streaming a long read, which later writes do not disturb."""
        with storage_errors(), self.engine.connect() as connection:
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
            with storage_errors(), self.transaction() as connection:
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
    def transaction(self) -> Iterator[Connection]:
        """Holds the write lock for the whole block. Prefer `write`, which shares commits."""
        with self.engine.begin() as connection:
            if self.engine.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                postgres.begin_writing(connection)
            yield connection


def _connect(place: Path | str) -> Engine:
    if isinstance(place, str):
        return postgres.connect(place)
    address = URL.create("sqlite", database=str(place))
    engine = create_engine(address, connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None}, pool_size=8)
    # The write-ahead log needs memory that all readers share, which machines on a network do not have.
    event.listen(engine, "connect", partial(_configure_sqlite, "DELETE" if is_on_a_network(place) else "WAL"))
    return engine


def _configure_sqlite(journal: str, connection: Any, _record: object) -> None:
    for pragma in (f"journal_mode={journal}", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def is_on_a_network(path: Path) -> bool:
    import psutil

    path = path.resolve()
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    # Of two mounts at one place, the later one covers the earlier.
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    if mount is None:
        return path.drive.startswith("\\\\")
    return mount.fstype.lower().removeprefix("fuse.") in _NETWORK_FILE_SYSTEMS or "remote" in mount.opts.split(",")


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        if fault := postgres.diagnose(error):
            raise fault from error
        if isinstance(error, IntegrityError | DataError | ProgrammingError):
            raise
        cause = str(error.orig).strip().splitlines()[0]
        raise StorageError(
            f"The database failed: {cause}.",
            hint="Check that it is reachable and has room, then `rubricsmith resume`; if damaged, `restore` a backup.",
        ) from error
