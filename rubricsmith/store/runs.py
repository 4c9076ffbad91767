"""Runs: what was asked for, kept so that `resume` can finish it."""

import json
import secrets
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select, update
from sqlmodel import Field, SQLModel

from rubricsmith.store import candidates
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
    connection.execute(insert(runs), vars(run) | {"settings": json.dumps(_public(connection, run.settings))})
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


def settings_json(connection: Connection, id: str) -> str | None:
    settings: str | None = connection.scalar(select(runs.c.settings).where(runs.c.id == id))
    return settings


def drop_private_text(connection: Connection) -> None:
    """Takes out of every run what it quotes from candidates that have become private since it started."""
    for run in listing(connection):
        if (settings := _public(connection, run.settings)) != run.settings:
            connection.execute(update(runs).where(runs.c.id == run.id).values(settings=json.dumps(settings)))


def _public(connection: Connection, settings: dict[str, Any]) -> dict[str, Any]:
    """A run's `backgrounds` tell its drafters of a task's titles, rejections, notes and edits."""
    backgrounds = dict(settings.get("backgrounds", {}))
    for name, background in backgrounds.items():
        private = candidates.private_revisions(connection, background["spec"]["capability"], background["spec"]["task"])
        if not private:
            continue
        titles = set(map(candidates.title_of, private))
        text = "\0".join(text for content in private for text in content.texts().values())
        backgrounds[name] = background | {
            "existing": [title for title in background.get("existing", ()) if title not in titles],
            "rejections": [pair for pair in background.get("rejections", ()) if pair[0] not in titles],
            "notes": [pair for pair in background.get("notes", ()) if pair[0] not in titles],
            "edits": [e for e in background.get("edits", ()) if e["before"] not in text or e["after"] not in text],
        }
    return settings | {"backgrounds": backgrounds} if backgrounds else settings
