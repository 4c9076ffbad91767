"""What reviewers have said about public candidates, and done to them: the material that later drafts learn from."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, and_, func, select

from rubricsmith.domain.candidates import ASKED
from rubricsmith.domain.instances import Content
from rubricsmith.store import contents
from rubricsmith.store.candidates import Filter
from rubricsmith.store.tables import ON_LATEST_REVISION, candidates, decisions, revisions

_PLACE = [candidates.c[name] for name in ("id", "capability", "task", "language", "title")]


class Remark(NamedTuple):
    id: str
    capability: str
    task: str
    language: str
    title: str
    text: str
    """A reason or a note; empty for an edit by hand."""
    at: float
    before: Content | None = None
    after: Content | None = None


def rejections(connection: Connection, where: Filter, limit: int) -> list[Remark]:
    """Of those that stand rejected or retired, latest first. One stroke counts once in each task and language."""
    stroke = [candidates.c.capability, candidates.c.task, candidates.c.language, decisions.c.reason]
    latest = (
        select(func.max(decisions.c.id))
        .join(candidates, decisions.c.id == candidates.c.last_decision)
        .where(*where.clauses(), ~candidates.c.private, decisions.c.action.in_(("reject", "retire")))
    )
    alone = latest.where(decisions.c.together == 1).group_by(decisions.c.id)
    query = (
        select(*_PLACE, decisions.c.reason, decisions.c.created_at)
        .join(decisions, decisions.c.candidate == candidates.c.id)
        .where(decisions.c.id.in_(latest.group_by(*stroke).correlate(None)) | decisions.c.id.in_(alone.correlate(None)))
        .order_by(decisions.c.id.desc())
    )
    return [_remark(row, json.loads(row.reason)) for row in connection.execute(query.limit(limit))]


def changes(connection: Connection, where: Filter, limit: int) -> Iterator[Remark]:
    """The latest revisions that people made or asked for, without those that were taken back."""
    new, old = revisions.alias("later"), revisions.alias("earlier")
    query = (
        select(*_PLACE, new.c.note, new.c.created_at, old.c.content.label("before"), new.c.content.label("after"))
        .select_from(candidates)
        .join(revisions, ON_LATEST_REVISION)
        .join(new, new.c.candidate == candidates.c.id)
        .join(old, and_(old.c.candidate == candidates.c.id, old.c.number == new.c.number - 1))
        .where(*where.clauses(), ~candidates.c.private, new.c.fixes.is_(None), old.c.content != revisions.c.content)
        .order_by(new.c.created_at.desc())
    )
    seen = revisions.alias("seen")
    restores = select(seen.c.number).where(
        seen.c.candidate == new.c.candidate, seen.c.number < new.c.number, seen.c.content == new.c.content
    )
    for row in connection.execute(query.where(~restores.exists()).limit(limit)):
        remark = _remark(row, json.loads(row.note).partition(ASKED)[2])
        yield remark._replace(before=contents.from_json(row.before), after=contents.from_json(row.after))


def _remark(row: Row[*tuple[Any, ...]], text: str) -> Remark:
    return Remark(row.id, row.capability, row.task, row.language, row.title, text, row.created_at)
