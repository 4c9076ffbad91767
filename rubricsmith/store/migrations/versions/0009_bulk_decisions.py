"""A decision says how many were made at one stroke. For earlier ones that is not known."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("decisions", sa.Column("together", sa.Integer(), nullable=True))
