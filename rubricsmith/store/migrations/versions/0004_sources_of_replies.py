"""Each call records the servers that it went to, and tokens per minute are counted call by call."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("calls", sa.Column("sources", sa.String(), nullable=True))
    op.create_index("ix_calls_sources", "calls", ["sources"])
    op.create_table(
        "recent_tokens",
        sa.Column("call", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("sent_at", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("call"),
    )
