import subprocess

import pytest

from rubricsmith.files.outputs import scratch_folder
from tests.factories import make_instance
from tests.releases.helpers import files_in, fill


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def taken_by_git(folder):
    git(folder, "init")
    git(folder, "add", "-A")
    return [name for name in git(folder, "ls-files", "-z").split("\0")[:-1] if not name.endswith(".gitignore")]


@pytest.fixture
def split(workspace, first):
    fill(workspace, [make_instance(50, input="SECRET")], private=True)
    workspace.releases.create()


@pytest.mark.parametrize("place", ["bench", "another repository"])
def test_git_takes_nothing_private_wherever_it_is_written(cli, split, tmp_path, place):
    (folder := tmp_path / place).mkdir(exist_ok=True)
    (folder / ".gitignore").write_text("/a.jsonl\n!*.jsonl")
    before = taken_by_git(folder)
    for format, name in (("jsonl", "a.jsonl"), ("csv", "new/#! [1]*.csv "), ("promptfoo", "p"), ("huggingface", "h")):
        assert cli("export", "--format", format, "--out", folder / name, "--private-split").code == 0
    assert cli("backup", folder / "b.zip").code == 0
    assert cli("report", "--private-split", "--out", folder / "r.html").code == 0
    with scratch_folder(folder) as left_by_a_kill:
        (left_by_a_kill / "workspace.db").write_text("SECRET")
        assert taken_by_git(folder) == before
    assert not [name for name in before if name.startswith((".rubricsmith", "private"))]


def test_private_text_is_not_written_to_a_path_that_git_tracks(cli, split, tmp_path):
    out = tmp_path / "bench/a.jsonl"
    cli("export", "--format", "jsonl", "--out", out)
    assert "a.jsonl" in taken_by_git(out.parent)
    out.unlink()
    outcome = cli("export", "--format", "jsonl", "--out", out, "--private-split", "--overwrite")
    assert (outcome.code, "Git tracks" in outcome.err, out.exists()) == (2, True, False)


@pytest.mark.parametrize("command", [("export", "--format", "csv"), ("report",)])
def test_only_an_unedited_output_of_the_same_kind_is_replaced(cli, workspace, first, tmp_path, command):
    out = tmp_path / "out.html"
    assert cli(*command, "--out", out).code == 0
    fill(workspace, [make_instance(3)])
    workspace.releases.create()
    assert cli(*command, "--out", out).code == 0
    assert cli("export", "--format", "jsonl", "--out", out).code == 2
    out.write_text("Mine.")
    assert (cli(*command, "--out", out).code, out.read_text()) == (2, "Mine.")
    assert (cli(*command, "--out", out, "--overwrite").code, out.read_text() != "Mine.") == (0, True)


def test_an_edited_file_in_a_folder_stops_the_whole_export(cli, workspace, first, tmp_path):
    export = ("export", "--format", "promptfoo", "--out", out := tmp_path / "out")
    cli(*export)
    (out / "results.json").write_text("Mine.")
    (out / "promptfooconfig.yaml").write_text("Edited.")
    fill(workspace, [make_instance(3)])
    workspace.releases.create()
    before = files_in(out)
    assert (cli(*export).code, files_in(out)) == (2, before)
    assert (cli(*export, "--overwrite").code, (out / "results.json").read_text()) == (0, "Mine.")
