"""Adding and reading candidates."""

import random
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, bindparam, func, insert, select

from rubricsmith.domain.candidates import Assessment, Candidate, Origin, Status
from rubricsmith.domain.instances import Content, Draft, Instance
from rubricsmith.domain.votes import Ruling, awaits_a_person, status_of
from rubricsmith.errors import UserError
from rubricsmith.store import contents
from rubricsmith.store.tables import candidates, revisions

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_SHIFTS = range(25, -1, -5)
_TITLE_LENGTH = 160
_BY_ID = select(candidates).where(candidates.c.id == bindparam("id"))
_BY_INSTANCE_ID = select(candidates).where(candidates.c.instance_id == bindparam("id"))
_OPEN = (
    candidates.c.status.in_(("incomplete", "ready", "flagged", "filtered")),
    candidates.c.settings_key.is_not(None),
)


@dataclass(frozen=True)
class NewCandidate:
    """Without content it is `running`. With `ruling="approved"` it needs an instance id and index."""

    capability: str
    task: str
    language: str
    origin: Origin
    run: str | None = None
    content: Content | None = None
    assessment: Assessment | None = None
    ruling: Ruling | None = None
    instance_id: str | None = None
    instance_idx: int | None = None
    private: bool = False


@dataclass(frozen=True)
class Filter:
    """An empty field matches everything."""

    statuses: Collection[str] = ()
    capability: str | None = None
    task: str | None = None
    language: str | None = None
    run: str | None = None
    reason: str | None = None

    def clauses(self) -> list[ColumnElement[bool]]:
        named = ("capability", "task", "language", "run", "reason")
        equal = [candidates.c[name] == value for name in named if (value := getattr(self, name))]
        return [*equal, *([candidates.c.status.in_(self.statuses)] if self.statuses else [])]


def add(connection: Connection, new: Sequence[NewCandidate]) -> list[str]:
    """Returns their ids. A caller that gives instance ids also calls `instance_ids.reserve`."""
    if not new:
        return []
    last = connection.execute(
        select(candidates.c.seq, candidates.c.id).order_by(candidates.c.seq.desc()).limit(1)
    ).first()
    seq, id = last or (0, _first_id(new[0]))
    rows = [_candidate_row(seq + step, _id_after(id, step), candidate) for step, candidate in enumerate(new, 1)]
    imported = [
        {
            "candidate": row["id"],
            "number": 1,
            "author": "import",
            "created_at": time.time(),
            "note": '""',
            "assessment": candidate.assessment.model_dump_json(),
            "content": candidate.content.model_dump_json(),
        }
        for row, candidate in zip(rows, new, strict=True)
        if candidate.content and candidate.assessment
    ]
    for table, values in ((candidates, rows), (revisions, imported)):
        if values:
            connection.execute(insert(table), values)
    return [row["id"] for row in rows]


def row_of(connection: Connection, id: str) -> Row[Any]:
    """`id` is a candidate's or an instance's."""
    for query in (_BY_ID, _BY_INSTANCE_ID):
        if row := connection.execute(query, {"id": id}).first():
            return row
    raise UserError(f"There is no candidate or instance {id!r}.", hint="See `rubricsmith list`.")


def get(connection: Connection, id: str) -> Candidate:
    return from_row(row_of(connection, id))


def matching(connection: Connection, where: Filter) -> list[Candidate]:
    return [from_row(row) for row in connection.execute(select(candidates).where(*where.clauses()).order_by("seq"))]


def count(connection: Connection, where: Filter, *columns: str) -> dict[tuple[Any, ...], int]:
    """How many candidates match, for each combination of values in `columns`."""
    grouped = [candidates.c[name] for name in columns]
    rows = connection.execute(select(*grouped, func.count()).where(*where.clauses()).group_by(*grouped))
    return {tuple(row[:-1]): row[-1] for row in rows}


def count_by_status(connection: Connection, where: Filter) -> dict[Status, int]:
    return {status: number for (status,), number in count(connection, where, "status").items()}


def instance_of(row: Row[Any], content: Content) -> Instance:
    place = {name: getattr(row, name) for name in ("capability", "task", "instance_idx", "language")}
    return Instance(id=row.instance_id, **place, **vars(content))


def approved(connection: Connection, where: Filter) -> Iterator[tuple[Candidate, Instance]]:
    """The benchmark as it stands, streamed in the order in which its instances were added."""
    held = and_(revisions.c.candidate == candidates.c.id, revisions.c.number == candidates.c.approved_revision)
    query = select(candidates, revisions.c.content).join(revisions, held).where(candidates.c.status == "approved")
    for row in connection.execute(query.where(*where.clauses()).order_by("seq").execution_options(yield_per=500)):
        yield from_row(row), instance_of(row, contents.from_json(row.content))


def settings_in_use(connection: Connection) -> list[tuple[str, str, str]]:
    """Each capability, task and settings key under which the gates decided on a candidate that is still open."""
    columns = candidates.c.capability, candidates.c.task, candidates.c.settings_key
    return [
        (capability, task, key)
        for capability, task, key in connection.execute(select(*columns).where(*_OPEN).distinct())
    ]


def decided_under(connection: Connection, capability: str, task: str, key: str) -> list[Candidate]:
    where = Filter(capability=capability, task=task).clauses()
    query = select(candidates).where(*where, *_OPEN, candidates.c.settings_key == key).order_by("seq")
    return [from_row(row) for row in connection.execute(query)]


def ids(connection: Connection, where: Filter, *first_by: str) -> list[str]:
    """Oldest first, within any columns of `first_by`."""
    return list(connection.scalars(select(candidates.c.id).where(*where.clauses()).order_by(*first_by, "seq")))


def latest(connection: Connection, where: Filter, limit: int) -> list[Candidate]:
    """The newest public candidates that match."""
    query = select(candidates).where(*where.clauses(), ~candidates.c.private).order_by(candidates.c.seq.desc())
    return [from_row(row) for row in connection.execute(query.limit(limit))]


def private_among(connection: Connection, ids: Collection[str]) -> set[str]:
    return set(connection.scalars(select(candidates.c.id).where(candidates.c.id.in_(ids), candidates.c.private)))


def private_revisions(connection: Connection, capability: str, task: str) -> list[Content]:
    query = select(revisions.c.content).join(candidates, candidates.c.id == revisions.c.candidate)
    query = query.where(*Filter(capability=capability, task=task).clauses(), candidates.c.private)
    return [contents.from_json(content) for content in connection.scalars(query)]


def from_row(row: Row[Any]) -> Candidate:
    values = row._asdict() | {"origin": Origin.model_validate_json(row.origin), "disputed": row.ruling == "disputed"}
    return Candidate(**{name: values[name] for name in Candidate.model_fields})


def title_of(content: Draft) -> str:
    return " ".join(content.asked[: 4 * _TITLE_LENGTH].replace("\0", " ").split())[:_TITLE_LENGTH]


def _candidate_row(seq: int, id: str, new: NewCandidate) -> dict[str, Any]:
    gate_status = new.assessment.status if new.assessment else "running"
    return {
        "seq": seq,
        "id": id,
        "capability": new.capability,
        "task": new.task,
        "language": new.language,
        "title": title_of(text) if (text := new.content or new.origin.given) else "",
        "gate_status": gate_status,
        "ruling": new.ruling,
        "reopened": False,
        "status": status_of(gate_status, new.ruling),
        "queued": awaits_a_person(gate_status, new.ruling, reopened=False),
        "reason": new.assessment.reason if new.assessment else None,
        "priority": 0.0,
        "revision": 1 if new.content else 0,
        "approved_revision": 1 if new.ruling in ("approved", "retired") else None,
        "last_decision": 0,
        "instance_id": new.instance_id,
        "instance_idx": new.instance_idx,
        "private": new.private,
        "run": new.run,
        "settings_key": None,
        "origin": new.origin.model_dump_json(exclude_defaults=True),
    }


def _first_id(new: NewCandidate) -> str:
    """An id must not name another candidate in a clone, which starts by importing; a run's ids are repeatable."""
    dice = random.Random(f"{new.capability}/{new.task}" if new.run else None)
    return "c" + "".join(dice.choices(_ALPHABET, k=6))


def _id_after(id: str, steps: int) -> str:
    """An odd stride visits every 30-bit number: ids never collide, and a typo is unlikely to name another candidate."""
    number = sum(_ALPHABET.index(letter) << shift for letter, shift in zip(id[1:], _SHIFTS, strict=True))
    return "c" + "".join(_ALPHABET[(number + steps * 0x278DDE6D) >> shift & 31] for shift in _SHIFTS)
