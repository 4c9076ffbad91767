"""Calls, tokens and cost, summed from the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from sqlalchemy import Connection, Select, func, select

from rubricsmith.domain.messages import Usage
from rubricsmith.store.ledger import NANO, calls

Dimension = Literal["run", "candidate", "model", "purpose"]


@dataclass(frozen=True, slots=True)
class Spending:
    calls: int
    """Calls that gave a reply."""
    lost_calls: int
    """Calls in flight, or that were or may have been charged without giving a reply."""
    unpriced_calls: int
    known_cost_usd: float
    """Of the calls that have a price; one whose outcome is unknown counts at its worst case."""
    usage: Usage

    @property
    def cost_usd(self) -> float | None:
        """None if any call has no price."""
        return None if self.unpriced_calls else self.known_cost_usd


def total(connection: Connection, **only: str) -> Spending:
    """`only` narrows it by `run`, `candidate`, `model` (a label) or `purpose`."""
    return _spending(connection.execute(_sums(only)).one())


def grouped(connection: Connection, *by: Dimension, **only: str) -> dict[tuple[str | None, ...], Spending]:
    """One total for each combination of the values of `by`."""
    columns = [calls.c[name] for name in by]
    rows = connection.execute(_sums(only).add_columns(*columns).group_by(*columns))
    return {tuple(row[len(row) - len(by) :]): _spending(row[: len(row) - len(by)]) for row in rows}


def _sums(only: dict[str, str]) -> Select[*tuple[Any, ...]]:
    counts = [func.count(), func.count(calls.c.reply), func.count(calls.c.cost)]
    sums = [func.sum(calls.c[name]) for name in ("cost", *(field.name for field in fields(Usage)))]
    return select(*counts, *sums).where(*(calls.c[name] == value for name, value in only.items()))


def _spending(row: Sequence[Any]) -> Spending:
    count, answered, priced, cost, *tokens = (int(value or 0) for value in row)
    return Spending(answered, count - answered, count - priced, cost / NANO, Usage(*tokens))
