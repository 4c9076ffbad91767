"""The scores that `evaluate` gives: a row for each verdict."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from sqlalchemy import Connection, bindparam, delete, insert, or_, select
from sqlmodel import Field, SQLModel

from rubricsmith.store.tables import table_of


class ScoreRow(SQLModel, table=True):
    __tablename__ = "scores"

    release: str = Field(primary_key=True)
    protocol: str = Field(primary_key=True)
    instance_id: str = Field(primary_key=True)
    model: str = Field(primary_key=True)
    model_identity: str = Field(primary_key=True)
    judge: str = Field(primary_key=True)
    judge_identity: str = Field(primary_key=True)
    sample: int = Field(primary_key=True)
    content_hash: str
    capability: str
    task: str
    language: str
    model_family: str
    judge_family: str
    answer_hash: str
    answer_length: int
    score: float | None
    run: str
    created_at: float
    remarks: str


scores = table_of(ScoreRow)


@dataclass(frozen=True, slots=True)
class StoredScore:
    release: str
    """Empty for a responses file whose instances are in no release."""
    protocol: str
    instance_id: str
    content_hash: str
    """The same in two releases when the instance is unchanged."""
    capability: str
    task: str
    language: str
    model: str
    model_identity: str
    """`provider:model id`, or `responses:name` for a model known only from a responses file."""
    model_family: str
    judge: str
    judge_identity: str
    judge_family: str
    sample: int
    score: float | None
    """None is an abstention."""
    answer_hash: str
    answer_length: int
    """In characters."""
    run: str
    created_at: float


_FIELDS = [field.name for field in fields(StoredScore)]
_ANSWER = ("release", "protocol", "instance_id", "model", "model_identity")
_SUPERSEDED = delete(scores).where(
    *(scores.c[name] == bindparam(name) for name in _ANSWER),
    or_(
        (scores.c.judge == bindparam("judge")) & (scores.c.judge_identity == bindparam("judge_identity")),
        scores.c.answer_hash != bindparam("answer_hash"),
        scores.c.content_hash != bindparam("content_hash"),
    ),
)


def save(connection: Connection, verdicts: Sequence[tuple[StoredScore, dict[str, str]]]) -> None:
    """Stores scores with the judge's remarks, in place of that judge's earlier ones and of any for another answer."""
    rows = [
        {name: getattr(score, name) for name in _FIELDS} | {"remarks": json.dumps(remarks)}
        for score, remarks in verdicts
    ]
    if rows:
        connection.execute(_SUPERSEDED, rows)
        connection.execute(insert(scores), rows)


def listing(connection: Connection, *, release: str | None = None) -> list[StoredScore]:
    """Oldest first. A name that has stood for several models gets the identity added, so that they never merge."""
    query = select(*(scores.c[name] for name in _FIELDS)).order_by(scores.c.created_at, *scores.primary_key)
    if release is not None:
        query = query.where(scores.c.release == release)
    models, judges = _labels(connection, "model"), _labels(connection, "judge")
    stored = [StoredScore(*row) for row in connection.execute(query)]
    if not models and not judges:
        return stored
    return [
        replace(
            score,
            model=models.get((score.model, score.model_identity), score.model),
            judge=judges.get((score.judge, score.judge_identity), score.judge),
        )
        for score in stored
    ]


def _labels(connection: Connection, role: str) -> dict[tuple[str, str], str]:
    identities = defaultdict(list)
    for name, identity in connection.execute(select(scores.c[role], scores.c[f"{role}_identity"]).distinct()):
        identities[name].append(identity)
    return {(name, one): f"{name} ({one})" for name, several in identities.items() if several[1:] for one in several}
