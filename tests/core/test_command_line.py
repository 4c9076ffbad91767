import subprocess
import sys

import pytest

from rubricsmith import Workspace
from rubricsmith.config.presets import PRESETS
from tests.factories import add_candidates, make_content, make_workspace


@pytest.mark.parametrize("preset", PRESETS)
def test_init_makes_a_workspace_whose_dry_run_works_without_a_key(cli, tmp_path, preset):
    assert cli("init", "new bench", "--preset", preset, at=tmp_path).code == 0
    root = tmp_path / "new bench"
    assert ".rubricsmith/" in (root / ".gitignore").read_text()
    assert cli("generate", "planning", "-n", 3, "--dry-run", "--json", at=root).json["calls"] > 0


def test_init_never_overwrites(workspace, cli):
    assert cli("init").code == 2
    assert Workspace(workspace.root).config.benchmark.name == "test-bench"


def test_outside_a_workspace_the_error_says_what_to_do_but_tasks_can_be_listed(cli, tmp_path):
    status = cli("status", at=tmp_path)
    assert (status.code, status.out) == (2, "")
    assert "rubricsmith init" in status.err
    assert "Traceback" not in status.err
    assert "Traceback" in cli("status", "--debug", at=tmp_path).err
    assert {"capability": "safety", "task": "honesty"}.items() <= cli(
        "tasks", "list", "honesty", "--json", at=tmp_path
    ).json[0].items()


def test_quickstart_never_calls_a_hosted_model(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-key")
    cli("init", "paid", "--preset", "openai", at=tmp_path)
    refused = cli("quickstart", "paid", at=tmp_path)
    assert refused.code == 2
    assert "not embedded" in refused.err


def test_list_filters_and_shows_text_as_text(workspace, cli):
    add_candidates(workspace, [make_content(input="[/bold]\x1b[1m:ok:")], language="pt-BR")
    add_candidates(workspace, [make_content(1)], capability="safety", task="honesty")
    assert [row["task"] for row in cli("list", "--language", "Portuguese", "--json").json] == ["travel_plan"]
    assert [
        row["task"] for row in cli("list", "--capability", "safety", "--status", "ready,Flagged", "--json").json
    ] == ["honesty"]
    assert "[/bold]␛[1m:ok:" in cli("list", "--task", "travel_plan").out
    assert "Did you mean 'ready'?" in cli("list", "--status", "redy").err


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_knows_the_commands_and_their_flags(cli, shell):
    script = cli("completion", shell).out
    assert "quickstart" in script
    assert "max-attempts" in script


@pytest.mark.parametrize("own", ["rubricsmith.toml", ".rubricsmith/workspace.db", "tasks/mine.yaml"])
def test_output_never_replaces_the_workspaces_own_files(workspace, cli, own):
    workspace.reviewer("reviewer-a").approve(*add_candidates(workspace, [make_content()]), force=True)
    workspace.releases.create()
    with (workspace.root / "rubricsmith.toml").open("a") as config:
        config.write('[models.any]\nprovider = "compatible"\nmodel = "any"\nbase_url = "http://127.0.0.1:9/v1"\n')
    for command in (("export", "latest", "--format", "jsonl"), ("evaluate", "--model", "any", "--judge", "any")):
        refused = cli(*command, "--out", workspace.root / own)
        assert (refused.code, "the workspace's own" in refused.err) == (2, True)


def test_a_clone_gives_its_candidates_other_ids(tmp_path):
    with make_workspace(tmp_path / "one") as one, make_workspace(tmp_path / "other") as other:
        contents = [make_content(seed) for seed in range(3)]
        ids = [id for workspace in (one, one, other) for id in add_candidates(workspace, contents)]
    assert len(set(ids)) == 9


def test_help_imports_nothing_heavy():
    program = "import sys; from rubricsmith_tui.cli.app import run; run(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "quickstart" in loaded
    assert not {"openai", "anthropic", "langgraph", "sqlalchemy", "textual", "numpy"} & set(loaded)


def test_arguments_are_taken_as_people_type_them(workspace, cli, tmp_path):
    for language in ("ko", "sw", "de"):
        add_candidates(workspace, [make_content()], language=language)
    assert [row["language"] for row in cli("list", "--language", "ko", "sw", "--json").json] == ["ko", "sw"]
    assert cli("init", "One", "--preset", "OpenAI", at=tmp_path).code == 0
    assert cli("init", "Two", "--preset=VLLM", at=tmp_path).code == 0
    assert "did not expect 'extra'" in cli("status", "extra").err
    assert list(cli("--version", "--json").json) == ["version"]
