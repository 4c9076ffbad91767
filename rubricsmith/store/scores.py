"""The scores that `evaluate` gives: a row for each verdict."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace

from sqlalchemy import Connection, bindparam, case, delete, insert, or_, select
from sqlmodel import Field, SQLModel

from rubricsmith.domain.verifiers import VERIFIERS
from rubricsmith.store.tables import table_of


class ScoreRow(SQLModel, table=True):
    __tablename__ = "scores"

    release: str = Field(primary_key=True)
    protocol: str = Field(primary_key=True)
    instance_id: str = Field(primary_key=True)
    model: str = Field(primary_key=True)
    model_identity: str = Field(primary_key=True)
    model_setup: str = Field(primary_key=True)
    judge: str = Field(primary_key=True)
    judge_identity: str = Field(primary_key=True)
    sample: int = Field(primary_key=True)
    attempt: int = Field(primary_key=True)
    content_hash: str
    capability: str
    task: str
    language: str
    model_family: str
    judge_family: str
    judge_setup: str
    outcome: str
    answer_hash: str
    answer_length: int
    score: float | None
    run: str
    created_at: float
    remarks: str
    fraction: float | None
    tag_scores: str = Field(sa_column_kwargs={"server_default": ""})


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
    model_setup: str
    """What tells apart models of one identity: a hash of their settings, or the path of the file that names them.
    Empty where there is nothing to tell, or it was not recorded."""
    model_family: str
    judge: str
    judge_identity: str
    judge_family: str
    judge_setup: str
    """A hash of the judge, its settings and its prompts for this instance. Scores compare only where it is the same."""
    outcome: str
    """That of the `Answer`. No judge gave the 1 of a `failed` one."""
    sample: int
    score: float | None
    """None is an abstention."""
    answer_hash: str
    answer_length: int
    """In characters."""
    run: str
    created_at: float
    fraction: float | None = None
    """The share of a checklist's points or of the verifiers, unclipped."""
    tag_scores: str = ""
    """A JSON object, or nothing. It is decoded only when asked for, since most readers of scores have no use for it."""
    attempt: int = 0
    """Which of the model's answers to this instance it is."""
    remarks: str = ""
    """A JSON object of the judge's `feedback` and `abstention`. It is read only when asked for."""
    stored_name: str = ""
    """The model's name, where `model` has a suffix."""

    @property
    def name(self) -> str:
        return self.stored_name or self.model

    @property
    def by_tag(self) -> dict[str, float]:
        return json.loads(self.tag_scores) if self.tag_scores else {}

    @property
    def by_verifiers(self) -> bool:
        """Code gave it, so it is on one scale whoever the judges are."""
        return self.judge_identity == VERIFIERS


_FIELDS = [field.name for field in fields(StoredScore)][:-1]
_ANSWER = ("release", "protocol", "instance_id", "model", "model_identity")
_SAME = {name: scores.c[name] == bindparam(name) for name in _FIELDS}
_SAME_JUDGE = _SAME["judge"] & _SAME["judge_identity"]
_SAME_ANSWER = _SAME["answer_hash"] & _SAME["content_hash"]
_SUPERSEDED = delete(scores).where(
    *(_SAME[name] for name in _ANSWER),
    or_(
        _SAME["model_setup"] & _SAME["attempt"] & (_SAME_JUDGE | ~_SAME_ANSWER),
        _SAME["model_setup"] & (scores.c.attempt >= bindparam("attempts")),
        # Where the set-up was not recorded, the same answer shows that it is the same model.
        (scores.c.model_setup == "") & _SAME_JUDGE & _SAME_ANSWER,
    ),
)


def save(connection: Connection, verdicts: Sequence[tuple[StoredScore, int]]) -> None:
    """Stores scores in place of that judge's earlier ones and of any for another answer.

    Each comes with the number of answers that its model now has to its instance.
    """
    if rows := [{name: getattr(score, name) for name in _FIELDS} for score, _ in verdicts]:
        connection.execute(_SUPERSEDED, [row | {"attempts": n} for row, (_, n) in zip(rows, verdicts, strict=True)])
        connection.execute(insert(scores), rows)


def listing(
    connection: Connection, *, release: str | None = None, instance_id: str | None = None, remarks: bool = False
) -> list[StoredScore]:
    """Oldest first. A name that has stood for several models gets a suffix, so that they never merge."""
    query = select(*scores.c[tuple(_FIELDS if remarks else _FIELDS[:-1])])
    query = query.order_by(scores.c.created_at, *scores.primary_key)
    if instance_id is not None:
        query = query.where(scores.c.instance_id == instance_id)
    if release is not None:
        query = query.where(scores.c.release == release)
    models = _labels(
        connection.execute(select(scores.c.model, scores.c.model_identity, scores.c.model_setup).distinct())
    )
    judges = _labels(
        (*row, "") for row in connection.execute(select(scores.c.judge, scores.c.judge_identity).distinct())
    )
    stored = [StoredScore(*row) for row in connection.execute(query)]
    if not models and not judges:
        return stored
    return [
        replace(
            score,
            model=models.get((score.model, score.model_identity, score.model_setup), score.model),
            stored_name=score.model,
            judge=judges.get((score.judge, score.judge_identity, ""), score.judge),
        )
        for score in stored
    ]


def judge_setups(connection: Connection) -> set[tuple[str, str, str]]:
    """The judge's identity, the content's hash and the judge's set-up of every score. Format 1's set-up is empty."""
    # Format 1 recorded none, so the migration put the run in its place.
    known = case((scores.c.judge_setup == scores.c.run, ""), else_=scores.c.judge_setup)
    query = select(scores.c.judge_identity, scores.c.content_hash, known).distinct()
    return {(judge, content, setup) for judge, content, setup in connection.execute(query)}


def _labels(bearers: Iterable[Sequence[str]]) -> dict[tuple[str, str, str], str]:
    """For each name, identity and set-up whose name is shared: the name with what sets it apart."""
    setups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, identity, setup in bearers:
        setups[name][identity].append(setup)
    labels = {}
    for name, identities in setups.items():
        for identity, several in identities.items():
            for setup in several:
                if marks := [identity] * (len(identities) > 1) + [setup or "earlier"] * (len(several) > 1):
                    labels[name, identity, setup] = f"{name} ({', '.join(marks)})"
    return labels
