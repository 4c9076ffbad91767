"""A candidate's revisions, and what the gates made of them."""

import json
import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update

from rubricsmith.candidates import Assessment, Candidate, Revision
from rubricsmith.errors import ConflictError
from rubricsmith.instances import Content
from rubricsmith.standing import awaits_a_person, status_of
from rubricsmith.store.candidates import get, row_of, title_of
from rubricsmith.store.tables import candidates, revisions

_OF_CANDIDATE = select(revisions).where(revisions.c.candidate == bindparam("id")).order_by("number")
_THIS_REVISION = (revisions.c.candidate == bindparam("id"), revisions.c.number == bindparam("revision"))
_ONE = select(revisions).where(*_THIS_REVISION)
_UPDATE_REVISION = update(revisions).where(*_THIS_REVISION)
_UPDATE_CANDIDATE = update(candidates).where(candidates.c.seq == bindparam("row"))


def history(connection: Connection, id: str) -> list[Revision]:
    return [_from_row(row) for row in connection.execute(_OF_CANDIDATE, {"id": id})]


def one(connection: Connection, id: str, number: int) -> Revision:
    return _from_row(connection.execute(_ONE, {"id": id, "revision": number}).one())


def append(
    connection: Connection, seen: Candidate, content: Content, assessment: Assessment, *, author: str, note: str
) -> Candidate:
    """An approved instance keeps its approved revision in the benchmark, and the new one waits for a person."""
    row = unmoved(connection, seen)
    connection.execute(
        insert(revisions),
        {
            "candidate": row.id,
            "number": row.revision + 1,
            "author": author,
            "created_at": time.time(),
            "note": json.dumps(note),
            "assessment": assessment.model_dump_json(),
            "content": content.model_dump_json(),
        },
    )
    in_benchmark = row.ruling == "approved"
    change(
        connection,
        row,
        revision=row.revision + 1,
        title=title_of(content),
        gate_status=assessment.status,
        reason=assessment.reason,
        ruling="approved" if in_benchmark else None,
        reopened=in_benchmark,
    )
    return get(connection, row.id)


def assess(
    connection: Connection, id: str, revision: int, assessment: Assessment, *, settings_key: str, priority: float
) -> Candidate:
    """Records the gates' view, unless the candidate has a newer revision. No ruling changes."""
    row = row_of(connection, id)
    if row.revision != revision:
        return get(connection, id)
    reopened = row.reopened
    if row.ruling == "approved" and row.approved_revision == revision:
        # A person who kept an instance is not asked again about the findings that they saw.
        faults = _faults(assessment)
        reopened = bool(faults) and (reopened or not faults <= _faults(one(connection, id, revision).assessment))
    connection.execute(_UPDATE_REVISION, {"id": id, "revision": revision, "assessment": assessment.model_dump_json()})
    outcome = {"gate_status": assessment.status, "reason": assessment.reason, "reopened": reopened}
    change(connection, row, settings_key=settings_key, priority=priority, **outcome)
    return get(connection, id)


def set_priorities(connection: Connection, priorities: Mapping[str, float]) -> None:
    if priorities:
        query = update(candidates).where(candidates.c.id == bindparam("candidate"))
        connection.execute(query, [{"candidate": id, "priority": value} for id, value in priorities.items()])


def unmoved(connection: Connection, seen: Candidate) -> Row[Any]:
    row = row_of(connection, seen.id)
    if (row.revision, row.last_decision) != (seen.revision, seen.last_decision):
        what = "revised" if row.revision != seen.revision else "decided"
        raise ConflictError(f"{seen.id} was {what} by someone else meanwhile.", hint="Look at it again.")
    return row


def change(connection: Connection, row: Row[Any], **values: Any) -> None:
    """Updates a candidate, and the columns that follow from the others."""
    gate_status, ruling, reopened = (
        values.get(name, getattr(row, name)) for name in ("gate_status", "ruling", "reopened")
    )
    derived = {
        "status": status_of(gate_status, ruling),
        "queued": awaits_a_person(gate_status, ruling, reopened=reopened),
    }
    connection.execute(_UPDATE_CANDIDATE, {"row": row.seq, **values, **derived})


def _faults(assessment: Assessment) -> set[tuple[str, str]]:
    return {(fault.check, fault.field) for fault in assessment.faults if fault.check not in ("unchecked", "stale")}


def _from_row(row: Row[Any]) -> Revision:
    return Revision(
        number=row.number,
        content=Content.model_validate_json(row.content),
        author=row.author,
        note=json.loads(row.note),
        assessment=Assessment.model_validate_json(row.assessment),
        created_at=row.created_at,
    )
