"""One reviewer's queue, and the candidates that they have put off."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, and_, delete, exists, func, insert, or_, select
from sqlmodel import Field, SQLModel

from rubricsmith.domain.languages import base_language
from rubricsmith.domain.queue import Entry, Query, Queue
from rubricsmith.store import contents
from rubricsmith.store.tables import ON_LATEST_REVISION, candidates, decisions, revisions, table_of


class SkipRow(SQLModel, table=True):
    __tablename__ = "skips"

    reviewer: str = Field(primary_key=True)
    candidate: str = Field(primary_key=True, foreign_key="candidates.id")
    created_at: float


skips = table_of(SkipRow)


def skip(connection: Connection, reviewer: str, id: str) -> float | None:
    """Returns the time of the skip that this one replaces."""
    return set_skip(connection, reviewer, id, time.time())


def set_skip(connection: Connection, reviewer: str, id: str, when: float | None) -> float | None:
    """Sets the time of a skip, or removes it; returns the time that it had."""
    this = (skips.c.reviewer == reviewer.casefold(), skips.c.candidate == id)
    before: float | None = connection.scalar(select(skips.c.created_at).where(*this))
    connection.execute(delete(skips).where(*this))
    if when is not None:
        connection.execute(insert(skips).values(reviewer=reviewer.casefold(), candidate=id, created_at=when))
    return before


_SHOWN = [
    candidates.c[name] for name in ("id", "status", "capability", "task", "language", "title", "reason", "queued")
]
_PATH = candidates.c.capability + "/" + candidates.c.task
_NAMES = _PATH + " " + func.coalesce(candidates.c.instance_id, "")

_later, _undo, _voted = decisions.alias("later"), decisions.alias("undo"), candidates.alias("voted")
_STANDING_VOTES = (
    select(_voted.c.seq)
    .join(decisions, and_(decisions.c.candidate == _voted.c.id, decisions.c.revision == _voted.c.revision))
    .where(
        _voted.c.queued.is_not(False),
        or_(_voted.c.status != "approved", _voted.c.approved_revision != _voted.c.revision),
        decisions.c.action.in_(("approve", "reject")),
        ~exists().where(_undo.c.candidate == decisions.c.candidate, _undo.c.undoes == decisions.c.id),
        ~exists().where(
            _later.c.candidate == decisions.c.candidate,
            _later.c.id > decisions.c.id,
            _later.c.action == "retire",
            ~exists().where(_undo.c.candidate == _later.c.candidate, _undo.c.undoes == _later.c.id),
        ),
    )
)


@dataclass(frozen=True)
class Reader:
    name: str
    languages: Sequence[str]
    """Empty for someone who takes every language."""


def read(connection: Connection, reader: Reader, query: Query, limit: int) -> Queue:
    clauses = _clauses(connection, reader, query)
    rows, put_off = _rows(reader).where(*clauses), skips.c.created_at
    # Read apart from the skipped, the others can come straight from an index, in order.
    parts = (
        rows.where(put_off.is_(None)).order_by(candidates.c.priority.desc(), candidates.c.seq),
        rows.where(put_off.is_not(None)).order_by(put_off),
    )
    entries: list[Entry] = []
    if query.words:
        entries = [entry for part in parts for entry in _search(connection, part, query)]
        return Queue(tuple(entries[:limit]), len(entries))
    for part in parts:
        entries += map(_entry, connection.execute(part.limit(limit - len(entries))))
        if len(entries) == limit:
            total = connection.execute(select(func.count()).select_from(candidates).where(*clauses)).scalar_one()
            return Queue(tuple(entries), total)
    return Queue(tuple(entries), len(entries))


def entry(connection: Connection, reader: Reader, query: Query, id: str) -> Entry | None:
    """One candidate, if it matches."""
    rows = _rows(reader).where(candidates.c.id == id, *_clauses(connection, reader, query, only=id))
    found = _search(connection, rows, query) if query.words else list(map(_entry, connection.execute(rows)))
    return found[0] if found else None


def _rows(reader: Reader) -> Select[*tuple[Any, ...]]:
    skipped = and_(skips.c.candidate == candidates.c.id, skips.c.reviewer == reader.name.casefold())
    return select(*_SHOWN, candidates.c.ruling, skips.c.created_at).select_from(candidates.outerjoin(skips, skipped))


def _search(connection: Connection, rows: Select[*tuple[Any, ...]], query: Query) -> list[Entry]:
    """The database only narrows the search: it knows neither JSON's escapes nor the case of other alphabets."""
    narrowing = [
        or_(revisions.c.content.ilike(f"%{word}%"), _NAMES.ilike(f"%{word}%"), candidates.c.id.startswith(word))
        for word in query.words[:8]
        if word.isascii() and word.isalnum() and len(word) < 100
    ]
    rows = (
        rows.add_columns(_NAMES.label("names"), revisions.c.content)
        .join(revisions, ON_LATEST_REVISION)
        .where(*narrowing)
    )
    streamed = connection.execute(rows.execution_options(yield_per=500))
    return [_entry(row) for row in streamed if query.finds(row.id, row.names, contents.from_json(row.content))]


def _clauses(connection: Connection, reader: Reader, query: Query, only: str = "") -> list[ColumnElement[bool]]:
    clauses: list[ColumnElement[bool]]
    # An imported row that has no revision yet does have a title.
    has_text = or_(candidates.c.revision > 0, candidates.c.title != "")
    match query.status:
        case "queue":
            clauses = [candidates.c.queued, candidates.c.seq.not_in(_voted_on(connection, reader.name, only))]
        case "voted":
            clauses = [candidates.c.seq.in_(_voted_on(connection, reader.name, only))]
        case "skipped":
            mine = select(skips.c.candidate).where(skips.c.reviewer == reader.name.casefold()).correlate(None)
            clauses = [candidates.c.queued, candidates.c.id.in_(mine)]
        case "disputed":
            clauses = [candidates.c.ruling == "disputed"]
        case "all":
            clauses = [has_text]
        case status:
            clauses = [has_text, candidates.c.status == status]
    if query.task:
        names = (candidates.c.capability, candidates.c.task, _PATH)
        clauses.append(or_(*(func.lower(name) == func.lower(query.task) for name in names)))
    if query.language:
        clauses.append(_in_language(query.language))
    elif reader.languages and query.status in ("queue", "ready", "flagged"):
        clauses.append(or_(*(_in_language(base_language(tag)) for tag in reader.languages)))
    return clauses


def _in_language(tag: str) -> ColumnElement[bool]:
    return or_(candidates.c.language == tag, candidates.c.language.like(f"{tag}-%"))


def _voted_on(connection: Connection, reviewer: str, only: str) -> Select[*tuple[Any, ...]]:
    """As `standing.votes`, except that an instance which an audit suspects returns to those who approved it."""
    about = [decisions.c.candidate == only] if only else []
    # Names are compared here, since SQLite knows the case of ASCII letters alone.
    known = connection.scalars(select(decisions.c.reviewer).where(*about).distinct())
    spellings = [name for name in known if name.casefold() == reviewer.casefold()]
    return _STANDING_VOTES.where(*about, decisions.c.reviewer.in_(spellings))


def _entry(row: Row[*tuple[Any, ...]]) -> Entry:
    return Entry._make((*row[: len(_SHOWN)], row.ruling == "disputed", row.created_at is not None, ""))
