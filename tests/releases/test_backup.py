import shutil
import zipfile

import pytest

from rubricsmith.workspace import Workspace
from tests.factories import add_candidates, make_content, make_instance
from tests.releases.helpers import approve_new, edit, files_in, fill


@pytest.fixture
def saved(cli, workspace, first, tmp_path):
    fill(workspace, [make_instance(0, task="own_task")], private=True)
    workspace.releases.create()
    edit(workspace, "planning_travel_plan_0", approved=False, input="A pending edit.")
    add_candidates(workspace, [make_content("waiting")])
    (workspace.root / ".env").write_text("API_KEY=secret")
    assert cli("backup", tmp_path / "bench.zip", "--json").json["left_out"] == [".env"]
    return tmp_path / "bench.zip"


def rewritten(path, changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | changes).items():
            archive.writestr(name, data)
    return path


def test_a_restored_workspace_is_the_same_and_carries_on(cli, workspace, saved, tmp_path):
    assert cli("restore", saved, tmp_path / "new/copy").code == 0
    with Workspace(tmp_path / "new/copy") as copy:
        assert copy.candidates() == workspace.candidates()
        for part in ("tasks", "releases", "private"):
            assert files_in(copy.root / part) == files_in(workspace.root / part) != {}
        assert not (copy.root / ".env").exists()
        assert approve_new(copy, "next") == "planning_travel_plan_3"


def test_restore_completes_a_clone(cli, workspace, saved, tmp_path):
    shutil.copytree(workspace.root, tmp_path / "clone", ignore=shutil.ignore_patterns(".rubricsmith", "private"))
    assert cli("restore", saved, at=tmp_path / "clone").code == 0
    with Workspace(tmp_path / "clone") as clone:
        assert clone.candidates() == workspace.candidates()


@pytest.mark.parametrize("name", ["rubricsmith.toml", "releases/1.0.0/README.md", "tasks", ".rubricsmith/workspace.db"])
def test_restore_never_replaces_anything(cli, saved, tmp_path, name):
    mine = tmp_path / "target" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("Mine.")
    assert cli("restore", saved, tmp_path / "target").code == 2
    assert files_in(tmp_path / "target") == {name: b"Mine."}


def test_backup_never_replaces_a_file(cli, saved):
    before = saved.read_bytes()
    assert (cli("backup", saved).code, saved.read_bytes()) == (2, before)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"backup.json": '{"format_version": 2}'}, "newer rubricsmith"),
        ({"tasks/../../outside": "x"}, "not a rubricsmith backup"),
        ({".git/config": "x"}, "not a rubricsmith backup"),
    ],
)
def test_a_foreign_archive_writes_nothing(cli, saved, tmp_path, changes, words):
    assert words in cli("restore", rewritten(saved, changes), tmp_path / "target").err
    assert not (tmp_path / "target").exists()


def test_a_damaged_backup_writes_nothing(cli, saved, tmp_path):
    data = saved.read_bytes()
    for damaged in (data[:-100], data[:-6000] + bytes(50) + data[-5950:]):
        saved.write_bytes(damaged)
        assert "damaged" in cli("restore", saved, tmp_path / "target").err
        assert not (tmp_path / "target").exists()


def test_a_restored_copy_leaves_the_server_database_alone(cli, saved, tmp_path):
    config = 'database_url = "postgresql://team@127.0.0.1/bench"\n[benchmark]\nname = "test-bench"\n'
    cli("restore", rewritten(saved, {"rubricsmith.toml": config}), tmp_path / "copy")
    with Workspace(tmp_path / "copy") as copy:
        assert (copy.config.database_url, len(copy.candidates())) == (None, 5)
