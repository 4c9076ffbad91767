"""Scores that people gave panel answers before they saw the judges'."""

from sqlalchemy import Connection, delete, insert, select
from sqlmodel import Field, SQLModel

from rubricsmith.domain.records import Record
from rubricsmith.store.tables import table_of


class BlindScore(Record):
    candidate: str
    revision: int
    reviewer: str
    model: str
    """The identity of the model that answered."""
    score: int
    judges: dict[str, float]
    """By identity, the score of each judge that had graded the same answer by the same rubric."""
    created_at: float


class BlindScoreRow(SQLModel, table=True):
    __tablename__ = "blind_scores"

    candidate: str = Field(primary_key=True, foreign_key="candidates.id")
    revision: int = Field(primary_key=True)
    reviewer: str = Field(primary_key=True)
    model: str = Field(primary_key=True)
    data: str


class RevealRow(SQLModel, table=True):
    """A candidate whose judges a reviewer has seen, so that no later score of theirs on it is blind."""

    __tablename__ = "reveals"

    reviewer: str = Field(primary_key=True)
    candidate: str = Field(primary_key=True, foreign_key="candidates.id")


blind_scores = table_of(BlindScoreRow)
reveals = table_of(RevealRow)


def reveal(connection: Connection, reviewer: str, candidate: str) -> None:
    if not is_revealed(connection, reviewer, candidate):
        connection.execute(insert(reveals).values(reviewer=reviewer.casefold(), candidate=candidate))


def is_revealed(connection: Connection, reviewer: str, candidate: str) -> bool:
    query = select(reveals).filter_by(reviewer=reviewer.casefold(), candidate=candidate)
    return connection.execute(query).first() is not None


def save(connection: Connection, score: BlindScore) -> None:
    remove(connection, score)
    connection.execute(insert(blind_scores).values(**_key(score), data=score.model_dump_json()))


def remove(connection: Connection, score: BlindScore) -> None:
    connection.execute(delete(blind_scores).filter_by(**_key(score)))


def listing(connection: Connection, candidate: str | None = None) -> list[BlindScore]:
    which = [blind_scores.c.candidate == candidate] if candidate else []
    query = select(blind_scores.c.data).where(*which).order_by(*blind_scores.primary_key)
    return [BlindScore.model_validate_json(data) for data in connection.scalars(query)]


def _key(score: BlindScore) -> dict[str, object]:
    return score.model_dump(include={"candidate", "revision", "model"}) | {"reviewer": score.reviewer.casefold()}
