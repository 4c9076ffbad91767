"""Batches at a provider whose results are not in the ledger yet."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, insert, select, update
from sqlmodel import Field, SQLModel

from rubricsmith.store.ledger import Entry, calls, living_holders
from rubricsmith.store.tables import table_of


class BatchRow(SQLModel, table=True):
    __tablename__ = "batches"

    id: str = Field(primary_key=True)
    model: str
    run: str | None
    size: int
    created_at: float
    # The provider's id; null until the provider has confirmed the batch.
    receipt: str | None
    # For each call, how its reply is to be read, as JSON.
    reading: str


batches = table_of(BatchRow)


@dataclass(frozen=True, slots=True)
class Batch:
    id: str
    model: str
    run: str | None
    size: int
    created_at: float
    receipt: str | None
    reading: str


def begin(connection: Connection, batch_id: str, entries: list[Entry], reading: str) -> Batch:
    """Recorded before it is submitted, so that a crash in between cannot lose a batch that was paid for."""
    row = {"id": batch_id, "model": entries[0].model, "run": entries[0].run, "size": len(entries), "reading": reading}
    connection.execute(insert(batches), row | {"created_at": time.time(), "receipt": None})
    joining = update(calls).where(calls.c.id == bindparam("call")).values(batch=batch_id)
    connection.execute(joining, [{"call": entry.id} for entry in entries])
    return unfinished(connection, id=batch_id)[0]


def confirm(connection: Connection, batch_id: str, receipt: str) -> None:
    connection.execute(update(batches).where(batches.c.id == batch_id).values(receipt=receipt))


def unfinished(connection: Connection, **only: str | None) -> list[Batch]:
    """`only` narrows them by `id` or `run`."""
    return [Batch(*row) for row in connection.execute(select(batches).filter_by(**only))]


def sources_of(connection: Connection, batch_id: str) -> list[str]:
    unsettled = (calls.c.batch == batch_id) & (calls.c.holder > "")
    return (connection.scalar(select(calls.c.sources).where(unsettled).limit(1)) or "").split()


def adopt(connection: Connection, batch_id: str, holder: str) -> list[Entry] | None:
    """The batch's unsettled calls, which `holder` now answers for; None while another living process does."""
    unsettled = (calls.c.batch == batch_id) & (calls.c.holder > "")
    present = connection.scalar(select(calls.c.holder).where(unsettled).limit(1))
    if present != holder and present in living_holders(connection):
        return None
    connection.execute(update(calls).where(unsettled).values(holder=holder))
    return [
        Entry(
            row.id, row.key, row.model, row.run, row.candidate, row.purpose, row.max_tokens, row.sources, row.cost or 0
        )
        for row in connection.execute(select(calls).where(unsettled))
    ]


def finish(connection: Connection, batch_id: str) -> None:
    connection.execute(delete(batches).where(batches.c.id == batch_id))
