"""A candidate's revisions, and what the gates made of them."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update

from rubricsmith.domain.candidates import NO_DRAFT, UNCHECKED, UNFINISHED, Assessment, Candidate, Revision
from rubricsmith.domain.findings import LACK_OF_EVIDENCE, Finding
from rubricsmith.domain.instances import Content
from rubricsmith.domain.votes import awaits_a_person, status_of
from rubricsmith.errors import ConflictError
from rubricsmith.store import contents, evidence
from rubricsmith.store.candidates import Filter, get, row_of, title_of
from rubricsmith.store.tables import ON_LATEST_REVISION, candidates, revisions

_OF_CANDIDATE = select(revisions).where(revisions.c.candidate == bindparam("id")).order_by("number")
_THIS_REVISION = (revisions.c.candidate == bindparam("id"), revisions.c.number == bindparam("revision"))
_ONE = select(revisions).where(*_THIS_REVISION)
_UPDATE_REVISION = update(revisions).where(*_THIS_REVISION)
_UPDATE_CANDIDATE = update(candidates).where(candidates.c.seq == bindparam("row"))


def history(connection: Connection, id: str) -> list[Revision]:
    return [_from_row(row) for row in connection.execute(_OF_CANDIDATE, {"id": id})]


def one(connection: Connection, id: str, number: int) -> Revision:
    return _from_row(connection.execute(_ONE, {"id": id, "revision": number}).one())


def latest_assessment(connection: Connection, candidate: Candidate) -> Assessment:
    if candidate.revision:
        return one(connection, candidate.id, candidate.revision).assessment
    trouble = evidence.of_candidate(connection, candidate.id).get(NO_DRAFT)
    if candidate.origin.given and not trouble:
        return UNFINISHED
    findings = (Finding.model_validate_json(trouble),) if trouble else ()
    return Assessment(status="filtered" if candidate.status == "filtered" else "incomplete", findings=findings)


def is_damaged(connection: Connection, candidate: Candidate) -> bool:
    """Whether the latest revision was stored with invalid content."""
    row = connection.execute(_ONE, {"id": candidate.id, "revision": candidate.revision}).one()
    return not contents.is_valid(row.content)


def has_pending_edit(connection: Connection, candidate: Candidate) -> bool:
    """Whether an approved instance's latest text is not the one in the benchmark."""
    if candidate.status != "approved" or candidate.approved_revision in (None, candidate.revision):
        return False
    held, latest = (one(connection, candidate.id, n or 0) for n in (candidate.approved_revision, candidate.revision))
    return held.content != latest.content


def append(
    connection: Connection,
    seen: Candidate,
    content: Content,
    assessment: Assessment,
    *,
    author: str,
    note: str,
    fixes: Sequence[str] = (),
) -> Candidate:
    """No ruling is lifted. The benchmark keeps an instance's approved revision, and the new one waits for a person."""
    row = unmoved(connection, seen)
    connection.execute(
        insert(revisions),
        {
            "candidate": row.id,
            "number": row.revision + 1,
            "author": author,
            "created_at": time.time(),
            "note": json.dumps(note),
            "fixes": json.dumps(fixes) if fixes else None,
            "assessment": assessment.model_dump_json(),
            "content": contents.to_json(content),
        },
    )
    reopened = False
    if row.ruling == "approved":
        held = one(connection, row.id, row.approved_revision)
        reopened = content != held.content or bool(_faults(held.assessment))
    change(
        connection,
        row,
        revision=row.revision + 1,
        title=title_of(content),
        gate_status=assessment.status,
        reason=assessment.reason,
        ruling=None if row.ruling == "disputed" else row.ruling,
        reopened=reopened,
    )
    return get(connection, row.id)


def assess(
    connection: Connection, id: str, revision: int, assessment: Assessment, *, settings_key: str, priority: float
) -> Candidate:
    """Records the gates' view of the latest revision or the approved one. No ruling changes."""
    row = row_of(connection, id)
    is_latest, is_held = row.revision == revision, row.ruling == "approved" and row.approved_revision == revision
    if not (is_latest or is_held):
        return get(connection, id)
    changes: dict[str, Any] = {}
    if is_held:
        earlier = one(connection, id, revision).assessment
        assessment = assessment.on_top_of(earlier)
        # A person who kept an instance is not asked again about the findings that they saw.
        is_news = not _faults(assessment) <= _faults(earlier)
        changes["reopened"] = is_news or (row.reopened and (bool(_faults(assessment)) or not is_latest))
    if is_latest:
        changes |= {"gate_status": assessment.status, "reason": assessment.reason, "priority": priority}
    connection.execute(_UPDATE_REVISION, {"id": id, "revision": revision, "assessment": assessment.model_dump_json()})
    change(connection, row, settings_key=settings_key, **changes)
    return get(connection, id)


def settle(connection: Connection, id: str) -> Candidate:
    """Takes an approved instance out of the queue, if its latest text is the approved one."""
    if not has_pending_edit(connection, get(connection, id)):
        change(connection, row_of(connection, id), reopened=False)
    return get(connection, id)


def assessed(connection: Connection, where: Filter, limit: int | None = None) -> Iterator[tuple[Row[Any], Assessment]]:
    """Candidates' rows, newest first, each with the assessment of its latest revision."""
    query = select(candidates, revisions.c.assessment).join(revisions, ON_LATEST_REVISION).where(*where.clauses())
    for row in connection.execute(
        query.order_by(candidates.c.seq.desc()).limit(limit).execution_options(yield_per=500)
    ):
        yield row, Assessment.model_validate_json(row.assessment)


def latest_assessments(connection: Connection) -> Iterator[Assessment]:
    query = select(revisions.c.assessment).select_from(candidates.join(revisions, ON_LATEST_REVISION))
    for text in connection.scalars(query.execution_options(yield_per=500)):
        yield Assessment.model_validate_json(text)


def with_findings(connection: Connection) -> list[str]:
    """The candidates that may have had a finding about their text, in any revision."""
    text = revisions.c.assessment
    query = select(revisions.c.candidate).where(~text.like('%"findings":[]%'), text != UNCHECKED.model_dump_json())
    return list(connection.scalars(query.distinct()))


def interrupt(connection: Connection, id: str, trouble: Finding) -> Candidate:
    """Marks a candidate whose work stopped short, unless it has a status already."""
    row = row_of(connection, id)
    if row.gate_status in ("running", "incomplete"):
        if row.revision:
            assessment = Assessment(status="incomplete", findings=(trouble,)).model_dump_json()
            connection.execute(_UPDATE_REVISION, {"id": id, "revision": row.revision, "assessment": assessment})
        else:
            evidence.keep(connection, id, NO_DRAFT, trouble.model_dump_json())
        change(connection, row, gate_status="incomplete", reason=trouble.check)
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
    return {(fault.check, fault.field) for fault in assessment.faults if fault.check not in LACK_OF_EVIDENCE}


def _from_row(row: Row[Any]) -> Revision:
    return Revision(
        number=row.number,
        content=contents.from_json(row.content),
        author=row.author,
        note=json.loads(row.note),
        fixes=json.loads(row.fixes or "[]"),
        assessment=Assessment.model_validate_json(row.assessment),
        created_at=row.created_at,
    )
