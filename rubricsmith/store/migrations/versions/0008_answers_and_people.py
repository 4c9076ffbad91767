"""An evaluation keeps its answers, several to an instance, with people's scores of them and the model's later tries."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_KEY = ("release", "protocol", "instance_id", "model", "model_identity", "model_setup", "judge", "judge_identity")
_TEXTS = (
    *("content_hash", "capability", "task", "language", "model_family", "judge_family", "judge_setup"),
    *("outcome", "answer_hash", "run", "remarks"),
)
_OTHERS = ("sample", "answer_length", "score", "created_at", "fraction", "tag_scores")
_KEPT = ", ".join(f'"{name}"' for name in (*_KEY, *_TEXTS, *_OTHERS))


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.String(), nullable=False) for name in names]


def upgrade() -> None:
    op.execute("CREATE TABLE earlier_scores AS SELECT * FROM scores")
    op.drop_table("scores")
    op.create_table(
        "scores",
        *_texts(*_KEY, *_TEXTS),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("sample", "attempt", "answer_length")),
        *(sa.Column(name, sa.Float(), nullable=name != "created_at") for name in ("score", "fraction", "created_at")),
        sa.Column("tag_scores", sa.String(), nullable=False, server_default=""),
        sa.PrimaryKeyConstraint(*_KEY, "sample", "attempt"),
    )
    op.execute(f"INSERT INTO scores ({_KEPT}, attempt) SELECT {_KEPT}, 0 FROM earlier_scores")
    op.drop_table("earlier_scores")

    op.create_table("graded_texts", *_texts("hash", "data"), sa.PrimaryKeyConstraint("hash"))
    scored = ("content_hash", "answer_hash", "model", "person")
    op.create_table(
        "human_scores",
        *_texts(*scored),
        sa.Column("score", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint(*scored),
    )
    tried = ("release", "protocol", "instance_id", "model", "model_setup", "feedback")
    op.create_table(
        "refinements",
        *_texts(*tried, "first_answer_hash", "answer_hash", "remarks"),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("score", sa.Float(), nullable=True),
        sa.PrimaryKeyConstraint(*tried, "turn"),
    )
