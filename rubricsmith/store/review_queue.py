"""Reads one reviewer's queue."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, and_, exists, func, or_, select

from rubricsmith.review.query import Query
from rubricsmith.review.queue import Entry, Queue
from rubricsmith.store.skips import skips
from rubricsmith.store.tables import candidates, decisions, revisions

_SHOWN = [candidates.c[name] for name in ("id", "status", "capability", "task", "language", "title", "reason")]
_NAMES = (
    candidates.c.id + " " + func.coalesce(candidates.c.instance_id, "") + " "
) + candidates.c.capability + "/" + candidates.c.task + " " + func.coalesce(candidates.c.reason, "")  # fmt: skip
_LATEST = and_(revisions.c.candidate == candidates.c.id, revisions.c.number == candidates.c.revision)
_LATER = decisions.alias("later")
_UNDO = decisions.alias("undo")


@dataclass(frozen=True)
class Reader:
    name: str
    languages: Sequence[str]
    """Empty for someone who takes every language."""


def read(
    connection: Connection, reader: Reader, query: Query, limit: int, only: Collection[str] | None = None
) -> Queue:
    skipped = and_(skips.c.candidate == candidates.c.id, skips.c.reviewer == reader.name.casefold())
    rows = (
        select(*_SHOWN, candidates.c.queued, candidates.c.ruling, skips.c.created_at)
        .select_from(candidates.outerjoin(skips, skipped))
        .where(*_clauses(connection, reader, query), *([] if only is None else [candidates.c.id.in_(only)]))
    )
    order = (func.coalesce(skips.c.created_at, 0), candidates.c.priority.desc(), candidates.c.seq)
    if query.words:
        found = _search(connection, rows.order_by(*order), query)
        return Queue(tuple(found[:limit]), len(found))
    entries = tuple(map(_entry, connection.execute(rows.order_by(*order).limit(limit))))
    if len(entries) < limit:
        return Queue(entries, len(entries))
    return Queue(entries, connection.execute(rows.with_only_columns(func.count())).scalar_one())


def _search(connection: Connection, rows: Select[*tuple[Any, ...]], query: Query) -> list[Entry]:
    """The database only narrows the search: it knows neither JSON's escapes nor the case of other alphabets."""
    narrowing = [
        or_(revisions.c.content.ilike(f"%{word}%"), _NAMES.ilike(f"%{word}%"))
        for word in query.words[:8]
        if word.isascii() and word.isalnum() and len(word) < 100
    ]
    rows = rows.add_columns(_NAMES.label("names"), revisions.c.content).join(revisions, _LATEST).where(*narrowing)
    streamed = connection.execute(rows.execution_options(yield_per=500))
    return [_entry(row) for row in streamed if query.finds(row.names, row.content)]


def _clauses(connection: Connection, reader: Reader, query: Query) -> list[ColumnElement[bool]]:
    clauses = [candidates.c.revision > 0]
    match query.status:
        case "queue":
            clauses += [candidates.c.queued, ~_voted(connection, reader.name)]
        case "skipped":
            clauses += [candidates.c.queued, skips.c.created_at.is_not(None)]
        case "voted":
            clauses += [candidates.c.queued, _voted(connection, reader.name)]
        case "disputed":
            clauses.append(candidates.c.ruling == "disputed")
        case status if status != "all":
            clauses.append(candidates.c.status == status)
    if query.task:
        names = (candidates.c.capability, candidates.c.task, candidates.c.capability + "/" + candidates.c.task)
        clauses.append(or_(*(func.lower(name) == func.lower(query.task) for name in names)))
    if query.language:
        clauses.append(_in_language(query.language))
    elif reader.languages and query.status in ("queue", "ready", "flagged"):
        clauses.append(or_(*(_in_language(tag.split("-")[0]) for tag in reader.languages)))
    return clauses


def _in_language(tag: str) -> ColumnElement[bool]:
    return or_(candidates.c.language == tag, candidates.c.language.like(f"{tag}-%"))


def _voted(connection: Connection, reviewer: str) -> ColumnElement[bool]:
    """As `standing.votes`, except that an instance which an audit suspects returns to those who approved it."""
    known = connection.scalars(select(decisions.c.reviewer).distinct())
    spellings = [name for name in known if name.casefold() == reviewer.casefold()]
    undone = select(_UNDO.c.undoes).where(_UNDO.c.undoes.is_not(None))
    retired_since = exists().where(
        _LATER.c.candidate == decisions.c.candidate,
        _LATER.c.id > decisions.c.id,
        _LATER.c.action == "retire",
        ~_LATER.c.id.in_(undone),
    )
    vote = exists().where(
        decisions.c.candidate == candidates.c.id,
        decisions.c.revision == candidates.c.revision,
        # The concatenation keeps SQLite on the candidate's index, and off the far less selective reviewer's.
        (decisions.c.reviewer + "").in_(spellings),
        decisions.c.action.in_(("approve", "reject")),
        ~decisions.c.id.in_(undone),
        ~retired_since,
    )
    under_audit = and_(candidates.c.status == "approved", candidates.c.approved_revision == candidates.c.revision)
    return and_(candidates.c.last_decision > 0, ~under_audit, vote)


def _entry(row: Row[*tuple[Any, ...]]) -> Entry:
    shown = row[: len(_SHOWN)]
    return Entry._make((*shown, row.queued, row.ruling == "disputed", row.created_at is not None, ""))
