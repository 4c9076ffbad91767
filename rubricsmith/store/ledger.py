"""Every model call: the cache of replies, the record of costs, and the reservations that hold a budget."""

import json
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from sqlalchemy import BigInteger, Connection, bindparam, delete, func, insert, or_, select, update
from sqlmodel import Field, SQLModel

from rubricsmith.domain.messages import Reply, ToolCall, Usage
from rubricsmith.store import leases
from rubricsmith.store.tables import table_of

NANO = 10**9
"""Money is kept in whole billionths of a dollar, so that running totals never drift."""
WORKSPACE = "workspace"
_LEASE = "spending:"


class CallRow(SQLModel, table=True):
    __tablename__ = "calls"

    id: str = Field(primary_key=True)
    key: str = Field(index=True)
    model: str
    run: str | None = Field(index=True)
    candidate: str | None = Field(index=True)
    purpose: str
    created_at: float
    max_tokens: int
    # Who waits for the outcome; null once it is settled. Until then `cost` is the worst case.
    holder: str | None = Field(index=True)
    batch: str | None
    # Null when the price is unknown.
    cost: int | None = Field(sa_type=BigInteger)
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    cache_write_tokens: int
    reasoning_tokens: int
    cut_off: bool
    reply: str | None
    # The model's `sources`, with spaces between. Null in a row from before they were recorded, until `attribute`.
    sources: str | None = Field(index=True)


class AccountRow(SQLModel, table=True):
    """The running total of the workspace's or one run's calls, reservations included."""

    __tablename__ = "accounts"

    name: str = Field(primary_key=True)
    committed: int = Field(sa_type=BigInteger)


calls = table_of(CallRow)
accounts = table_of(AccountRow)

# Built once, because building a statement costs more than running it.
_FIND = (
    select(calls.c.id, calls.c.reply, calls.c.batch, calls.c.sources)
    .where(calls.c.key == bindparam("key"))
    .where(or_(calls.c.reply.is_not(None), calls.c.batch.is_not(None) & calls.c.holder.is_not(None)))
    .where(or_(~calls.c.cut_off, calls.c.max_tokens == bindparam("limit")))
    .order_by(calls.c.reply.is_(None), calls.c.cut_off, calls.c.created_at)
)
_INSERT = insert(calls)
_IS_OPEN = (calls.c.id == bindparam("call")) & calls.c.holder.is_not(None)
_CLOSE = update(calls).where(_IS_OPEN)
_DELETE = delete(calls).where(_IS_OPEN)
_IS_CHARGED = or_(accounts.c.name == WORKSPACE, accounts.c.name == bindparam("account"))
_TOTALS = select(accounts.c.name, accounts.c.committed).where(_IS_CHARGED)
_CHARGE = update(accounts).where(_IS_CHARGED).values(committed=accounts.c.committed + bindparam("amount"))


@dataclass(frozen=True, slots=True)
class Entry:
    """A call that is about to be sent."""

    id: str
    key: str
    model: str
    run: str | None
    candidate: str | None
    purpose: str
    max_tokens: int
    sources: str
    reserved: int | None = None
    """The worst case, once it is on record. A call that is free or has no price is recorded only when it ends."""


@dataclass(frozen=True, slots=True)
class Submitted:
    """A call that waits in a provider's batch."""

    call: str
    batch: str


def account_of(run: str | None) -> str:
    return f"run:{run}" if run else WORKSPACE


def find(connection: Connection, key: str, max_tokens: int, sources: frozenset[str]) -> Reply | Submitted | None:
    rows = connection.execute(_FIND, {"key": key, "limit": max_tokens}).all()
    row = next((row for row in rows if not sources.isdisjoint((row.sources or "").split())), None)
    if row is None:
        return None
    if row.reply is None:
        return Submitted(row.id, row.batch)
    fields = json.loads(row.reply)
    tool_calls = tuple(ToolCall(**call) for call in fields.get("tool_calls", ()))
    return Reply(**fields | {"usage": Usage(**fields["usage"]), "tool_calls": tool_calls})


def unattributed(connection: Connection) -> set[str]:
    """The models that have calls from before sources were recorded."""
    return set(connection.scalars(select(calls.c.model).where(calls.c.sources.is_(None)).distinct()))


def attribute(connection: Connection, sources: Mapping[str, frozenset[str]]) -> None:
    """Gives each model's unattributed calls these sources. With none, their replies are never used again."""
    for model, its_sources in sources.items():
        theirs = calls.c.sources.is_(None) & (calls.c.model == model)
        connection.execute(update(calls).where(theirs).values(sources=" ".join(sorted(its_sources))))


def start_spending(connection: Connection, run: str | None, holder: str) -> None:
    """The lease tells others that `holder`'s reservations will settle, and so are worth waiting for."""
    leases.acquire(connection, _LEASE + holder, holder)
    existing = committed(connection, run)
    for name in {WORKSPACE, account_of(run)} - existing.keys():
        connection.execute(insert(accounts), {"name": name, "committed": 0})


def living_holders(connection: Connection) -> set[str]:
    return {name.removeprefix(_LEASE) for name in leases.held_by_others(connection, "") if name.startswith(_LEASE)}


def committed(connection: Connection, run: str | None) -> dict[str, int]:
    return {row.name: row.committed for row in connection.execute(_TOTALS, {"account": account_of(run)})}


def spent(connection: Connection, run: str | None) -> dict[str, int]:
    """The totals less the reservations that a living process will settle."""
    totals = {WORKSPACE: 0, account_of(run): 0} | committed(connection, run)
    living = living_holders(connection)
    open_calls = select(calls.c.holder, calls.c.run, func.sum(calls.c.cost)).where(calls.c.holder > "")
    for holder, its_run, amount in connection.execute(open_calls.group_by(calls.c.holder, calls.c.run)):
        if holder in living:
            for name in {WORKSPACE, account_of(its_run)} & totals.keys():
                totals[name] -= int(amount or 0)
    return totals


def reserve(connection: Connection, entry: Entry, holder: str, cost: int | None, caps: dict[str, int]) -> bool:
    """Records the call at `cost`, unless that would take an account past its cap."""
    if cost and caps:
        totals = committed(connection, entry.run)
        if any(totals[name] + cost > cap for name, cap in caps.items()):
            return False
    connection.execute(_INSERT, _identity(entry) | _outcome(None, Usage(), cost) | {"holder": holder})
    _charge(connection, entry.run, cost or 0)
    return True


def settle(connection: Connection, entry: Entry, reply: Reply | None, usage: Usage, cost: int | None) -> bool:
    """Records what a call gave and cost. False if another process, having taken its batch over, did so first."""
    outcome = _outcome(reply, usage, cost)
    if entry.reserved is None:
        connection.execute(_INSERT, _identity(entry) | outcome)
    elif connection.execute(_CLOSE, outcome | {"call": entry.id}).rowcount:
        _charge(connection, entry.run, (cost or 0) - entry.reserved)
    else:
        return False
    return True


def release(connection: Connection, entry: Entry) -> None:
    """Forgets a call that is known not to have been charged."""
    if entry.reserved is not None and connection.execute(_DELETE, {"call": entry.id}).rowcount:
        _charge(connection, entry.run, -entry.reserved)


def _charge(connection: Connection, run: str | None, amount: int) -> None:
    if amount:
        connection.execute(_CHARGE, {"account": account_of(run), "amount": amount})


def _identity(entry: Entry) -> dict[str, object]:
    names = ("id", "key", "model", "run", "candidate", "purpose", "max_tokens", "sources")
    return {name: getattr(entry, name) for name in names} | {"created_at": time.time(), "batch": None}


def _outcome(reply: Reply | None, usage: Usage, cost: int | None) -> dict[str, object]:
    stored = json.dumps(vars(reply) | {"usage": vars(reply.usage)}, default=asdict) if reply else None
    return vars(usage) | {"holder": None, "cost": cost, "cut_off": bool(reply and reply.cut_off), "reply": stored}
