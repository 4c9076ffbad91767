"""Each folder here is a workspace as one format version wrote it, from simulated models. None may ever change."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from rubricsmith import UserError, Workspace
from rubricsmith.store import schema
from tests.factories import add_candidates, make_content
from tests.simulated.world import World

VERSIONS = sorted(Path(__file__).parent.glob("format_*"))

NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision = "9999"
down_revision = "{last}"


def upgrade():
    op.add_column("candidates", sa.Column("colour", sa.String()))
    {then}
"""


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    return Path(shutil.copytree(request.param, tmp_path / "bench"))


def holds(actual, expected):
    """Whether `actual` has all that `expected` has. Later versions may add keys."""
    if isinstance(expected, dict):
        return all(key in actual and holds(actual[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(holds, actual, expected))
    return actual == expected


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def add_migration(tmp_path, monkeypatch, then=""):
    folder = Path(shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations"))
    (folder / "versions" / "9999_next.py").write_text(
        NEXT_MIGRATION.format(last=schema.known_revisions()[-1], then=then)
    )
    monkeypatch.setattr(schema, "MIGRATIONS", folder)


def test_there_is_a_stored_workspace():
    assert VERSIONS


def test_every_command_still_gives_what_it_gave(stored, cli):
    for command, expected in json.loads((stored / "expected.json").read_text(encoding="utf-8")).items():
        assert holds(cli(*command.split(), "--json").json, expected), command


def test_work_carries_on(stored, cli, server):
    config = stored / "rubricsmith.toml"
    config.write_text(config.read_text().replace("http://127.0.0.1:9/v1", server.url))
    server.responder = World()
    resumed = cli("resume", "--budget", 5, "--json")
    # The stopped run had paid for its plan.
    assert server.calls
    assert [call.last for call in server.calls if call.schema and "scenarios" in call.schema["properties"]] == []
    assert (resumed.code, resumed.json["counts"]["ready"]) == (0, 1)
    (ready,) = cli("list", "--run", resumed.json["run"], "--status", "ready", "--json").json
    assert cli("approve", ready["id"], "--json").json[0]["instance_id"] == "errands_ordering_3"
    assert cli("release", "create", "--json").json["version"] == "2.0.0"


def test_paid_answers_and_verdicts_are_not_asked_for_again(stored, cli, server):
    config = stored / "rubricsmith.toml"
    config.write_text(config.read_text().replace("http://127.0.0.1:9/v1", server.url))
    assert cli("evaluate", "--model", "weak", "--model", "strong").code == 0
    assert server.calls == []


def test_the_release_alone_opens_in_a_clone(stored, cli):
    shutil.rmtree(stored / ".rubricsmith")
    assert cli("release", "verify", "1.0.0").code == 0
    assert [row["instance_id"] for row in cli("list", "--json").json] == [f"errands_ordering_{n}" for n in range(3)]


def test_the_migrations_build_the_tables_that_the_code_expects(workspace):
    with workspace.database.snapshot() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.all_tables()) == []


def test_a_database_from_a_newer_version_is_refused_untouched(stored, cli):
    database = stored / ".rubricsmith" / "workspace.db"
    sql(database, "UPDATE alembic_version SET version_num = '9999'")
    refused = cli("status")
    assert refused.code == 2
    assert "newer rubricsmith" in refused.err
    assert sql(database, "SELECT version_num FROM alembic_version") == [("9999",)]


def test_a_database_is_copied_before_it_is_migrated(stored, tmp_path, monkeypatch):
    database = stored / ".rubricsmith" / "workspace.db"
    before = sql(database, "SELECT * FROM candidates")
    add_migration(tmp_path, monkeypatch)
    with Workspace(stored) as workspace:
        assert len(workspace.candidates()) == len(before)
    assert sql(f"{database}.before_9999", "SELECT * FROM candidates") == before
    assert sql(database, "SELECT DISTINCT colour FROM candidates") == [(None,)]


def test_a_migration_that_fails_changes_nothing(workspace, tmp_path, monkeypatch):
    add_candidates(workspace, [make_content()])
    database = workspace.root / ".rubricsmith" / "workspace.db"
    before = sql(database, "SELECT * FROM candidates")
    add_migration(tmp_path, monkeypatch, then='op.execute("SELECT * FROM no_such_table")')
    with pytest.raises(UserError), Workspace(workspace.root) as reopened:
        reopened.candidates()
    assert sql(database, "SELECT * FROM candidates") == before
