"""A score says how its model and its judge were set up, and how the answer ended."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_KEY = ("release", "protocol", "instance_id", "model", "model_identity", "judge", "judge_identity")
_TEXTS = ("content_hash", "capability", "task", "language", "model_family", "judge_family", "answer_hash", "run")
_KEPT = ", ".join(f'"{name}"' for name in (*_KEY, *_TEXTS, "sample", "answer_length", "score", "created_at", "remarks"))


def upgrade() -> None:
    op.execute("CREATE TABLE earlier_scores AS SELECT * FROM scores")
    op.drop_table("scores")
    op.create_table(
        "scores",
        *(
            sa.Column(name, sa.String(), nullable=False)
            for name in (*_KEY, *_TEXTS, "model_setup", "judge_setup", "outcome", "remarks")
        ),
        sa.Column("sample", sa.Integer(), nullable=False),
        sa.Column("answer_length", sa.Integer(), nullable=False),
        sa.Column("score", sa.Float(), nullable=True),
        sa.Column("created_at", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint(*_KEY[:5], "model_setup", *_KEY[5:], "sample"),
    )
    # The judge's prompt was not recorded, so only the scores of one run are known to share it.
    op.execute(
        f"INSERT INTO scores ({_KEPT}, model_setup, judge_setup, outcome) "
        f"SELECT {_KEPT}, '', run, 'complete' FROM earlier_scores"
    )
    op.drop_table("earlier_scores")
    op.execute(
        "UPDATE scores SET score = 1, outcome = 'failed' "
        "WHERE score IS NULL AND remarks LIKE '%tokens before it began to answer\"}'"
    )
