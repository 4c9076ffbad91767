import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from rubricsmith import UserError, Workspace
from rubricsmith.domain.instances import ChecklistItem
from tests.factories import add_candidates, make_content, make_instance
from tests.releases.helpers import files_in, fill

INVALID = [
    {"input": ""},
    {"input": None},
    {"reference_answer": 7},
    {"score_rubric": None},
    {"score_rubric": {"criteria": " "}},
    {"checklist": [{"question": "", "weight": "heavy"}, 3]},
    {"inptu": "A misspelt field."},
]


@pytest.mark.parametrize(
    "changes", [*INVALID, {"input": "\ud800"}, {"checklist": (ChecklistItem.model_construct(question="", weight=1),)}]
)
def test_an_invalid_edit_is_refused_and_changes_nothing(workspace, changes):
    (id,) = add_candidates(workspace, [make_content()])
    with pytest.raises(UserError, match="not valid"):
        workspace.reviewer("ada").edit(id, make_content().model_copy(update=changes))
    assert workspace.candidate(id).revision == 1


def test_an_instance_can_be_given_as_an_edit(workspace):
    (id,) = add_candidates(workspace, [make_content()])
    workspace.reviewer("ada").edit(id, make_instance(4))
    assert workspace.dossier(id).content == make_instance(4).content


@pytest.mark.parametrize("changes", INVALID)
def test_invalid_content_that_is_stored_already_can_be_read_and_repaired(cli, workspace, changes):
    (id,) = add_candidates(workspace, [make_content()])
    with closing(sqlite3.connect(workspace.state_folder / "workspace.db")) as database, database:
        database.execute("UPDATE revisions SET content = ?", [json.dumps(make_content().model_dump() | changes)])
    assert (cli("show", id).code, cli("approve", id, "--force").code) == (0, 2)
    workspace.reviewer("ada").edit(id, make_content())
    assert (cli("approve", id, "--force").code, cli("release", "create").code) == (0, 0)


def test_every_finding_that_an_approval_passes_over_is_in_the_release(workspace, monkeypatch):
    from rubricsmith.domain.candidates import Assessment
    from rubricsmith.domain.findings import Finding

    ids = add_candidates(workspace, [make_content(0), make_content(1)])
    warned = Assessment(status="flagged", findings=(Finding(check="too_easy", severity="warning", message="Easy."),))
    monkeypatch.setattr(workspace.assessor, "current", lambda candidate: warned)
    workspace.reviewer("ada").approve(*ids, force=True)
    workspace.reviewer("ada").approve(ids[0])
    release = workspace.releases.create()
    assert [entry.overrode for entry in release.entries()] == [("too_easy",)] * 2
    assert "missing evidence: 2 instances" in (release.path / "README.md").read_text()


@pytest.mark.parametrize("size", [0, 1, 5000])
def test_a_database_that_was_cut_short_is_not_taken_for_a_new_one(cli, workspace, size):
    fill(workspace, [make_instance(0)])
    workspace.close()
    os.truncate(path := workspace.state_folder / "workspace.db", size)
    outcome = cli("status")
    assert (outcome.code, "restore" in outcome.err, path.stat().st_size) == (1, True, size)


@pytest.mark.skipif(os.name != "posix", reason="it takes permissions away with chmod")
@pytest.mark.parametrize("is_a_clone", [False, True])
def test_a_read_only_workspace_can_be_read_exported_and_backed_up(workspace, tmp_path, is_a_clone):
    fill(workspace, [make_instance(0)])
    workspace.releases.create()
    workspace.close()
    if is_a_clone:
        shutil.rmtree(workspace.state_folder)
    # Root ignores permissions until it gives that power up.
    unprivileged = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    if unprivileged and not shutil.which("setpriv"):
        pytest.skip("root cannot give up its powers here")
    id = "planning_travel_plan_0"
    commands = [["status"], ["show", id], ["release", "verify"], ["export", "--format", "csv", "--out", "a.csv"]]
    commands += [["backup", "b.zip"], ["retire", id, "--reason", "Old."]]
    script = (
        f"from rubricsmith_tui.cli.app import run; print([run(['-C', 'bench', *each]) for each in {commands}], end='')"
    )
    before = files_in(workspace.root)
    subprocess.run(["chmod", "-R", "a-w", workspace.root], check=True)
    ran = subprocess.run([*unprivileged, sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", workspace.root], check=True)
    assert ran.stdout.endswith("[0, 0, 0, 0, 0, 1]"), ran.stderr
    assert ("read-only" in ran.stderr, files_in(workspace.root)) == (True, before)


@pytest.mark.parametrize(("kind", "journal"), [("nfs4", "delete"), ("fuse.sshfs", "delete"), ("ext4", "wal")])
def test_the_write_ahead_log_is_not_used_on_a_network_file_system(workspace, monkeypatch, kind, journal):
    fill(workspace, [make_instance(0)])
    workspace.close()
    mounts = [("/", "ext4"), (str(workspace.root), kind)]
    listed = [SimpleNamespace(mountpoint=place, fstype=fstype, opts="rw") for place, fstype in mounts]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: listed)
    with Workspace(workspace.root) as moved:
        for instance in moved.instances():
            moved.reviewer("ada").edit(instance.id, make_content(1))
        assert moved.database.read(lambda c: c.exec_driver_sql("PRAGMA journal_mode").scalar()) == journal
