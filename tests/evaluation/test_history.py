from functools import partial

import pytest

from rubricsmith.evaluation.history import abilities
from rubricsmith.store import evaluated, scores
from tests.evaluation.benches import IDS, INSTANCES, configure, judging, release
from tests.factories import make_instance


def test_saturated_instances_are_those_that_every_model_aces(bench, cli, server):
    assert bench.saturated().ids == []
    server.responder = judging(lambda call: 5 if INSTANCES[1].input in call.text or "worth 5" in call.last else 2)
    cli("evaluate", "--model", "strong", "weak")
    found = bench.saturated()
    assert (found.ids, found.warnings) == ([IDS[1]], [])


def test_an_instance_that_a_model_has_not_met_is_not_saturated(bench, cli, server):
    server.responder = judging(lambda call: 5)
    cli("evaluate", "--model", "strong")
    cli("evaluate", "--model", "weak", "--capability", "reasoning")
    found = bench.saturated()
    assert found.ids == [IDS[3]]
    assert "3 of 4" in found.warnings[0]


def test_different_judges_are_mixed_only_with_a_warning(bench, cli, server):
    configure(bench.root, server, judge_b={})
    server.responder = judging(lambda call: 2 if call.model == "judge-1" and "worth 2" in call.last else 5)
    cli("evaluate", "--model", "strong")
    cli("evaluate", "--model", "weak", "--judge", "judge_b")
    mixed = bench.saturated()
    assert mixed.ids == IDS
    assert "different judges" in mixed.warnings[0]

    cli("evaluate", "--model", "weak")
    shared = bench.saturated()
    assert (shared.ids, shared.warnings) == ([], [])


def test_a_name_that_stood_for_two_models_keeps_them_apart(bench, cli, server):
    cli("evaluate", "--model", "strong")
    configure(bench.root, server, strong={"model": "strong-2"})
    cli("evaluate", "--model", "strong")
    assert {(score.model, score.score) for score in bench.database.read(scores.listing)} == {
        ("strong (compatible:strong-1)", 5),
        ("strong (compatible:strong-2)", 2),
    }


def test_abilities_are_known_once_there_are_enough_scores(bench, cli):
    cli("evaluate", "--model", "strong", "weak")
    assert abilities(bench.config.models.values(), bench.database.read(scores.listing)) == {}
    release(bench, map(make_instance, range(3, 19)))
    cli("evaluate", "--model", "strong", "weak")
    assert abilities(bench.config.models.values(), bench.database.read(scores.listing)) == pytest.approx(
        {"compatible:strong-1": 5, "compatible:weak-1": 2}
    )


def test_a_model_with_only_a_few_answers_saturates_nothing(bench, cli):
    cli("evaluate", "--model", "strong", "--capability", "reasoning")
    found = bench.saturated()
    assert found.ids == []
    assert "only 1 of 4" in found.warnings[0]


def test_a_removed_evaluation_leaves_peoples_scores_and_other_models(bench, cli, server):
    cli("evaluate", "--model", "strong")
    cli("evaluate", "--model", "weak", "--capability", "reasoning", "--refine", 1)
    (answer,) = (each for each in bench.answers_to(IDS[3]) if each.place.model == "weak")
    bench.score_answer(answer, 3, "ada")
    tries = partial(bench.database.read, partial(evaluated.list_refinements, release="1.0.0", protocol="default"))
    assert tries()

    expected = {"removed": [{"model": "weak", "releases": ["1.0.0"], "answers": 1}]}
    assert cli("evaluate", "--remove", "weak", "--dry-run", "--json").json == expected
    assert bench.saturated().ids == []
    assert cli("evaluate", "--remove", "weak", "--json").json == expected
    assert (bench.saturated().ids, tries()) == (IDS, [])
    assert [standing["model"] for standing in cli("report", "--json").json["leaderboard"]] == ["strong"]

    paid = len(server.calls)
    cli("evaluate", "--model", "weak", "--capability", "reasoning")
    assert len(server.calls) == paid
    assert [each.people for each in bench.answers_to(IDS[3])] == [{}, {"ada": 3}]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("strong", "stong"), "Did you mean 'strong'?"),
        (("strong", "--release", "9.0.0"), "It has some in: 1.0.0"),
        (("strong", "--task", "travel_plan"), "whole evaluation"),
    ],
)
def test_a_removal_that_is_refused_removes_nothing(bench, cli, arguments, words):
    cli("evaluate", "--model", "strong")
    assert words in " ".join(cli("evaluate", "--remove", *arguments).err.split())
    assert len(bench.database.read(scores.listing)) == 4
