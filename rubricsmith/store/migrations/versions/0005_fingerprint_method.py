"""A fingerprint says by which method its anchors were computed, so that a new method can file it again."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("fingerprints", sa.Column("method", sa.Integer(), nullable=False, server_default="1"))
    op.create_index("ix_fingerprints_method", "fingerprints", ["method"])
