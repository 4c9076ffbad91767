"""A copy of the whole database as it stood at one moment."""

from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Table, insert, select

from rubricsmith.store.database import Database
from rubricsmith.store.leases import leases
from rubricsmith.store.schema import all_tables


def save_snapshot(database: Database, path: Path) -> None:
    """Writes a new SQLite file, whichever kind `database` is."""
    with closing(Database(path)) as snapshot, database.snapshot() as source:
        snapshot.write(lambda target: copy_rows(source, target))


def lasting_tables() -> list[Table]:
    """Parents first. Leases are left out: their holders stay behind."""
    return [table for table in all_tables().sorted_tables if table is not leases]


def copy_rows(source: Connection, target: Connection) -> None:
    for table in lasting_tables():
        for rows in source.execute(select(table).execution_options(yield_per=500)).mappings().partitions():
            target.execute(insert(table), [dict(row) for row in rows])
