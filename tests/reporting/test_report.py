import re

import pytest

from rubricsmith.store import blind_scores
from tests.evaluation import benches as served
from tests.factories import make_content, make_workspace
from tests.reporting.benches import draft, grade, spend

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

STRONG = [5, 5, 4, 5, 4, 5, 5, 4, 5, 5, 5, 2]
WEAK = [5, 2, 1, 2, 2, 1, 3, 1, 2, 2, 1, 4]


@pytest.fixture
def release(workspace):
    """Ten planning instances in English, and two reasoning ones in Korean."""
    draft(workspace, range(10), drafter="x:strong", models={"panel": ("vllm:WEAK",)})
    draft(workspace, [10, 11], capability="reasoning", task="deductive", language="ko")
    return workspace.releases.create()


@pytest.fixture
def report(cli):
    def run(*options):
        outcome = cli("report", "--json", *options)
        assert outcome.code == 0, outcome.err
        assert cli("report", *options).code == 0
        return outcome.json

    return run


def means(result):
    return {standing["model"]: standing["mean"] for standing in result["leaderboard"]}


def test_a_real_evaluation_is_reported_with_its_scores_and_cost(tmp_path, server, cli, report):
    server.responder = served.respond
    with served.configure(tmp_path / "bench", server) as workspace:
        served.release(workspace, served.INSTANCES)
    assert cli("evaluate", "--model", "strong", "weak").code == 0
    result = report()
    assert means(result) == {"strong": 5, "weak": 2}
    assert result["funnel"]["evaluation"]["cost_usd"] == pytest.approx(server.bill_usd)
    assert result["funnel"]["total"]["calls"] == 0


def test_the_leaderboard_ranks_only_what_the_paired_tests_show(workspace, release, report):
    grade(workspace, release, {"weak": WEAK, "strong": STRONG, "twin": [4, *STRONG[1:]]})
    result = report()
    assert [(s["model"], s["best_rank"], s["worst_rank"]) for s in result["leaderboard"]] == [
        ("strong", 1, 2),
        ("twin", 1, 2),
        ("weak", 3, 3),
    ]
    assert all(s["low"] < s["mean"] < s["high"] for s in result["leaderboard"])
    assert result["separability"] == {"pairs": 3, "separated": 2, "share": pytest.approx(2 / 3)}
    assert result["warnings"] == []


def test_scores_are_broken_down_by_capability_and_language(workspace, release, report):
    grade(workspace, release, {"weak": WEAK, "strong": STRONG})
    result = report()
    found = {part["name"]: part["scores"]["strong"]["mean"] for part in result["capabilities"] + result["languages"]}
    assert found == {"planning": 4.7, "reasoning": 3.5, "en": 4.7, "ko": 3.5}


def test_abstentions_are_counted_and_never_averaged_in(workspace, release, report):
    grade(workspace, release, {"strong": [None, None, *[4] * 10], "mute": [None] * 12})
    result = report()
    assert [(s["mean"], s["n"], s["abstained"]) for s in result["leaderboard"]] == [(4, 10, 2), (None, 0, 12)]
    assert (result["judges"][0]["abstentions"], result["judges"][0]["verdicts"]) == (14, 24)


def test_a_judge_that_always_abstains_gives_no_figures(workspace, release, report):
    grade(workspace, release, {"strong": [None] * 12, "weak": [None] * 12})
    assert means(report()) == {"strong": None, "weak": None}


def test_protocols_are_kept_apart_and_biggen_averages_capabilities(workspace, release, report):
    grade(workspace, release, {"strong": STRONG}, protocol="biggen")
    grade(workspace, release, {"strong": STRONG})
    assert means(report("--protocol", "default")) == {"strong": 4.5}
    result = report("--protocol", "biggen")
    assert means(result) == {"strong": pytest.approx(4.1)}
    assert "default protocol are left out" in result["warnings"][0]


def test_models_that_drafted_or_filtered_are_marked(workspace, release, cli):
    grade(workspace, release, {"strong": STRONG, "weak": WEAK, "outsider": WEAK})
    marks = {s["model"]: (s["drafted"], s["filtered"]) for s in cli("report", "--json").json["leaderboard"]}
    assert marks == {"strong": (10, 0), "weak": (0, 10), "outsider": (0, 0)}
    assert "drafted 10" in cli("report").out


def test_saturated_and_inverted_instances_are_named(workspace, release, report):
    grade(workspace, release, {"strong": STRONG, "weak": WEAK})
    ids, result = [instance.id for instance in release.instances()], report()
    assert [suspect["id"] for suspect in result["saturated"]] == [ids[0]]
    assert [(s["id"], s["weakest"], s["strongest"]) for s in result["inverted"]] == [(ids[11], 4, 2)]


def test_suspects_wait_for_review_until_a_person_keeps_them(workspace, release, cli):
    grade(workspace, release, {"strong": STRONG, "weak": WEAK})
    saturated, *_, inverted = (instance.id for instance in release.instances())
    assert cli("report", "--queue", "inverted", "--json").json["queued"] == [inverted]
    assert not workspace.candidate(saturated).queued
    assert "the weakest third of the models scored 4.0" in " ".join(cli("show", inverted).out.split())
    assert len(list(workspace.instances())) == 12

    workspace.reviewer("bo").approve(inverted, force=True)
    assert cli("report", "--queue", "inverted", "saturated", "--json").json["queued"] == [saturated]
    assert not workspace.candidate(inverted).queued


def test_a_suspect_that_was_rewritten_since_is_not_queued(workspace, release, cli):
    grade(workspace, release, {"strong": STRONG, "weak": WEAK})
    reviewer, id = workspace.reviewer("bo"), next(iter(release.instances())).id
    reviewer.approve(reviewer.edit(id, make_content(99)), force=True)
    assert cli("report", "--queue", "saturated", "--json").json["queued"] == []


def test_models_scored_by_different_judges_are_never_compared(workspace, release, report):
    grade(workspace, release, {"strong": STRONG}, judge="kind")
    grade(workspace, release, {"weak": WEAK}, judge="harsh")
    result = report()
    assert (list(means(result)), result["comparisons"]) == (["weak"], [])
    assert result["set_aside"] == [{"model": "strong", "judges": ["kind"], "mean": 4.5, "n": 12}]
    assert list(means(report("--judge", "kind"))) == ["strong"]


def test_a_harsh_judge_that_abstains_on_one_model_does_not_lift_it(workspace, release, report):
    grade(workspace, release, {"a": [5] * 12, "b": [5] * 12}, judge="kind")
    grade(workspace, release, {"a": [1] * 12, "b": [1, 1, 1, *[None] * 9]}, judge="harsh")
    assert means(report()) == {"a": 4.5, "b": 4.5}


def test_missing_the_hard_instances_gains_no_rank(workspace, release, report):
    lucky, few = [*[4] * 9, None, None, None], [5, 5]
    grade(workspace, release, {"steady": [*[4.5] * 9, 1, 1, 1], "lucky": lucky, "few": few})
    result = report()
    assert [(s["model"], s["mean"], s["n"], s["scored"], s["worst_rank"]) for s in result["leaderboard"]] == [
        ("steady", 4.5, 9, 12, 1),
        ("lucky", 4, 9, 9, 2),
        ("few", 5, 2, 2, None),
    ]
    assert [score["mean"] for score in result["capabilities"][0]["scores"].values()] == [None, 4, 4.5]


@pytest.mark.parametrize("sources_are_released", [True, False])
def test_translations_of_one_instance_count_as_one_draw(workspace, report, sources_are_released):
    for seed, source in enumerate(draft(workspace, range(4), approve=sources_are_released)):
        for step, language in enumerate(("ko", "ja", "fr")):
            (source,) = draft(workspace, [10 * (seed + 1) + step], language=language, source=source)
    release = workspace.releases.create()
    grade(workspace, release, {"strong": [4] * 16, "weak": [3] * 16})
    assert report()["comparisons"][0]["p"] == 2 / 2**4


def test_only_judges_of_every_model_count_unless_others_are_named(workspace, release, report):
    grade(workspace, release, {"strong": [4] * 12, "weak": [2] * 12})
    grade(workspace, release, {"weak": [5] * 12}, judge="kind")
    result = report()
    assert (means(result), result["jury"]) == ({"strong": 4, "weak": 2}, ["judge"])
    assert "not having scored every model: kind" in result["warnings"][0]
    result = report("--judge", "judge", "kind")
    assert means(result) == {"weak": 3.5}
    assert "not compared: strong" in result["warnings"][0]


def test_a_model_scored_only_by_its_own_family_gets_a_warning(workspace, release, report):
    grade(workspace, release, {"acme-small": WEAK, "other": STRONG}, judge="acme-large")
    assert report()["warnings"] == ["Scored only by judges of their own family, which may favour them: acme-small."]


def test_partial_evaluations_and_errata_get_a_warning(workspace, release, report):
    grade(workspace, release, {"strong": STRONG[:8], "weak": WEAK[:4]})
    workspace.releases.add_errata(release.version, [next(release.instances()).id], "The reference is wrong.")
    coverage, evaluated, errata = report()["warnings"]
    assert "lack some scores: 1 of 2" in coverage
    assert "Only 8 of the 12" in evaluated
    assert "planning_travel_plan_0" in errata


def test_judges_are_compared_with_each_other_and_with_blind_scores(workspace, release, report):
    grade(workspace, release, {"model": [2, 3, 4, 5]}, judge="kind")
    grade(workspace, release, {"model": [1, 2, 3, 4]}, judge="stern")
    for candidate, score in zip(workspace.candidates(), (1, 2, 3), strict=False):
        given = {"revision": 1, "reviewer": "reviewer", "model": "x:model", "created_at": 0}
        blind = blind_scores.BlindScore(candidate=candidate.id, score=score, judges={"x:kind": 6 - score}, **given)
        workspace.database.write(lambda connection, blind=blind: blind_scores.save(connection, blind))
    result = report()
    (pair,), (people,) = result["judge_pairs"], result["reviewer_agreement"]
    assert (pair["pearson"], pair["mean_difference"], pair["n"]) == (pytest.approx(1), 1, 4)
    assert (people["judge"], people["pearson"], people["n"]) == ("x:kind", pytest.approx(-1), 3)


def test_drafters_are_compared_by_yield_cost_and_diversity(workspace, report):
    varied = draft(workspace, [1, 2], drafter="x:varied")
    failed = draft(workspace, [3, 4], drafter="x:varied", gates={"screen": "failed"}, approve=False)
    same = draft(workspace, [5, 5], drafter="x:same", approve=False)
    spend(workspace, varied + failed, "draft", 0.25)
    spend(workspace, varied, "judge", 1)
    spend(workspace, same, "judge", None)
    result = report()
    first, second = result["drafters"]
    assert (first["approved_share"], first["cost_per_approved_usd"], first["diversity"] > 0.5) == (0.5, 1.5, True)
    assert (second["approved"], second["undecided"], second["cost_usd"], second["diversity"]) == (0, 2, None, 0)
    funnel = result["funnel"]
    assert funnel["statuses"] == {"approved": 2, "filtered": 2, "ready": 2}
    assert (funnel["gates"][0]["passed"], funnel["gates"][0]["failed"]) == (4, 2)
    assert {step: cost["cost_usd"] for step, cost in funnel["steps"].items()} == {"draft": 1, "judge": None}
    assert funnel["total"] == {"calls": 8, "tokens": 8000, "cost_usd": None}


@pytest.fixture
def successor(workspace, release):
    """The first instance is edited, and eight are added at the end."""
    reviewer = workspace.reviewer("reviewer")
    reviewer.approve(reviewer.edit(next(release.instances()).id, make_content("edited")), force=True)
    draft(workspace, range(20, 28), capability="safety", task="honesty")
    grade(workspace, release, {"strong": [1, *[3] * 11], "weak": [3] * 12})
    return workspace.releases.create()


def test_the_change_is_measured_on_unchanged_instances(workspace, successor, report):
    grade(workspace, successor, {"strong": [5, *[4] * 11, *[5] * 8], "weak": [1, *[4] * 11, *[1] * 8]})
    result = report()
    change = result["change"]
    assert (change["added"], change["edited"], change["unchanged"], result["warnings"]) == (8, 1, 11, [])
    assert [(s["before"], s["now"], s["n"]) for s in change["shifts"]] == [(3, 4, 11)] * 2
    assert (change["separability_unchanged"]["share"], change["separability_new"]["share"]) == (0, 1)


def test_a_change_of_judge_between_releases_is_no_change_of_the_model(workspace, successor, report):
    grade(workspace, successor, {"strong": [4] * 20}, judge="newer")
    result = report()
    assert (result["change"]["shifts"], "are not compared: strong" in result["warnings"][0]) == ([], True)


def test_the_new_instances_are_counted_as_far_as_they_were_scored(workspace, successor, cli):
    grade(workspace, successor, {"strong": [5] * 15, "weak": [1] * 15})
    change = cli("report", "--json").json["change"]
    assert (change["scored_unchanged"], change["scored_new"]) == (11, 4)
    assert re.search(r"Together.* 15\s*\n", cli("report").out)


def test_the_latest_evaluated_release_is_reported_unless_one_is_named(release, successor, report):
    result = report()
    assert (result["release"], result["change"]) == (release.version, None)
    assert f"{successor.version}, has not been evaluated" in result["warnings"][0]
    assert report("--release", successor.version)["leaderboard"] == []


def test_responses_outside_any_release_are_reported_apart(workspace, release, report):
    grade(workspace, release, {"visitor": STRONG}, label="")
    assert (report()["release"], means(report())) == (None, {"visitor": 4.5})
    grade(workspace, release, {"weak": WEAK})
    assert (list(means(report())), list(means(report("--release", "none")))) == (["weak"], ["visitor"])


def test_the_private_split_is_reported_only_when_asked_for(tmp_path, report):
    with make_workspace(tmp_path / "bench", "private_share = 0.5\n") as workspace:
        draft(workspace, range(12))
        version = workspace.releases.create().version
        grade(workspace, workspace.releases.get(private=True), {"model": [2] * 12}, label=f"{version}+private")
    assert report()["leaderboard"] == []
    assert means(report("--private-split")) == {"model": 2}


def test_an_empty_workspace_says_what_to_do_next(workspace, cli):
    outcome = cli("report")
    assert (outcome.code, "rubricsmith evaluate" in " ".join(outcome.out.split())) == (0, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--judge", "jugde"), "Did you mean 'judge'?"),
        (("--release", "9.0.0"), "no release 9.0.0"),
        (("--out", "a.toml"), ".html"),
    ],
)
def test_a_wrong_option_is_explained(workspace, release, cli, options, cause):
    grade(workspace, release, {"weak": WEAK})
    outcome = cli("report", *options)
    assert (outcome.code, cause in outcome.err) == (2, True)
