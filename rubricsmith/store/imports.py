"""Bringing in many candidates at once, from a file or from a release."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, and_, bindparam, delete, insert, select, update

from rubricsmith.domain.candidates import UNCHECKED, Origin
from rubricsmith.domain.instances import Content, Draft, Instance
from rubricsmith.store import candidates as candidate_store
from rubricsmith.store import contents, instance_ids
from rubricsmith.store import revisions as revision_store
from rubricsmith.store.candidates import NewCandidate, instance_of, row_of
from rubricsmith.store.releases import BATCH, carried_entries
from rubricsmith.store.tables import candidates, revisions


class Arrival(NamedTuple):
    candidate: NewCandidate
    entry: str | None
    """Its manifest entry, if it comes from a release."""
    replaces: str | None = None
    """The unfinished candidate whose place it takes."""


class Held(NamedTuple):
    """One revision that the database has, or a row as it was given."""

    candidate: str
    instance_id: str | None
    capability: str
    task: str
    content: Draft
    instance_idx: int | None = None
    is_unfinished: bool = False


class Question(NamedTuple):
    """An imported candidate, as far as a second import of its row needs to know it."""

    id: str
    task: tuple[str, str]
    came_whole: bool
    is_untested: bool

    def waits_in(self, task: tuple[str, str]) -> bool:
        return self.is_untested and self.task == task


def add(connection: Connection, arrivals: Iterable[Arrival]) -> list[str]:
    """Returns their ids."""
    added, remaining = [], iter(arrivals)
    while batch := list(islice(remaining, BATCH)):
        new = [arrival for arrival in batch if not arrival.replaces]
        ids = candidate_store.add(connection, [arrival.candidate for arrival in new])
        entries = zip(ids, (arrival.entry for arrival in new), strict=True)
        if carried := [{"candidate": id, "revision": 1, "entry": entry} for id, entry in entries if entry]:
            connection.execute(insert(carried_entries), carried)
        added += ids + [_replace(connection, each.replaces, each.candidate) for each in batch if each.replaces]
    return added


def _replace(connection: Connection, id: str, new: NewCandidate) -> str:
    if new.content:
        revision_store.append(
            connection, candidate_store.get(connection, id), new.content, UNCHECKED, author="import", note=""
        )
    row = row_of(connection, id)
    origin = new.origin.model_copy(
        update={"license": new.origin.license or candidate_store.from_row(row).origin.license}
    )
    revision_store.change(
        connection,
        row,
        origin=origin.model_dump_json(exclude_defaults=True),
        language=new.language,
        ruling=row.ruling or new.ruling,
        approved_revision=1 if new.ruling and not row.ruling else None,
        instance_id=new.instance_id,
        instance_idx=new.instance_idx,
        private=row.private or new.private,
    )
    return id


def unfinished_among(connection: Connection, ids: Sequence[str]) -> list[str]:
    undrafted = set(
        connection.scalars(select(candidates.c.id).where(candidates.c.revision == 0, candidates.c.status != "rejected"))
    )
    return [id for id in ids if id in undrafted]


def questions_held(connection: Connection) -> dict[str, Question]:
    """By the input that each came with."""
    first = and_(revisions.c.candidate == candidates.c.id, revisions.c.number == 1, revisions.c.author == "import")
    query = select(candidates, revisions.c.content).outerjoin(revisions, first)
    held = {}
    for row in connection.execute(query.order_by("seq").execution_options(yield_per=BATCH)):
        if draft := contents.from_json(row.content) if row.content else Origin.model_validate_json(row.origin).given:
            held[draft.input] = Question(row.id, (row.capability, row.task), bool(row.content), _is_untested(row))
    return held


def _is_untested(row: Row[Any]) -> bool:
    return row.status in ("running", "incomplete") or (row.status == "flagged" and row.reason == "unchecked")


def move(connection: Connection, tasks: Mapping[str, tuple[str, str]]) -> None:
    """Puts candidates, by id, in other tasks."""
    for id, (capability, task) in tasks.items():
        row = row_of(connection, id)
        index = None if row.instance_idx is None else instance_ids.allocate(connection, capability, task)[1]
        revision_store.change(connection, row, capability=capability, task=task, instance_idx=index)


def hand_to_drafter(
    connection: Connection,
    ids: Sequence[str],
    run: str,
    drafter: str,
    prompts: dict[str, str],
    notes_in: Callable[[Draft], str],
) -> dict[str, tuple[str, str]]:
    """Marks the untested ones as a person's words that this run completes, and returns their tasks by id."""
    due = {}
    for row in (row_of(connection, id) for id in ids):
        if _is_untested(row):
            origin = Origin.model_validate_json(row.origin)
            given = origin.given or revision_store.one(connection, row.id, 1).content
            drafting = {} if row.revision else {"drafter": drafter, "prompts": prompts}
            origin = origin.model_copy(update={"given": given, "notes": notes_in(given), **drafting})
            revision_store.change(connection, row, run=run, origin=origin.model_dump_json(exclude_defaults=True))
            due[row.id] = row.capability, row.task
    return due


def taken_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(select(candidates.c.instance_id).where(candidates.c.instance_id.is_not(None))))


def approved_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(select(candidates.c.id).where(candidates.c.status == "approved")))


def held_in(connection: Connection, tasks: Collection[tuple[str, str]]) -> Iterator[Held]:
    """Every revision of every candidate of these tasks, and the rows that came in with parts missing."""
    columns = (*candidates.c["id", "instance_id", "capability", "task"], revisions.c.content)
    query = select(*columns).join(revisions, revisions.c.candidate == candidates.c.id)
    query = query.where(candidates.c.capability == bindparam("capability"), candidates.c.task == bindparam("task"))
    for capability, task in tasks:
        for row in connection.execute(
            query.execution_options(yield_per=BATCH), {"capability": capability, "task": task}
        ):
            yield Held(row.id, row.instance_id, capability, task, contents.from_json(row.content))
    partial = select(candidates).where(candidates.c.origin.contains('"given":')).execution_options(yield_per=BATCH)
    wanted = set(tasks)
    for each in map(candidate_store.from_row, connection.execute(partial)):
        if each.origin.given and (each.capability, each.task) in wanted:
            place = each.id, each.instance_id, each.capability, each.task
            yield Held(*place, each.origin.given, each.instance_idx, is_unfinished=not each.revision)


def record_licenses(connection: Connection, licenses: Mapping[str, str]) -> int:
    """Sets the licence of imported candidates, by id, and returns how many had another or none."""
    changed = []
    for row in connection.execute(select(candidates.c.id, candidates.c.origin)) if licenses else ():
        if row.id in licenses:
            origin = Origin.model_validate_json(row.origin)
            if origin.kind == "imported" and origin.license != licenses[row.id]:
                changed.append({"candidate": row.id, "origin": _with_license(origin, licenses[row.id])})
    if changed:
        connection.execute(update(candidates).where(candidates.c.id == bindparam("candidate")), changed)
    return len(changed)


def record_credit(connection: Connection, ids: Collection[str], file_name: str, credit: str) -> None:
    """Among these candidates, `credit` becomes the source of those that have only the file's name for one."""
    changed = []
    for row in connection.execute(select(candidates.c.id, candidates.c.origin)) if ids else ():
        if row.id in ids and (origin := Origin.model_validate_json(row.origin)).source == file_name:
            credited = origin.model_copy(update={"source": credit})
            changed.append({"candidate": row.id, "origin": credited.model_dump_json(exclude_defaults=True)})
    if changed:
        connection.execute(update(candidates).where(candidates.c.id == bindparam("candidate")), changed)


def held_instance(connection: Connection, id: str) -> Instance:
    """A candidate that has an instance id, in its approved revision or else its latest."""
    row = row_of(connection, id)
    content = revision_store.one(connection, id, row.approved_revision or row.revision).content
    return instance_of(row, content)


def follow(
    connection: Connection, id: str, content: Content, license: str | None, entry: str, *, private: bool
) -> None:
    """Makes a release's text and history the candidate's approved ones. What a person here turned down stays so."""
    row = row_of(connection, id)
    if row.ruling in ("rejected", "retired") and row.last_decision:
        return
    number = row.approved_revision or row.revision
    if revision_store.one(connection, id, number).content != content:
        seen = candidate_store.from_row(row)
        number = revision_store.append(connection, seen, content, UNCHECKED, author="import", note="").revision
    row = row_of(connection, id)
    origin = _with_license(Origin.model_validate_json(row.origin), license)
    pending = number != row.revision and row.reopened
    standing = {"ruling": "approved", "reopened": pending, "approved_revision": number, "private": private}
    revision_store.change(connection, row, origin=origin, **standing)
    connection.execute(delete(carried_entries).where(carried_entries.c.candidate == id))
    connection.execute(insert(carried_entries).values(candidate=id, revision=number, entry=entry))


def retire(connection: Connection, id: str) -> None:
    revision_store.change(connection, row_of(connection, id), ruling="retired", reopened=False)


def renumber(connection: Connection, id: str) -> str:
    """Gives a candidate the next instance id of its task."""
    row = row_of(connection, id)
    instance_id, index = instance_ids.allocate(connection, row.capability, row.task)
    revision_store.change(connection, row, instance_id=instance_id, instance_idx=index)
    return instance_id


def _with_license(origin: Origin, license: str | None) -> str:
    return origin.model_copy(update={"license": license}).model_dump_json(exclude_defaults=True)
