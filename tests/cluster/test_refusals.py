"""What is refused before any server is needed, so these run with the ordinary tests."""

import sys

import pytest

from rubricsmith import UserError, Workspace
from rubricsmith.maintenance.moving import move_to_postgres
from rubricsmith_agents.cluster.connection import open_cluster
from rubricsmith_agents.cluster.workspace_copy import pack
from tests.factories import make_workspace
from tests.simulated.setup import simulated_workspace


@pytest.mark.parametrize(
    ("address", "advice"),
    [
        ("postgresql://lab:made-up@127.0.0.1/bench", "PGPASSWORD"),
        ("postgresql://lab@127.0.0.1/bench?password=made-up", "PGPASSWORD"),
        ("mysql://lab:made-up@127.0.0.1/bench", "must name PostgreSQL"),
        ("sqlite:///bench.db", "must name PostgreSQL"),
        ("host=127.0.0.1 password=made-up", "not a URL"),
    ],
)
def test_a_bad_url_is_refused_without_being_shown(workspace, cli, address, advice):
    config = workspace.root / "rubricsmith.toml"
    before = config.read_text()
    moved = cli("database", "move", address)
    assert config.read_text() == before
    config.write_text(f'database_url = "{address}"\n{before}')
    for outcome in (moved, cli("list")):
        assert (outcome.code, advice in outcome.err, "made-up" in outcome.err) == (2, True, False)


def test_a_missing_driver_names_the_extra(workspace, monkeypatch):
    assert workspace.candidates() == []
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(UserError, match="`postgres` extra"):
        move_to_postgres(workspace.root, workspace.database, "postgresql://lab@127.0.0.1/bench")


def test_ray_on_sqlite_points_to_the_move_and_starts_no_run(tmp_path, server, cli):
    simulated_workspace(tmp_path / "bench", server.url)
    refused = cli("generate", "travel_plan", "-n", 1, "--ray", "auto")
    assert (refused.code, "rubricsmith database move" in refused.err, server.calls) == (2, True, [])
    assert cli("resume", "--json").json["run"] is None


@pytest.mark.parametrize("preset", ["embedded", "vllm"])
def test_ray_refuses_models_that_run_on_this_machine(tmp_path, cli, preset):
    Workspace.create(tmp_path / "bench", preset)
    refused = cli("generate", "travel_plan", "-n", 1, "--ray", "auto")
    assert (refused.code, "base_url" in refused.err) == (2, True)


async def test_ray_without_the_extra_names_it(workspace, monkeypatch):
    workspace.config = workspace.config.model_copy(update={"database_url": "postgresql://lab@127.0.0.1/bench"})
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(UserError, match="`ray` extra"):
        await open_cluster(workspace, None, "auto", [], print).__aenter__()


def test_a_worker_gets_the_files_that_it_reads_and_no_others(tmp_path):
    wanted = ["bench/tasks/a/b.yaml", "bench/prompts/x.jinja", "bench/rules/brands.py", "bench/shared.py", "data/q.txt"]
    for name in [*wanted, "bench/.env", "bench/private/1.0.0/instances.jsonl", "bench/rules/.env", "large.txt"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    corpora = ["../data/*.txt", (tmp_path / "large.txt").as_posix()]
    workspace = make_workspace(
        tmp_path / "bench", f"[screening]\ncontamination = {corpora}\nchecks = ['rules.brands:f']"
    )
    beside = pack(workspace).unpack(tmp_path / "node").parent
    arrived = {path.relative_to(beside).as_posix() for path in beside.rglob("*") if path.is_file()}
    assert arrived == {*wanted, "bench/rubricsmith.toml"}
