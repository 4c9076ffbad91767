"""What each reviewer did on the review screen, kept so that they can take it back in order, even after a restart."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

from sqlalchemy import Connection, delete, func, insert, select, update
from sqlmodel import Field, SQLModel

from rubricsmith.domain.candidates import Candidate
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.records import Record
from rubricsmith.store.blind_scores import BlindScore
from rubricsmith.store.tables import table_of

Action = Literal["approval", "rejection", "retirement", "edit", "revision", "skip", "score", "dismissal"]

_KEPT = 200


class Mark(NamedTuple):
    """A point in a candidate's history."""

    id: str
    revision: int
    last_decision: int

    @classmethod
    def of(cls, candidate: Candidate) -> Self:
        return cls(candidate.id, candidate.revision, candidate.last_decision)


class Step(Record):
    action: Action
    before: tuple[Mark, ...]
    after: tuple[Mark, ...]
    """The step cannot be taken back once someone else has moved a candidate on from here."""
    session: str
    was_settled: bool = False
    """Whether the candidate was in the benchmark, with nothing waiting for review."""
    earlier_skip: float | None = None
    score: BlindScore | None = None
    finding: Finding | None = None


class StepRow(SQLModel, table=True):
    __tablename__ = "undo_steps"

    reviewer: str = Field(primary_key=True)
    number: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    data: str


undo_steps = table_of(StepRow)


def push(connection: Connection, reviewer: str, step: Step) -> None:
    theirs = undo_steps.c.reviewer == reviewer.casefold()
    number = (connection.scalar(select(func.max(undo_steps.c.number)).where(theirs)) or 0) + 1
    connection.execute(
        insert(undo_steps).values(reviewer=reviewer.casefold(), number=number, data=step.model_dump_json())
    )
    connection.execute(delete(undo_steps).where(theirs, undo_steps.c.number <= number - _KEPT))


def last(connection: Connection, reviewer: str) -> Step | None:
    return next((step for _, step in _latest(connection, reviewer, 1)), None)


def pop(connection: Connection, reviewer: str) -> Step | None:
    for number, step in _latest(connection, reviewer, 1):
        connection.execute(delete(undo_steps).filter_by(reviewer=reviewer.casefold(), number=number))
        return step
    return None


def follow(connection: Connection, reviewer: str, restored: Mapping[Mark, Mark]) -> None:
    """Taking a step back adds history, which earlier steps on the same candidates must not take for someone else's."""
    for number, step in _latest(connection, reviewer, _KEPT):
        if (after := tuple(restored.get(mark, mark) for mark in step.after)) != step.after:
            this = update(undo_steps).filter_by(reviewer=reviewer.casefold(), number=number)
            connection.execute(this.values(data=step.model_copy(update={"after": after}).model_dump_json()))


def _latest(connection: Connection, reviewer: str, limit: int) -> list[tuple[int, Step]]:
    query = select(undo_steps).filter_by(reviewer=reviewer.casefold()).order_by(undo_steps.c.number.desc())
    return [(row.number, Step.model_validate_json(row.data)) for row in connection.execute(query.limit(limit))]
