"""Brings a database up to this version's schema."""

import importlib
import pkgutil
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from pathlib import Path

from sqlalchemy import Connection, Engine, MetaData, inspect, text
from sqlmodel import SQLModel

from rubricsmith.errors import UserError

MIGRATIONS = Path(__file__).parent / "migrations"


def known_revisions() -> list[str]:
    """Oldest first. They are read from the file names, because importing Alembic would slow every command."""
    return sorted(path.name.split("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def all_tables() -> MetaData:
    """The tables of every module of the store."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)], "rubricsmith.store."):
        importlib.import_module(module.name)
    return SQLModel.metadata


def upgrade(engine: Engine, transaction: Callable[[], AbstractContextManager[Connection]]) -> None:
    with engine.connect() as connection:
        current = _revision_of(connection)
    known = known_revisions()
    if current == known[-1]:
        return
    if current is not None and current not in known:
        raise UserError(
            "This workspace's database was written by a newer rubricsmith.", hint="Upgrade rubricsmith to open it."
        )

    from alembic import command
    from alembic.config import Config

    with transaction() as connection:
        # Another process may have migrated while this one waited for the lock.
        current = _revision_of(connection)
        if current not in (None, known[-1]):
            _back_up(connection, f"before_{known[-1]}")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")


def _revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def _back_up(connection: Connection, label: str) -> None:
    """A SQLite file is copied beside itself, and PostgreSQL's tables into a schema of their own."""
    if connection.engine.name == "sqlite":
        path = connection.engine.url.database
        with closing(sqlite3.connect(str(path))) as source, closing(sqlite3.connect(f"{path}.{label}")) as copy:
            source.backup(copy)
        return
    quote = connection.dialect.identifier_preparer.quote
    schema = quote(f"{connection.dialect.default_schema_name}_{label}")
    connection.execute(text(f"CREATE SCHEMA {schema}"))
    for table in map(quote, inspect(connection).get_table_names()):
        connection.execute(text(f"CREATE TABLE {schema}.{table} AS TABLE {table}"))
