"""What releases need from the database, and what it remembers of them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update
from sqlmodel import Field, SQLModel

from rubricsmith.domain.candidates import Assessment, Decision, Origin
from rubricsmith.domain.instances import Content, Instance
from rubricsmith.store import contents, runs
from rubricsmith.store import decisions as decision_store
from rubricsmith.store.candidates import instance_of
from rubricsmith.store.tables import candidates, decisions, revisions, table_of

BATCH = 500


class KnownReleaseRow(SQLModel, table=True):
    """A release that was made here or has been taken in, with the hash that its manifest had then."""

    __tablename__ = "known_releases"

    version: str = Field(primary_key=True)
    sha256: str


class CarriedEntryRow(SQLModel, table=True):
    """The manifest entry with which a revision arrived from a release: its history from before this database."""

    __tablename__ = "carried_entries"

    candidate: str = Field(primary_key=True, foreign_key="candidates.id")
    revision: int
    entry: str


known_releases = table_of(KnownReleaseRow)
carried_entries = table_of(CarriedEntryRow)

# A bulk import gives thousands of candidates the same origin and assessment.
_origin = lru_cache(maxsize=256)(Origin.model_validate_json)
_assessment = lru_cache(maxsize=256)(Assessment.model_validate_json)


class Place(NamedTuple):
    """Where a candidate with an instance id stands. Places sort in the order of a release."""

    capability: str
    task: str
    instance_idx: int
    instance_id: str
    candidate: str
    approved: bool
    private: bool
    license: str | None


class Member(NamedTuple):
    """What decides which split a candidate belongs to, apart from its text."""

    id: str
    task: tuple[str, str]
    instance_id: str | None
    instance_idx: int | None
    approved: bool
    approved_revision: int | None
    private: bool
    origin: Origin


class Step(NamedTuple):
    number: int
    author: str
    assessment: Assessment
    content: Content | None = None
    """Read only where a person wrote some parts and a model others."""


@dataclass(frozen=True)
class Approved:
    instance: Instance
    origin: Origin
    steps: list[Step]
    """Its revisions in order; the last is the approved one."""
    decisions: list[Decision]
    carried: tuple[int, str] | None
    """A revision's number, and the manifest entry that it came with."""


def known(connection: Connection) -> dict[str, str]:
    return {row.version: row.sha256 for row in connection.execute(select(known_releases))}


def remember(connection: Connection, version: str, sha256: str) -> None:
    forget(connection, version)
    connection.execute(insert(known_releases).values(version=version, sha256=sha256))


def forget(connection: Connection, version: str) -> None:
    connection.execute(delete(known_releases).where(known_releases.c.version == version))


def places(connection: Connection) -> list[Place]:
    """Sorted here, because a database's order depends on its locale."""
    names = ("capability", "task", "instance_idx", "instance_id", "id", "status", "private", "origin")
    query = select(*candidates.c[names]).where(candidates.c.instance_id.is_not(None))
    return sorted(
        Place(capability, task, index, instance_id, id, status == "approved", private, _origin(origin).license)
        for capability, task, index, instance_id, id, status, private, origin in connection.execute(query)
    )


def approved(connection: Connection, ids: Sequence[str]) -> Iterator[Approved]:
    """The approved revisions of these candidates, streamed in the same order."""
    for start in range(0, len(ids), BATCH):
        yield from _approved_batch(connection, ids[start : start + BATCH])


def reasons(connection: Connection, ids: Collection[str]) -> dict[str, str]:
    """By instance id, why it was retired or else the note on the revision that stands, where there is one."""
    retired = (decisions.c.id == candidates.c.last_decision) & (decisions.c.action == "retire")
    standing = (revisions.c.candidate == candidates.c.id) & (revisions.c.number == candidates.c.approved_revision)
    query = select(candidates.c.instance_id, func.coalesce(decisions.c.reason, revisions.c.note)).select_from(
        candidates.outerjoin(decisions, retired).outerjoin(revisions, standing & (candidates.c.status == "approved"))
    )
    listed = list(ids)
    return {
        id: json.loads(reason)
        for start in range(0, len(listed), BATCH)
        for id, reason in connection.execute(query.where(candidates.c.instance_id.in_(listed[start : start + BATCH])))
        if reason
    }


def approved_but_queued(connection: Connection) -> list[str]:
    waiting = select(candidates.c.instance_id).where(candidates.c.status == "approved", candidates.c.queued)
    return sorted(connection.scalars(waiting))


def approved_beside_their_successors(connection: Connection) -> list[tuple[str, str]]:
    """The instance ids of each such instance and its harder successor."""
    approved = {member.id: member for member in members(connection) if member.approved}
    return sorted(
        (approved[old.id].instance_id or old.id, new.instance_id or new.id)
        for new in approved.values()
        if (old := new.origin.succeeds) and old.id in approved
    )


def private_contents(connection: Connection) -> Iterator[Content]:
    """Every revision of every private candidate."""
    query = select(revisions.c.content).join(candidates, candidates.c.id == revisions.c.candidate)
    return map(contents.from_json, connection.scalars(query.where(candidates.c.private)))


def last_change(connection: Connection) -> float:
    """When an instance last entered the benchmark, or a reviewer last decided on one."""
    held = (revisions.c.candidate == candidates.c.id, revisions.c.number == candidates.c.approved_revision)
    decided = (decisions.c.candidate == candidates.c.id, candidates.c.approved_revision.is_not(None))
    latest = (
        select(func.max(revisions.c.created_at)).where(*held),
        select(func.max(decisions.c.created_at)).where(*decided),
    )
    return float(max(connection.scalar(query) or 0 for query in latest))


def source_ids(connection: Connection) -> Iterator[tuple[str, str]]:
    """Each candidate with every `source_id` that a revision of it has had."""
    for row in connection.execute(select(revisions).where(revisions.c.content.contains('"source_id":'))):
        if source_id := contents.from_json(row.content).source_id:
            yield row.candidate, source_id


def members(connection: Connection) -> Iterator[Member]:
    names = ("id", "capability", "task", "instance_id", "instance_idx", "status", "approved_revision", "private")
    rows = connection.execute(select(*candidates.c[(*names, "origin")]))
    for id, capability, task, instance_id, index, status, revision, private, origin in rows:
        place = (capability, task), instance_id, index
        yield Member(id, *place, status == "approved", revision, private, _origin(origin))


def texts(connection: Connection) -> Iterator[tuple[str, list[Content]]]:
    """Each drafted candidate's id, with its revisions in order."""
    query = select(revisions.c.candidate, revisions.c.content).order_by("candidate", "number")
    for id, rows in groupby(connection.execute(query.execution_options(yield_per=BATCH)), lambda row: row.candidate):
        yield id, [contents.from_json(row.content) for row in rows]


def make_private(connection: Connection, ids: Collection[str]) -> None:
    listed = list(ids)
    for start in range(0, len(listed), BATCH):
        batch = candidates.c.id.in_(listed[start : start + BATCH])
        connection.execute(update(candidates).where(batch).values(private=True))
    runs.drop_private_text(connection)


def _approved_batch(connection: Connection, ids: Sequence[str]) -> Iterator[Approved]:
    rows = {row.id: row for row in connection.execute(select(candidates).where(candidates.c.id.in_(ids)))}
    texts, steps, decided = {}, defaultdict[str, list[Step]](list), defaultdict[str, list[Decision]](list)
    for revision in connection.execute(
        select(revisions).where(revisions.c.candidate.in_(ids)).order_by("candidate", "number")
    ):
        if revision.number <= rows[revision.candidate].approved_revision:
            content = contents.from_json(revision.content) if _origin(rows[revision.candidate].origin).given else None
            step = Step(revision.number, revision.author, _assessment(revision.assessment), content)
            steps[revision.candidate].append(step)
            texts[revision.candidate] = revision.content
    for decision in connection.execute(select(decisions).where(decisions.c.candidate.in_(ids)).order_by("id")):
        decided[decision.candidate].append(decision_store.from_row(decision))
    arrived = connection.execute(select(carried_entries).where(carried_entries.c.candidate.in_(ids)))
    carried = {row.candidate: (row.revision, row.entry) for row in arrived}
    for id in ids:
        row = rows[id]
        instance = instance_of(row, contents.from_json(texts[id]))
        yield Approved(instance, _origin(row.origin), steps[id], decided[id], carried.get(id))
