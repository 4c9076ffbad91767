import codecs

import pytest
from sqlalchemy import select

from rubricsmith import Workspace
from rubricsmith.store import copying, leases
from rubricsmith.store.copying import copy_rows, lasting_tables
from tests.cluster.postgres_server import sql
from tests.factories import add_candidates, make_content
from tests.simulated.setup import simulated_workspace
from tests.simulated.world import World

pytestmark = pytest.mark.cluster

ODD_TEXT = "NUL \0, 한국어, 🙂, 100% and a \\ too"


def rows_of(workspace):
    with workspace.database.snapshot() as connection:
        return {table.name: {tuple(row) for row in connection.execute(select(table))} for table in lasting_tables()}


def has_moved(workspace):
    return Workspace(workspace.root).config.database_url is not None


def test_every_row_arrives_and_work_goes_on_from_there(tmp_path, server, cli, url):
    server.responder = World()
    with simulated_workspace(tmp_path / "bench", server.url) as before:
        assert cli("generate", "travel_plan", "-n", 2).code == 0
        first, second = (candidate.id for candidate in before.candidates("ready"))
        (odd,) = add_candidates(before, [make_content(input=ODD_TEXT)])
        before.reviewer("a").reject(odd, reason=ODD_TEXT)
        assert (
            cli("approve", first).code == cli("release", "create").code == cli("evaluate", "--model", "weak").code == 0
        )
        rows = rows_of(before)
        moved = cli("database", "move", url, "--json")
        assert (moved.code, moved.json["rows"]) == (0, {name: len(held) for name, held in rows.items()})
        with Workspace(before.root) as after:
            assert (after.database.engine.name, rows_of(after)) == ("postgresql", rows)
            assert after.dossier(odd).content.input == ODD_TEXT
        assert cli("approve", second, "--json").json[0]["instance_id"] == "planning_travel_plan_1"
        assert cli("generate", "travel_plan", "-n", 1).code == 0
        assert rows_of(before) == rows
    assert "already" in cli("database", "move", url).err


@pytest.mark.parametrize(("mark", "newline"), [(b"", b"\n"), (codecs.BOM_UTF8, b"\r\n")])
def test_the_config_gains_one_line_and_keeps_its_form(workspace, cli, url, mark, newline):
    config = workspace.root / "rubricsmith.toml"
    text = (b"# Ours.\n" + config.read_bytes()).replace(b"\n", newline)
    config.write_bytes(mark + text)
    assert cli("database", "move", url).code == 0
    assert config.read_bytes() == mark + f'database_url = "{url}"'.encode() + 2 * newline + text


def test_a_database_with_other_tables_is_left_as_it_is(workspace, cli, url):
    sql(url, "CREATE TABLE invoices (id int)")
    refused = cli("database", "move", url)
    assert (refused.code, "'invoices'" in refused.err, has_moved(workspace)) == (2, True, False)
    assert sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [("invoices",)]


def test_another_workspaces_database_is_refused(workspace, cli, url, tmp_path):
    with Workspace.create(tmp_path / "other") as other:
        add_candidates(other, [make_content()])
    assert cli("database", "move", url, at=other.root).code == 0
    refused = cli("database", "move", url)
    assert (refused.code, "not empty" in refused.err, has_moved(workspace)) == (2, True, False)


def test_a_copy_that_comes_up_short_is_rolled_back_and_can_be_repeated(workspace, cli, url, monkeypatch):
    def lose_rows(source, target):
        copy_rows(source, target)
        target.exec_driver_sql("DELETE FROM revisions")

    add_candidates(workspace, [make_content()])
    with monkeypatch.context() as patch:
        patch.setattr(copying, "copy_rows", lose_rows)
        failed = cli("database", "move", url)
    assert (failed.code, "'revisions'" in failed.err, has_moved(workspace)) == (1, True, False)
    assert cli("database", "move", url, "--json").json["rows"]["revisions"] == 1


def test_nothing_moves_from_under_a_run(workspace, cli, url):
    workspace.database.write(lambda connection: leases.acquire(connection, "run:1", leases.new_holder()))
    refused = cli("database", "move", url)
    assert (refused.code, "Stop it first" in refused.err, has_moved(workspace)) == (1, True, False)


def test_each_fault_of_the_server_names_its_fix(workspace, cli, postgres, url, monkeypatch):
    def advice(address):
        outcome = cli("database", "move", address)
        assert outcome.code
        assert not has_moved(workspace)
        return outcome.err

    assert "Create it" in advice(postgres.url("missing"))
    assert "--encoding UTF8" in advice(postgres.new_database("ENCODING SQL_ASCII TEMPLATE template0"))
    sql(url, "CREATE ROLE guest LOGIN PASSWORD 'made-up'; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    monkeypatch.setenv("PGPASSWORD", "made-up")
    assert "owner of the database" in advice(url.replace("lab@", "guest@"))
    assert "PGPASSWORD" in advice(url)
