"""Limits per minute that hold across processes."""

import time
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, delete, func, insert, select, update
from sqlmodel import Field, SQLModel

from rubricsmith.store.tables import table_of

_BURST_SECONDS = 1.0
# A second more than a minute, so that neither a burst nor a call's way to the server takes a minute past its limit.
_WINDOW_SECONDS = 60 + _BURST_SECONDS


class PaceRow(SQLModel, table=True):
    """The time from which a model's next request may go."""

    __tablename__ = "paces"

    name: str = Field(primary_key=True)
    free_at: float


class RecentTokensRow(SQLModel, table=True):
    """The tokens of one call of the last minute."""

    __tablename__ = "recent_tokens"

    call: str = Field(primary_key=True)
    model: str
    tokens: int
    sent_at: float


paces = table_of(PaceRow)
recent = table_of(RecentTokensRow)


@dataclass(frozen=True, slots=True)
class Claim:
    call: str
    model: str
    tokens: int


def take(connection: Connection, claim: Claim, requests_per_minute: int | None, tokens_per_minute: int | None) -> float:
    """Counts the call and returns 0, or counts nothing and returns the least time to wait."""
    now = time.time()
    if requests_per_minute:
        free_at = connection.scalar(select(paces.c.free_at).where(paces.c.name == claim.model))
        if free_at is not None and free_at > now:
            return float(free_at - now)
    if tokens_per_minute:
        connection.execute(delete(recent).where(recent.c.sent_at <= now - _WINDOW_SECONDS))
        window = select(func.sum(recent.c.tokens), func.min(recent.c.sent_at)).where(recent.c.model == claim.model)
        used, oldest = connection.execute(window).one()
        # A call that might not fit in any minute gets one to itself.
        if used and used + claim.tokens > tokens_per_minute:
            return max(float(oldest + _WINDOW_SECONDS - now), 0.001)
        connection.execute(insert(recent), asdict(claim) | {"sent_at": now})
    if requests_per_minute:
        following = max(free_at or 0, now - _BURST_SECONDS) + _WINDOW_SECONDS / requests_per_minute
        if free_at is None:
            connection.execute(insert(paces), {"name": claim.model, "free_at": following})
        else:
            connection.execute(update(paces).where(paces.c.name == claim.model).values(free_at=following))
    return 0


def correct(connection: Connection, call: str, tokens: int) -> None:
    connection.execute(update(recent).where(recent.c.call == call).values(tokens=tokens))
