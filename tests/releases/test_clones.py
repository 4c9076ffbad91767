import shutil
import subprocess
from contextlib import ExitStack

import pytest

from rubricsmith.workspace import Workspace
from tests.factories import make_instance
from tests.releases.helpers import approve_new, edit, files_in, fill, ids_in, retire

ID = "planning_travel_plan_{}".format


@pytest.fixture
def pull(workspace, tmp_path):
    """Copies what git would into the clone, and opens it."""
    with ExitStack() as stack:

        def copy():
            ignored = shutil.ignore_patterns(".rubricsmith", "private")
            shutil.copytree(workspace.root, tmp_path / "clone", ignore=ignored, dirs_exist_ok=True)
            return stack.enter_context(Workspace(tmp_path / "clone"))

        yield copy


def test_a_clone_carries_on_without_reusing_an_id(workspace, first, pull):
    retire(workspace, approve_new(workspace, "never released"))
    retire(workspace, ID(2))
    edit(workspace, ID(0), input="Edited.")
    workspace.releases.create()
    clone = pull()
    assert approve_new(clone, "in the clone") == ID(4)
    assert clone.candidate(ID(2)).status == "retired"
    release = clone.releases.create()
    assert (release.version, ids_in(release)) == ("2.1.0", [ID(0), ID(1), ID(4)])


def test_a_clone_makes_the_same_bytes_as_the_original(workspace, first, pull):
    approve_new(workspace, "reviewed")
    edit(workspace, ID(1), author="openai:some-model", input="Rewritten by a model.")
    workspace.releases.create()
    made = []
    for place in (pull(), workspace):
        edit(place, ID(1), author="reviewer-b", input="And then by a person.")
        made.append(files_in(place.releases.create().path))
    assert made[0] == made[1]


def test_a_clone_keeps_what_a_one_fix_release_left_out(workspace, first, pull):
    later = approve_new(workspace, "later")
    workspace.releases.create()
    edit(workspace, ID(0), input="The fix.")
    workspace.releases.create(parent="1.0.0", only=[ID(0)])
    assert {instance.id: instance.input for instance in pull().instances()}.items() >= {(ID(0), "The fix.")}
    assert pull().candidate(later).status == "approved"


def test_a_pull_that_takes_an_unreleased_id_renumbers_ours_and_loses_neither(workspace, first, pull, caplog):
    clone = pull()
    ours = clone.candidate(approve_new(clone, "ours"))
    assert approve_new(workspace, "theirs") == ours.instance_id
    theirs = list(workspace.releases.create().instances())
    clone = pull()
    assert clone.candidate(ours.id).instance_id == ID(4)
    assert f"is now {ID(4)}" in caplog.text
    assert list(clone.releases.create().instances())[:4] == theirs


def test_a_pull_keeps_an_edit_made_here_and_says_so(workspace, first, pull, caplog):
    edit(pull(), ID(0), input="Ours.")
    edit(workspace, ID(0), input="Theirs.")
    edit(workspace, ID(1), input="Only theirs.")
    workspace.releases.create()
    assert [instance.input for instance in pull().instances()][:2] == ["Ours.", "Only theirs."]
    assert f"{ID(0)} was changed both here and in release 2.0.0" in caplog.text


def test_accept_takes_the_other_side_of_a_merge(cli, workspace, first, pull):
    clone = pull()
    approve_new(clone, "ours")
    clone.releases.create()
    approve_new(workspace, "theirs")
    workspace.releases.create()
    clone = pull()
    assert cli("release", "verify", "1.1.0", at=clone.root).code == 1
    assert cli("release", "verify", "1.1.0", "--accept", at=clone.root).code == 0
    release = clone.releases.create()
    assert (release.version, release.manifest.instances) == ("1.2.0", 5)


def test_a_damaged_release_is_not_taken_in_but_its_ids_stay_used(workspace, first, pull):
    (first.path / "instances.jsonl").write_text("")
    clone = pull()
    assert (list(clone.instances()), approve_new(clone, "new")) == ([], ID(3))


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_git_with_windows_line_ends_keeps_the_bytes_and_leaves_out_the_private_split(workspace, tmp_path):
    def git(*arguments):
        settings = ("core.autocrlf=true", "user.name=t", "user.email=t@example.org", "commit.gpgsign=false")
        options = [part for setting in settings for part in ("-c", setting)]
        subprocess.run(["git", *options, *arguments], cwd=workspace.root, check=True, capture_output=True)

    fill(workspace, [make_instance(0)])
    fill(workspace, [make_instance(1)], private=True)
    release = workspace.releases.create()
    git("init")
    git("add", "--", ".", ":!.rubricsmith")
    git("commit", "-m", "Release")
    git("clone", ".", str(tmp_path / "windows"))
    assert b"\r\n" in (tmp_path / "windows/rubricsmith.toml").read_bytes()
    assert files_in(tmp_path / "windows/releases/1.0.0") == files_in(release.path)
    assert not (tmp_path / "windows/private").exists()
    with Workspace(tmp_path / "windows") as clone:
        assert approve_new(clone, "new") == ID(2)
        assert "private split that is not in" in clone.releases.make().warnings[-1]
