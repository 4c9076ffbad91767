"""Connections, and the one thread through which a process writes."""

import asyncio
import os
import queue
import shutil
import sqlite3
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DatabaseError, DataError, IntegrityError, ProgrammingError

from rubricsmith.errors import StorageError
from rubricsmith.store import postgres
from rubricsmith.store.schema import upgrade

T = TypeVar("T")
_Job = tuple[Callable[[Connection], Any], Future[Any], asyncio.Future[None] | None]
"""A change, its outcome, and what wakes the coroutine that waits for it."""

DATABASE_FILE = "workspace.db"

_SQLITE_HEADER_BYTES = 100
_NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "davfs", "afs", "9p", "virtiofs", "vboxsf"),
    *("lustre", "gpfs", "beegfs", "ceph", "glusterfs", "wekafs", "panfs", "gfs2", "ocfs2"),
    *("sshfs", "rclone", "s3fs", "gcsfuse", "juicefs", "ceph-fuse", "blobfuse2"),
}
_BUSY_SECONDS = 120
_LARGEST_GROUP = 256
# A commit costs as much as ten small changes, so a busy writer lets more of them arrive first.
_GATHERING_SECONDS = 0.008


class Database:
    """Writes are serial across all processes, on PostgreSQL too, so a change may read and then write safely.

    Changes that queue up share one commit. When one raises, the others run again without it, so a change must have no
    effect outside the database.
    """

    def __init__(self, place: Path | str) -> None:
        """`place` is a SQLite file, or the URL of a PostgreSQL database."""
        self.engine = _connect(place)
        self._is_local = isinstance(place, Path) and not is_on_a_network(place)
        self.read_only = False
        self._copy: tempfile.TemporaryDirectory[str] | None = None
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._writer: threading.Thread | None = None
        self._writer_lock = threading.Lock()
        self._at_hand: Connection | None = None
        self._looking_up = threading.Lock()
        with storage_errors():
            upgrade(self.engine, self.transaction)

    @classmethod
    def of_workspace(cls, folder: Path, url: str | None, prepare: Callable[["Database"], None]) -> "Database":
        """The one at `url`, or else the SQLite file in `folder`, once `prepare` has brought it up to date.

        Where that file cannot be written, a copy is migrated and prepared instead, and then refuses every change.
        """
        path = folder / DATABASE_FILE
        writable = all(
            os.access(place, os.W_OK)
            for place in (folder if folder.exists() else folder.parent, path)
            if place.exists()
        )
        if writable:
            folder.mkdir(exist_ok=True)
            # It holds private text, and the workspace's own .gitignore may not have been committed.
            if not (folder / ".gitignore").exists():
                (folder / ".gitignore").write_text("*\n", encoding="utf-8")
        if url:
            database = cls(url)
        elif not writable:
            _refuse_emptied(path)
            copy = tempfile.TemporaryDirectory(prefix="rubricsmith-")
            database = cls(_copied(path, Path(copy.name) / DATABASE_FILE))
            database._copy = copy
        elif path.exists() and path.stat().st_size >= _SQLITE_HEADER_BYTES:
            database = cls(path)
        else:
            from filelock import FileLock

            # A new file is empty for a moment, which another process must not take for damage.
            with FileLock(folder / "creating.lock"):
                _refuse_emptied(path)
                database = cls(path)
        prepare(database)
        database.read_only = database._copy is not None
        return database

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

    def write_soon(self, change: Callable[[Connection], object]) -> None:
        """Does not wait. The change is made before any later one, and before the database closes."""
        self._submit(change)

    async def read_async(self, query: Callable[[Connection], T]) -> T:
        return await asyncio.to_thread(self.read, query)

    async def look_up(self, query: Callable[[Connection], T]) -> T:
        """For one statement, by a key. On a local disk that takes less than handing it to a thread, and never waits."""
        if not self._is_local:
            return await self.read_async(query)
        with self._looking_up, storage_errors():
            self._at_hand = self._at_hand or self.engine.connect()
            return query(self._at_hand)

    async def write_async(self, change: Callable[[Connection], T]) -> T:
        """The change is made even if the caller is cancelled meanwhile."""
        done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        outcome = self._submit(change, done)
        await done
        return outcome.result()

    def require_writable(self) -> None:
        if self.read_only:
            raise StorageError("This workspace is read-only.", hint="Allow writing to it, or work in a copy.")

    def close(self) -> None:
        with self._writer_lock:
            if self._writer:
                self._jobs.put(None)
                self._writer.join()
                self._writer = None
        with self._looking_up:
            if self._at_hand:
                self._at_hand.close()
                self._at_hand = None
        self.engine.dispose()

    def _submit(self, change: Callable[[Connection], T], done: asyncio.Future[None] | None = None) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        with self._writer_lock:
            if self._writer is None:
                self._writer = threading.Thread(target=self._write_until_closed, name="database-writer", daemon=True)
                self._writer.start()
            self._jobs.put((change, future, done))
        return future

    def _write_until_closed(self) -> None:
        group: list[_Job] = []
        while job := self._jobs.get():
            if len(group) > 3:
                time.sleep(_GATHERING_SECONDS)
            group = [job]
            while job and len(group) < _LARGEST_GROUP and not self._jobs.empty():
                group += filter(None, [job := self._jobs.get()])
            self._commit(group)
            _wake(done for _, _, done in group if done is not None)
            if job is None:
                return

    def _commit(self, group: list[_Job]) -> None:
        try:
            with storage_errors(), self.transaction() as connection:
                results = [change(connection) for change, _, _ in group]
        except Exception as error:
            if len(group) > 1 and not isinstance(error, StorageError):
                for job in group:
                    self._commit([job])
            else:
                for _, future, _ in group:
                    future.set_exception(error)
        else:
            for (_, future, _), result in zip(group, results, strict=True):
                future.set_result(result)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Holds the write lock for the whole block. Prefer `write`, which shares commits."""
        self.require_writable()
        with self.engine.begin() as connection:
            if self.engine.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                postgres.begin_writing(connection)
            yield connection


def _wake(waiting: Iterable[asyncio.Future[None]]) -> None:
    """Once for each event loop, since every waking makes the threads trade Python's lock."""

    def finish(futures: list[asyncio.Future[None]]) -> None:
        for future in futures:
            if not future.done():
                future.set_result(None)

    by_loop = defaultdict(list)
    for future in waiting:
        by_loop[future.get_loop()].append(future)
    for loop, futures in by_loop.items():
        with suppress(RuntimeError):  # The loop has closed, and nobody waits.
            loop.call_soon_threadsafe(finish, futures)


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


def _refuse_emptied(path: Path) -> None:
    """SQLite would take it for a new database."""
    if path.exists() and (size := path.stat().st_size) < _SQLITE_HEADER_BYTES:
        raise StorageError(
            f"The database {path} is damaged: it holds {size} bytes.",
            hint="`restore` a backup. To start again from what the releases hold, delete the file.",
        )


def _copied(path: Path, copy: Path) -> Path:
    if not path.exists():
        return copy
    try:
        with (
            closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
    except sqlite3.Error:
        # SQLite cannot open a write-ahead log whose index it may not create. No index also means no writer.
        for suffix in ("", "-wal", "-journal"):
            if Path(f"{path}{suffix}").exists():
                shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
    return copy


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
