import json
import shutil
import subprocess
import sys

import pytest

from rubricsmith.errors import UserError
from rubricsmith.releases.creating import StagedRelease
from rubricsmith.workspace import Workspace
from tests.factories import add_candidates, make_content, make_instance, make_workspace
from tests.releases.helpers import approve_new, awkward_instances, edit, files_in, fill, ids_in, retire

ID = "planning_travel_plan_{}".format


def test_a_release_holds_exactly_the_approved_instances(cli, workspace):
    fill(workspace, awkward_instances())
    add_candidates(workspace, [make_content("unreviewed")])
    assert cli("release", "create", "--json").json["version"] == "1.0.0"
    assert list(workspace.releases.get().instances()) == awkward_instances()
    lines = (workspace.root / "releases/1.0.0/instances.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["input"] for line in lines] == [instance.input for instance in awkward_instances()]
    assert cli("release", "list", "--json").json[0]["instances"] == len(lines)


def test_the_same_content_gives_the_same_bytes_in_any_order_and_place(tmp_path):
    made = []
    for name, order in (("a", 1), ("elsewhere/b", -1)):
        with make_workspace(tmp_path / name) as workspace:
            fill(workspace, awkward_instances()[::order])
            made.append(files_in(workspace.releases.create().path))
    assert made[0] == made[1]


def test_the_version_follows_from_the_change(workspace, first):
    approve_new(workspace, "new")
    assert workspace.releases.create().version == "1.1.0"
    with (workspace.root / "rubricsmith.toml").open("a") as config:
        config.write('funding = "A grant."\n')
    with Workspace(workspace.root) as reopened:
        assert reopened.releases.create().version == "1.1.1"
        edit(reopened, ID(0), reference_answer="Walk.")
        assert reopened.releases.create().version == "2.0.0"
        retire(reopened, ID(1))
        last = reopened.releases.create(note="One went stale.")
    assert (last.version, last.manifest.parent.version) == ("3.0.0", "2.0.0")
    changelog = (last.path / "CHANGELOG.md").read_text()
    expected = [
        "One went stale.",
        f"Removed {ID(1)}",
        f"Edited {ID(0)}: reference_answer",
        "funding",
        f"in English: {ID(3)}",
    ]
    assert sorted(expected, key=changelog.index) == expected
    assert last.manifest.benchmark.canary == first.manifest.benchmark.canary


@pytest.mark.parametrize(
    ("version", "words"),
    [
        ("1.0.1", "Use 2.0.0"),
        ("1.9.0", "Use 2.0.0"),
        ("0.5.0", "Use 2.0.0"),
        ("v1.0", "exists"),
        ("../x", "not a version"),
    ],
)
def test_a_version_that_understates_or_is_taken_is_refused(cli, workspace, first, version, words):
    retire(workspace, ID(0))
    before = files_in(workspace.root / "releases")
    outcome = cli("release", "create", version)
    assert (outcome.code, words in outcome.err, files_in(workspace.root / "releases")) == (2, True, before)
    assert cli("release", "create", "v10", "--json").json["version"] == "10.0.0"


def test_nothing_to_release_is_refused(cli, workspace):
    assert "no public approved instance" in cli("release", "create").err
    approve_new(workspace, 0)
    cli("release", "create")
    assert "Nothing has changed since release 1.0.0" in cli("release", "create").err


def test_an_edit_that_is_not_approved_stays_out_and_is_mentioned(cli, workspace, first):
    edit(workspace, ID(0), approved=False, input="Not reviewed.")
    approve_new(workspace, "new")
    assert ID(0) in cli("release", "create").err
    assert next(workspace.releases.get("1.1.0").instances()) == make_instance(0)


def test_only_ships_one_fix_without_what_was_approved_since(cli, workspace, first):
    later = approve_new(workspace, "later")
    workspace.releases.create()
    edit(workspace, ID(0), reference_answer="The fix.")
    edit(workspace, ID(1), reference_answer="Another change.")
    retire(workspace, ID(2))
    assert cli("release", "create", "--from", "1.0.0", "--only", ID(0), ID(2), "--json").json["version"] == "2.0.0"
    fix = workspace.releases.get()
    assert list(fix.instances()) == [make_instance(0, reference_answer="The fix."), make_instance(1)]
    assert fix.manifest.parent.version == "1.0.0"
    assert ids_in(workspace.releases.create()) == [ID(0), ID(1), later]


def test_a_branch_that_drops_what_the_latest_has_is_major(workspace, first):
    approve_new(workspace, "second")
    workspace.releases.create()
    assert workspace.releases.create(parent="1.0.0", only=[approve_new(workspace, "third")]).version == "2.0.0"


def test_only_refuses_a_candidate_that_nobody_approved(workspace, first):
    with pytest.raises(UserError, match="is flagged"):
        workspace.releases.create(only=add_candidates(workspace, [make_content("waiting")]))


def test_an_interrupted_release_leaves_nothing(workspace, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    approve_new(workspace, 0)
    monkeypatch.setattr(StagedRelease, "seal", interrupt)
    with pytest.raises(KeyboardInterrupt):
        workspace.releases.create()
    assert not list(workspace.root.rglob("instances.jsonl"))


def test_a_release_killed_at_its_last_step_leaves_nothing_and_can_be_made_again(workspace, first):
    approve_new(workspace, "new")
    dies = (
        "import os, pathlib, sys; from rubricsmith.workspace import Workspace; "
        "pathlib.Path.rename = lambda *_: os._exit(9); Workspace(sys.argv[1]).releases.create()"
    )
    assert subprocess.run([sys.executable, "-c", dies, workspace.root]).returncode == 9
    assert [path.name for path in workspace.releases.folder.iterdir()] == ["1.0.0"]
    approve_new(workspace, "newer")
    assert (workspace.releases.create().version, workspace.releases.verify("1.1.0")) == ("1.1.0", [])


def test_diff_shows_changes_by_field(cli, workspace, first):
    rubric = make_instance(0).score_rubric.model_copy(update={"score5_description": "It is [red]perfect\x1b[2J."})
    edit(workspace, ID(0), system_prompt="You help people plan their week.", score_rubric=rubric)
    retire(workspace, ID(2))
    approve_new(workspace, "new")
    workspace.releases.create()
    diff = cli("release", "diff", "1.0.0", "latest", "--json").json
    assert (diff["level"], diff["added"], diff["removed"]) == ("major", [ID(3)], [ID(2)])
    assert [change["field"] for change in diff["edited"][0]["fields"]] == [
        "system_prompt",
        "score_rubric.score5_description",
    ]
    shown = cli("release", "diff", "1.0.0", "2.0.0").out
    assert "their [-day-]{+week+}." in shown
    assert "[red]perfect" in shown
    assert "\x1b" not in shown


def test_errata_sit_beside_the_release_and_follow_the_instance_until_it_is_fixed(cli, workspace, first, tmp_path):
    frozen = files_in(first.path)
    for _ in range(2):
        assert len(cli("release", "errata", "1.0.0", ID(1), "--note", "Wrong sum.", "--json").json) == 1
    assert files_in(first.path) == frozen
    assert cli("release", "errata", "1.0.0", "nope", "--note", "x").code == 2
    approve_new(workspace, "new")
    assert ID(1) in cli("release", "create").err
    assert f"{ID(1)}: Wrong sum." in cli("export", "1.1.0", "--format", "jsonl", "--out", tmp_path / "x.jsonl").err
    edit(workspace, ID(1), reference_answer="The right sum.")
    assert workspace.releases.create().errata() == []


def test_a_deleted_release_can_be_made_anew(workspace, first):
    shutil.rmtree(first.path)
    approve_new(workspace, "new")
    assert (workspace.releases.create().manifest.instances, workspace.releases.verify()) == (4, [])


def test_croissant_states_the_day_of_the_release(workspace, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    approve_new(workspace, "new")
    assert (
        json.loads((workspace.releases.create().path / "croissant.json").read_bytes())["datePublished"] == "2023-11-14"
    )
