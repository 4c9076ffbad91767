"""Per-minute limits that hold across processes: for each, the time from which the next call may go."""

import time

from sqlalchemy import Connection, insert, select, update
from sqlmodel import Field, SQLModel

from rubricsmith.store.tables import table_of

_BURST_SECONDS = 1.0


class PaceRow(SQLModel, table=True):
    __tablename__ = "paces"

    name: str = Field(primary_key=True)
    free_at: float


paces = table_of(PaceRow)


def take(connection: Connection, shares: dict[str, float]) -> float:
    """Takes a share of a minute from each named limit and returns 0, or takes nothing and returns the wait."""
    now = time.time()
    free_at = {row.name: row.free_at for row in connection.execute(select(paces).where(paces.c.name.in_(shares)))}
    if (wait := max(free_at.values(), default=now) - now) > 0:
        return float(wait)
    for name, share in shares.items():
        following = max(free_at.get(name, 0), now - _BURST_SECONDS) + _seconds(share)
        if name in free_at:
            connection.execute(update(paces).where(paces.c.name == name).values(free_at=following))
        else:
            connection.execute(insert(paces), {"name": name, "free_at": following})
    return 0


def correct(connection: Connection, name: str, share: float) -> None:
    """Adds to what was taken, or gives some back."""
    connection.execute(update(paces).where(paces.c.name == name).values(free_at=paces.c.free_at + _seconds(share)))


def _seconds(share: float) -> float:
    # Stretched by the burst, so that a minute which starts with one still keeps to the limit.
    return share * (60 + _BURST_SECONDS)
