"""Copying a whole database: into a backup's SQLite file, or into an empty PostgreSQL database."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Table, func, insert, inspect, select, text

from rubricsmith.errors import ConflictError, StorageError, UserError
from rubricsmith.store import leases, postgres
from rubricsmith.store.database import Database, storage_errors
from rubricsmith.store.schema import all_tables


def save_snapshot(database: Database, path: Path) -> None:
    """Writes a new SQLite file, whichever kind `database` is."""
    with closing(Database(path)) as snapshot, database.snapshot() as source:
        snapshot.write(lambda target: copy_rows(source, target))


def lasting_tables() -> list[Table]:
    """Parents first. Leases are left out: their holders stay behind."""
    return [table for table in all_tables().sorted_tables if table is not leases.leases]


def copy_rows(source: Connection, target: Connection) -> None:
    for table in lasting_tables():
        for rows in source.execute(select(table).execution_options(yield_per=500)).mappings().partitions():
            target.execute(insert(table), [dict(row) for row in rows])


_NOT_EMPTY = "That database is not empty: it has {}."
_MAKE_ANOTHER = "Make a new one with `createdb`. To join a workspace that has moved, only set its database_url."


@contextmanager
def moving(database: Database, url: str) -> Iterator[dict[str, int]]:
    """Gives each table's number of rows, once all are committed at `url`.

    Nobody can write to `database` until the block ends, so no change is left behind while the block switches over.
    """
    with storage_errors():
        _refuse_others_tables(url)
        with database.transaction() as source:
            if leases.held_by_others(source, ""):
                raise ConflictError("A run or a review is going on in this workspace.", hint="Stop it first.")
            with closing(Database(url)) as new:
                counts = new.write(lambda target: _copy(source, target))
            yield counts


def _refuse_others_tables(url: str) -> None:
    """Opening it as a `Database` would add our tables to somebody else's."""
    engine = postgres.connect(url)
    try:
        present = set(inspect(engine).get_table_names())
    finally:
        engine.dispose()
    ours = {*all_tables().tables, "alembic_version"}
    if present and present != ours:
        raise UserError(_NOT_EMPTY.format(f"a table {min(present - ours or present)!r}"), hint=_MAKE_ANOTHER)


def _copy(source: Connection, target: Connection) -> dict[str, int]:
    if used := [name for name, count in _counts(target).items() if count]:
        raise UserError(_NOT_EMPTY.format(f"rows in {used[0]!r}"), hint=_MAKE_ANOTHER)
    copy_rows(source, target)
    expected, copied = _counts(source), _counts(target)
    for name, count in expected.items():
        if copied[name] != count:
            raise StorageError(
                f"Table {name!r} has {count:,} rows, and {copied[name]:,} arrived.", hint="Nothing was moved."
            )
    # Until it has statistics, the server plans its queries for empty tables.
    target.execute(text(f"ANALYZE {', '.join(copied)}"))
    return copied


def _counts(connection: Connection) -> dict[str, int]:
    return {t.name: connection.execute(select(func.count()).select_from(t)).scalar_one() for t in lasting_tables()}
