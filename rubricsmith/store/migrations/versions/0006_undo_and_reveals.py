"""A reviewer's undo steps, and the candidates whose judges they have seen."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "undo_steps",
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("data", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("reviewer", "number"),
    )
    op.create_table(
        "reveals",
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("candidate", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["candidate"], ["candidates.id"]),
        sa.PrimaryKeyConstraint("reviewer", "candidate"),
    )
