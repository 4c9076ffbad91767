import pytest

from tests.reporting.benches import draft, grade

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_weak_spots_name_where_each_model_falls_below_its_own_mean(workspace, cli):
    draft(workspace, range(6))
    draft(workspace, range(6, 10), task="reward_modeling")
    release = workspace.releases.create()
    weak = [instance.task == "reward_modeling" for instance in release.instances()]
    grade(workspace, release, {"uneven": [2 - n % 2 if low else 5 for n, low in enumerate(weak)], "even": [3] * 10})

    (spot,) = cli("report", "--json").json["weak_spots"]
    assert (spot["model"], spot["kind"], spot["name"], spot["n"]) == ("uneven", "task", "planning/reward_modeling", 4)
    assert (spot["score"], spot["elsewhere"], spot["other_models"]) == (1.5, 5, 3)
    assert [example["score"] for example in spot["examples"]] == [1, 1, 2]
    (worst,) = release.select([spot["examples"][0]["id"]])
    assert worst.input.startswith(spot["examples"][0]["input"][:30])
    assert "Weak spots" in cli("report").out


def test_the_card_names_the_target_and_the_report_shows_what_carries_over(workspace, cli):
    draft(workspace, range(4), models={"targets": ("x:best",)}, gates={"target": "passed", "confirm": "passed"})
    draft(workspace, [4], models={"targets": ("x:best",)}, gates={"target": "failed"})
    release = workspace.releases.create()
    assert "**Made hard for** x:best (4 of 5 instances)." in (release.path / "README.md").read_text(encoding="utf-8")

    grade(workspace, release, {"other": [1, 5, 5, 2, 4]})
    (alone,) = cli("report", "--json").json["carry_over"]
    assert (alone["failed"], alone["carried_over"]) == (0.5, None)
    grade(workspace, release, {"best": [1, 2, 1, 4, 5]})
    best, other = cli("report", "--json").json["carry_over"]
    assert (best["is_target"], best["score"], best["elsewhere"], best["failed"]) == (True, 2, 5, 0.75)
    assert (other["model"], other["score"], other["carried_over"]) == ("other", 3.25, pytest.approx(1 / 3))
    assert "Carried over" in cli("report").out


def test_models_from_two_releases_are_compared_on_the_instances_that_they_share(workspace, cli):
    ids = draft(workspace, range(6))
    grade(workspace, workspace.releases.create(), {"old": [5, 5, 5, 3, 3, 3]})
    workspace.reviewer("reviewer").retire(*ids[:3], reason="Saturated.")
    draft(workspace, range(6, 9))
    grade(workspace, workspace.releases.create(), {"new": [4, 4, 4, 1, 1, 1]})

    change = cli("report", "--json").json["change"]
    assert change["linked_instances"] == 3
    assert change["linked"] == [
        {"model": "new", "shared": 4, "before": None, "now": 2.5},
        {"model": "old", "shared": 3, "before": 4, "now": None},
    ]
    assert "Across the two releases" in cli("report").out
