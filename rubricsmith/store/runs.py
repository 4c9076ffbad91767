"""Runs: what was asked for, kept so that `resume` can finish it."""

import json
import secrets
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select, update
from sqlmodel import Field, SQLModel

from rubricsmith.store.tables import table_of


class RunRow(SQLModel, table=True):
    __tablename__ = "runs"

    id: str = Field(primary_key=True)
    command: str
    finished: bool
    budget: float | None
    created_at: float
    settings: str


runs = table_of(RunRow)


@dataclass(frozen=True)
class Run:
    id: str
    command: str
    finished: bool
    budget: float | None
    created_at: float
    settings: dict[str, Any]


def new(command: str, settings: dict[str, Any], budget: float | None) -> Run:
    """A run that is not stored yet, since its models may turn out to be unusable."""
    id = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    return Run(id, command, False, budget, time.time(), settings)


def add(connection: Connection, run: Run) -> Run:
    connection.execute(insert(runs), vars(run) | {"settings": json.dumps(run.settings)})
    return run


def start(connection: Connection, command: str, settings: dict[str, Any], budget: float | None) -> Run:
    return add(connection, new(command, settings, budget))


def listing(connection: Connection, *, unfinished: bool = False) -> list[Run]:
    """Newest first."""
    query = select(runs).where(*([~runs.c.finished] if unfinished else [])).order_by(runs.c.created_at.desc())
    return [Run(**row._asdict() | {"settings": json.loads(row.settings)}) for row in connection.execute(query)]


def set_budget(connection: Connection, id: str, budget: float) -> None:
    connection.execute(update(runs).where(runs.c.id == id).values(budget=budget))


def finish(connection: Connection, id: str) -> None:
    connection.execute(update(runs).where(runs.c.id == id).values(finished=True))
