"""A score keeps its unclipped fraction, and what it comes to for each tag."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("scores", sa.Column("fraction", sa.Float(), nullable=True))
    op.add_column("scores", sa.Column("tag_scores", sa.String(), nullable=False, server_default=""))
