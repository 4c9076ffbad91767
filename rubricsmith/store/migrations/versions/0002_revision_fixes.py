"""A revision lists the checks that it was written to clear, which format 1 kept only in its note."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("revisions", sa.Column("fixes", sa.String(), nullable=True))
    revisions = sa.table("revisions", sa.column("note"), sa.column("fixes"))
    connection = op.get_bind()
    for note in connection.scalars(
        sa.select(revisions.c.note).where(revisions.c.note.startswith('"Failed: ')).distinct()
    ).all():
        if " asked: " not in note:
            fixes = json.dumps(json.loads(note).removeprefix("Failed: ").split(", "))
            connection.execute(sa.update(revisions).where(revisions.c.note == note).values(fixes=fixes))
