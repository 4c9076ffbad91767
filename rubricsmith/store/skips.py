"""The candidates that each reviewer has put off."""

import time

from sqlalchemy import Connection, delete, insert, select
from sqlmodel import Field, SQLModel

from rubricsmith.store.tables import table_of


class SkipRow(SQLModel, table=True):
    __tablename__ = "skips"

    reviewer: str = Field(primary_key=True)
    candidate: str = Field(primary_key=True, foreign_key="candidates.id")
    created_at: float


skips = table_of(SkipRow)


def add(connection: Connection, reviewer: str, id: str) -> float | None:
    """Returns the time of the skip that this one replaces."""
    return put(connection, reviewer, id, time.time())


def put(connection: Connection, reviewer: str, id: str, when: float | None) -> float | None:
    """Sets the time of a skip, or removes it; returns the time that it had."""
    this = (skips.c.reviewer == reviewer.casefold(), skips.c.candidate == id)
    before: float | None = connection.scalar(select(skips.c.created_at).where(*this))
    connection.execute(delete(skips).where(*this))
    if when is not None:
        connection.execute(insert(skips).values(reviewer=reviewer.casefold(), candidate=id, created_at=when))
    return before
