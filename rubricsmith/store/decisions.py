"""Reviewers' decisions. Releases cite them, so an undo adds a row instead of deleting one."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from sqlalchemy import Connection, Row, func, insert, or_, select

from rubricsmith.domain.candidates import Candidate, Decision
from rubricsmith.domain.votes import Quorum, live, tally, votes
from rubricsmith.errors import UserError
from rubricsmith.store import instance_ids
from rubricsmith.store.candidates import get, row_of
from rubricsmith.store.revisions import change, unmoved
from rubricsmith.store.tables import candidates, decisions

_STANDING = ("ruling", "reopened", "approved_revision")


def history(connection: Connection, id: str) -> list[Decision]:
    rows = connection.execute(select(decisions).where(decisions.c.candidate == id).order_by("id"))
    return [from_row(row) for row in rows]


def vote(
    connection: Connection,
    seen: Candidate,
    action: Literal["approve", "reject"],
    quorum: Quorum,
    *,
    reviewer: str,
    reason: str = "",
    overrode: Sequence[str] = (),
    together: int = 1,
) -> Candidate:
    row = unmoved(connection, seen)
    last_decision = _record(connection, row, action, reviewer, reason=reason, overrode=overrode, together=together)
    ruling = tally(votes(history(connection, row.id), row.revision), quorum)
    standing: dict[str, Any]
    if ruling == "approved" or (row.approved_revision == row.revision and row.ruling == "approved"):
        standing = _as_approved(connection, row)
    elif row.ruling == "approved":
        # The approved revision stays in the benchmark while the new one gathers its approvals.
        standing = {}
    else:
        standing = {"ruling": ruling, "reopened": ruling is None}
    change(connection, row, last_decision=last_decision, **standing)
    return get(connection, row.id)


def admit(connection: Connection, id: str) -> None:
    """On the approvals that it has already."""
    row = row_of(connection, id)
    change(connection, row, **_as_approved(connection, row))


def _as_approved(connection: Connection, row: Row[Any]) -> dict[str, Any]:
    standing = {"ruling": "approved", "reopened": False, "approved_revision": row.revision}
    if row.instance_id is None:
        standing["instance_id"], standing["instance_idx"] = instance_ids.allocate(connection, row.capability, row.task)
    return standing


def of_those_waiting(connection: Connection) -> dict[tuple[Any, ...], list[Decision]]:
    """The decisions on texts that wait to be admitted, by id, revision, capability, task and language."""
    place = [candidates.c[name].label(f"its_{name}") for name in ("id", "revision", "capability", "task", "language")]
    is_new = or_(candidates.c.status != "approved", candidates.c.approved_revision != candidates.c.revision)
    query = select(*place, decisions).join(candidates, candidates.c.id == decisions.c.candidate)
    found = defaultdict(list)
    for row in connection.execute(query.where(candidates.c.queued, is_new).order_by(decisions.c.id)):
        found[tuple(row[: len(place)])].append(from_row(row))
    return found


def timeline(connection: Connection) -> Iterable[Row[*tuple[Any, ...]]]:
    """Of every decision, oldest first: its candidate's run, reviewer, action, how many it covered, and its time."""
    columns = [decisions.c[name] for name in ("reviewer", "action", "together", "created_at")]
    query = select(candidates.c.run, *columns).join(candidates, candidates.c.id == decisions.c.candidate)
    return connection.execute(query.order_by(decisions.c.id))


def retire(connection: Connection, seen: Candidate, *, reviewer: str, reason: str, together: int = 1) -> Candidate:
    row = unmoved(connection, seen)
    last_decision = _record(connection, row, "retire", reviewer, reason=reason, together=together)
    change(connection, row, last_decision=last_decision, ruling="retired", reopened=False)
    return get(connection, row.id)


def undo(connection: Connection, seen: Candidate, *, reviewer: str) -> Candidate:
    """Takes back the candidate's last decision. An instance id, once given, stays."""
    row = unmoved(connection, seen)
    standing = live(history(connection, row.id))
    if not standing or standing[-1].revision != row.revision:
        hint = f"See `rubricsmith show {row.id}`."
        if row.status == "approved" and row.revision != row.approved_revision:
            hint = "An edit waits for review; `rubricsmith reject` turns it down and keeps the approved text."
        raise UserError(f"{row.id} has no decision to undo.", hint=hint)
    last = standing[-1]
    if last.reviewer.casefold() != reviewer.casefold():
        raise UserError(f"The last decision on {row.id} is {last.reviewer}'s.", hint="Decide it anew instead.")
    before = json.loads(connection.execute(select(decisions.c.before).where(decisions.c.id == last.id)).scalar_one())
    change(connection, row, last_decision=_record(connection, row, "undo", reviewer, undoes=last.id), **before)
    return get(connection, row.id)


def reasons_given(connection: Connection, limit: int | None = None) -> list[str]:
    """The reason of each rejection and retirement that has not been undone, latest first."""
    undone = select(decisions.c.undoes).where(decisions.c.undoes.is_not(None))
    query = select(decisions.c.reason).where(decisions.c.action.in_(("reject", "retire")), ~decisions.c.id.in_(undone))
    return [json.loads(reason) for reason in connection.scalars(query.order_by(decisions.c.id.desc()).limit(limit))]


def from_row(row: Row[*tuple[Any, ...]]) -> Decision:
    values = row._asdict() | {"reason": json.loads(row.reason), "overrode": json.loads(row.overrode)}
    return Decision(**{name: values[name] for name in Decision.model_fields})


def _record(
    connection: Connection,
    row: Row[Any],
    action: str,
    reviewer: str,
    *,
    reason: str = "",
    overrode: Sequence[str] = (),
    undoes: int | None = None,
    together: int = 1,
) -> int:
    id: int = (connection.scalar(select(func.max(decisions.c.id))) or 0) + 1
    connection.execute(
        insert(decisions).values(
            id=id,
            candidate=row.id,
            revision=row.revision,
            reviewer=reviewer,
            action=action,
            reason=json.dumps(reason),
            overrode=json.dumps(list(overrode)),
            undoes=undoes,
            together=together,
            before=json.dumps({name: getattr(row, name) for name in _STANDING}),
            created_at=time.time(),
        )
    )
    return id
