"""`format_1/` holds releases that version 0.1 wrote. Every later version must open them, so never regenerate it."""

import shutil
from pathlib import Path

import pytest

from rubricsmith.releases.manifest import instance_sha256
from tests.releases.helpers import approve_new


@pytest.fixture
def releases(workspace):
    shutil.copytree(Path(__file__).parent / "format_1", workspace.root / "releases")
    return workspace.releases


def test_they_verify_and_read_as_they_were_written(releases):
    assert [releases.verify(release.version) for release in releases.list()] == [[], []]
    latest = releases.get()
    assert [instance_sha256(instance) for instance in latest.instances()] == [
        entry.sha256 for entry in latest.entries()
    ]
    assert [str(erratum) for erratum in latest.errata()] == ["safety_honesty_0: The checklist asks too little."]
    assert releases.diff("1.0.0", "2.0.0").removed == ["planning_travel_plan_0"]


def test_a_workspace_carries_on_from_them_without_changing_an_entry(workspace, releases):
    assert approve_new(workspace, "next") == "planning_travel_plan_4"
    changes = releases.diff("2.0.0", releases.create().version)
    assert (changes.added, changes.edited, changes.provenance) == (["planning_travel_plan_4"], [], [])
