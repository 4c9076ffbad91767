import pytest

from rubricsmith import Workspace
from rubricsmith_tui.views.word_diff import word_diff
from tests.factories import make_instance, make_workspace
from tests.releases.helpers import edit, fill


@pytest.fixture
def changed(workspace):
    fill(workspace, [make_instance(number) for number in range(3)], license="MIT")
    workspace.releases.create()
    fill(workspace, [make_instance(number, language="ko") for number in (3, 4)], license="MIT")
    workspace.reviewer("reviewer-a").retire("planning_travel_plan_0", reason="The museum *closed* in 2020.")
    edit(workspace, "planning_travel_plan_1", input="Plan a week.")
    return workspace


def test_a_dry_run_shows_the_very_release_that_follows(cli, changed):
    preview = cli("release", "create", "--dry-run", "--json", at=changed.root).json
    assert [release.version for release in changed.releases.list()] == ["1.0.0"]
    for line in (
        "- Added 2 to planning/travel_plan in Korean: planning_travel_plan_3, planning_travel_plan_4",
        "- Edited planning_travel_plan_1: input",
        r"- Removed planning_travel_plan_0: The museum \*closed\* in 2020.",
    ):
        assert line in preview["changelog"].splitlines()
    made = cli("release", "create", "--json", at=changed.root).json
    assert made == {name: preview[name] for name in made}
    assert (changed.releases.get().path / "README.md").read_text() == preview["card"]


def test_a_diff_against_the_workspace_is_that_of_the_next_release(cli, changed):
    pending = cli("release", "diff", "1.0.0", "--json", at=changed.root).json
    assert (pending["level"], pending["edited"][0]["fields"][0]["after"]) == ("major", "Plan a week.")
    assert pending == cli("release", "diff", "1.0.0", changed.releases.create().version, "--json", at=changed.root).json
    assert "No difference" in cli("release", "diff", "latest", at=changed.root).out


def test_a_dry_run_holds_back_the_private_share_and_makes_nothing_private(tmp_path):
    with make_workspace(tmp_path / "bench", "private_share = 0.0\n") as workspace:
        fill(workspace, [make_instance(number) for number in range(12)], license="MIT")
    config = workspace.root / "rubricsmith.toml"
    config.write_text(config.read_text().replace("private_share = 0.0", "private_share = 0.5"))
    with Workspace(workspace.root) as workspace:
        preview = workspace.releases.make(dry_run=True)
        assert 0 < preview.private == 12 - preview.instances
        assert not any(candidate.private for candidate in workspace.candidates())
        assert workspace.releases.make() == preview


def test_a_change_in_a_formula_is_shown_without_marks():
    shown = word_diff("So x = 3^{\x0crac{2}{3}}.", r"So x = 3^{\frac{2}{3}}.").plain
    assert shown.splitlines() == ["- So x = 3^{␌rac{2}{3}}.", r"+ So x = 3^{\frac{2}{3}}."]
