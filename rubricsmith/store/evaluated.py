"""What evaluations keep beside the scores: the texts that were graded, people's scores, and later tries."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, Table, bindparam, delete, insert, select
from sqlmodel import Field, SQLModel

from rubricsmith.store.scores import StoredScore, scores
from rubricsmith.store.tables import table_of

_KEYS_AT_ONCE = 500


class TextRow(SQLModel, table=True):
    """An answer or an instance's content, under the hash by which scores name it."""

    __tablename__ = "graded_texts"

    hash: str = Field(primary_key=True)
    data: str


class HumanScoreRow(SQLModel, table=True):
    __tablename__ = "human_scores"

    content_hash: str = Field(primary_key=True)
    answer_hash: str = Field(primary_key=True)
    model: str = Field(primary_key=True)
    person: str = Field(primary_key=True)
    score: float


class RefinementRow(SQLModel, table=True):
    __tablename__ = "refinements"

    release: str = Field(primary_key=True)
    protocol: str = Field(primary_key=True)
    instance_id: str = Field(primary_key=True)
    model: str = Field(primary_key=True)
    model_setup: str = Field(primary_key=True)
    feedback: str = Field(primary_key=True)
    turn: int = Field(primary_key=True)
    first_answer_hash: str
    answer_hash: str
    score: float | None
    remarks: str


texts, human_scores, refinements = table_of(TextRow), table_of(HumanScoreRow), table_of(RefinementRow)

Feedback = Literal["none", "checklist"]


@dataclass(frozen=True, slots=True)
class HumanScore:
    """It stays with the answer, so it counts again in any release or evaluation that has that answer."""

    content_hash: str
    answer_hash: str
    model: str
    """The model's identity."""
    person: str
    score: float

    @property
    def answer(self) -> tuple[str, str, str]:
        return self.content_hash, self.answer_hash, self.model


@dataclass(frozen=True, slots=True)
class Refinement:
    """One try at an instance. Turn 0 is the first answer."""

    release: str
    protocol: str
    instance_id: str
    model: str
    model_setup: str
    feedback: Feedback
    turn: int
    first_answer_hash: str
    answer_hash: str
    score: float | None
    remarks: str
    """The judge's feedback, as JSON."""


def keep_texts(connection: Connection, by_hash: Mapping[str, Any]) -> None:
    known = {row.hash for row in _rows(connection, [texts.c.hash], by_hash)}
    if rows := [{"hash": hash, "data": json.dumps(data)} for hash, data in by_hash.items() if hash not in known]:
        connection.execute(insert(texts), rows)


def read_texts(connection: Connection, hashes: Collection[str]) -> dict[str, Any]:
    return {row.hash: json.loads(row.data) for row in _rows(connection, list(texts.c), hashes)}


def _rows(connection: Connection, columns: list[Any], hashes: Collection[str]) -> Iterable[Any]:
    wanted = list(hashes)
    for start in range(0, len(wanted), _KEYS_AT_ONCE):
        yield from connection.execute(select(*columns).where(texts.c.hash.in_(wanted[start : start + _KEYS_AT_ONCE])))


def save_human_scores(connection: Connection, given: Sequence[HumanScore]) -> None:
    # A model that gave one answer twice may have had it scored twice.
    once = {(score.answer, score.person): score for score in given}
    _replace(connection, human_scores, [column.name for column in human_scores.primary_key], list(once.values()))


def list_human_scores(connection: Connection) -> list[HumanScore]:
    return [HumanScore(*row) for row in connection.execute(select(human_scores).order_by(*human_scores.primary_key))]


def save_refinements(connection: Connection, tries: Sequence[Refinement]) -> None:
    """In place of all earlier tries of that model at that instance with that kind of feedback."""
    _replace(connection, refinements, [column.name for column in refinements.primary_key][:-1], tries)


def list_refinements(connection: Connection, release: str, protocol: str) -> list[Refinement]:
    query = select(refinements).filter_by(release=release, protocol=protocol).order_by(*refinements.primary_key)
    return [Refinement(*row) for row in connection.execute(query)]


def remove(connection: Connection, stored: Sequence[StoredScore]) -> None:
    """The evaluations that these scores belong to. An answer's text stays if a person or another evaluation has it."""
    answers = {score.answer_hash for score in stored}
    for release, model, identity, setup in {(s.release, s.name, s.model_identity, s.model_setup) for s in stored}:
        same = {"release": release, "model": model, "model_setup": setup}
        answers.update(connection.scalars(select(refinements.c.answer_hash).filter_by(**same)))
        connection.execute(delete(refinements).filter_by(**same))
        connection.execute(delete(scores).filter_by(**same, model_identity=identity))
    for table in (scores, refinements, human_scores):
        answers.difference_update(connection.scalars(select(table.c.answer_hash).distinct()))
    if answers:
        connection.execute(delete(texts).where(texts.c.hash == bindparam("gone")), [{"gone": hash} for hash in answers])


def _replace(connection: Connection, table: Table, key: list[str], records: Sequence[object]) -> None:
    if rows := [{column.name: getattr(record, column.name) for column in table.c} for record in records]:
        connection.execute(delete(table).where(*(table.c[name] == bindparam(name) for name in key)), rows)
        connection.execute(insert(table), rows)
