import itertools

import pytest

from rubricsmith_tui.views.word_diff import word_diff
from tests.loopback import Answer
from tests.simulated.hardness import SLIP, TARGET, HardWorld, load_in
from tests.simulated.recognising import template_of

TASK = "planning/travel_plan"
HARD = ("generate", TASK, "--hard-for", TARGET, "--json")
ONE = (*HARD, "-n", 1, "--max-attempts", 1)
NO_PANEL = "[gates]\npanel = false\nprobe = false\n"


@pytest.fixture
def world(server):
    server.responder = HardWorld()
    return server.responder


def sent(server, template):
    return [call for call in server.calls if template_of(call) == template]


def only(workspace):
    (candidate,) = workspace.candidates()
    return workspace.dossier(candidate.id)


def answering(server, world, qualities):
    """The target's answers have these qualities, in the order in which it is asked."""
    qualities, numbers = iter(qualities), itertools.count()
    server.responder = lambda call: (
        f"Order {next(numbers)}. {SLIP} (quality {next(qualities)})" if call.model == TARGET else world(call)
    )


def test_an_easy_draft_is_hardened_until_the_target_fails_it(bench, cli, server):
    workspace = bench()
    run = cli(*HARD, "-n", 2)
    assert (run.code, run.json["counts"]) == (0, {"ready": 2})
    target = run.json["target"]
    assert (target["model"], target["first_score"], target["candidates"]) == (TARGET, 5, 2)
    assert 1 <= target["confirmed_score"] <= 2

    dossier = workspace.dossier(workspace.candidates()[0].id)
    easy, hard = dossier.revisions
    assert (easy.assessment.reason, hard.note[:9]) == ("target_passed", "Hardened:")
    assert dossier.reference_basis == "confirmed"
    failure = dossier.assessment.targets[TARGET].failure
    assert (failure.kind, failure.quote) == ("overlooks opening hours", SLIP)
    assert all("The bank comes first." in call.last for call in sent(server, "harden/instance"))


def test_an_easy_draft_pays_for_one_answer_and_one_verdict(bench, cli, server):
    bench("[gates]\nmax_hardenings = 0\n")
    assert cli(*ONE).json["reasons"] == {"filtered": {"target_passed": 1}}
    assert [call.model for call in server.calls if call.model != "writer"] == [TARGET, "judge"]


def test_a_dry_run_counts_the_target_and_the_hardening(bench, cli):
    bench(NO_PANEL)
    plain, hard = ("generate", TASK, "--json", "-n", 6, "--max-attempts", 6), (*HARD, "-n", 6, "--max-attempts", 6)
    expected = cli(*hard, "--dry-run").json
    cli(*plain)
    assert cli(*hard, "--dry-run").json == expected
    usual = cli(*plain, "--dry-run").json
    run = cli(*hard).json
    assert expected["calls"] == pytest.approx(run["calls"], rel=0.3)
    assert expected["calls"] > 3 * usual["calls"]
    assert cli(*hard, "--dry-run").json["calls"] == run["calls"]
    assert cli(*plain, "--dry-run").json == usual


def test_the_rubric_is_written_for_the_expected_mistake_and_never_for_the_targets_answer(bench, cli, server):
    bench(NO_PANEL)
    cli(*ONE)
    written = [call.text for call in server.calls if call.model == "writer"][-1]
    assert "It leaves the bank until it has shut." in written
    assert "The bank comes first." not in written


def test_a_target_that_never_fails_ends_the_run_with_a_shortfall(bench, cli, server, world):
    bench()
    world.step = 0
    run = cli(*HARD, "-n", 2)
    assert (run.code, run.json["counts"]) == (1, {"filtered": 8})
    assert f"The target, {TARGET}, did not fail 8 of them" in run.json["shortfall"]
    assert (run.json["target"]["first_score"], run.json["target"]["confirmed_score"]) == (5, None)
    assert len(sent(server, "harden/instance")) == 8 * 3
    assert not [call for call in server.calls if call.model == "critic"]


@pytest.mark.parametrize(
    ("qualities", "status"), [((1, 5, 5), "filtered"), ((1, 1, 5, 5), "filtered"), ((1, 5, 1, 1, 1, 1), "ready")]
)
def test_the_failure_has_to_recur(bench, cli, server, world, qualities, status):
    bench(NO_PANEL + "max_hardenings = 0\n")
    answering(server, world, qualities)
    assert cli(*ONE).json["counts"] == {status: 1}


def test_the_reported_score_comes_from_answers_that_decide_nothing(bench, cli, server, world):
    bench(NO_PANEL)
    answering(server, world, (1, 1, 1, 5, 4))
    run = cli(*ONE).json
    assert (run["counts"], run["target"]["first_score"], run["target"]["confirmed_score"]) == ({"ready": 1}, 1, 4.5)


def test_an_evaluation_is_not_given_an_answer_that_was_selected(bench, cli, server, world):
    workspace = bench(NO_PANEL)
    answering(server, world, (1, 1, 1, 1, 1, 5, 5, 5))
    cli(*ONE)
    cli("approve", only(workspace).candidate.id)
    cli("release", "create")
    assert cli("evaluate", "--model", TARGET, "--samples", 3).code == 0
    assert cli("report", "--json").json["leaderboard"][0]["mean"] == 5


def test_max_score_sets_what_counts_as_a_failure(bench, cli, server, world):
    bench(NO_PANEL + "max_hardenings = 0\n")
    answering(server, world, itertools.repeat(3))
    assert cli(*ONE).json["counts"] == {"ready": 1}
    assert cli(*ONE, "--max-score", 2).json["counts"] == {"filtered": 1}


def test_every_target_has_to_fail(bench, cli, world):
    bench(NO_PANEL + "max_hardenings = 1\n")
    world.abilities["middle"] = 50
    run = cli(*ONE, "--hard-for", "middle").json
    assert (run["counts"], [each["model"] for each in run["targets"]]) == ({"filtered": 1}, [TARGET, "middle"])
    world.abilities["middle"] = -50
    run = cli(*ONE, "--hard-for", "middle").json
    assert run["counts"] == {"ready": 1}
    assert run["target"]["confirmed_score"] == max(each["confirmed_score"] for each in run["targets"])


def test_a_task_can_name_its_own_target(bench, cli):
    workspace = bench(NO_PANEL)
    spec = workspace.catalog.get("planning", "travel_plan")
    workspace.catalog.add(spec.model_copy(update={"task": "hard_trips", "hard_for": (TARGET,), "max_score": 2}))
    run = cli("generate", "planning/hard_trips", TASK, "-n", 2, "--json").json
    assert (run["counts"], run["target"]["candidates"]) == ({"ready": 2}, 1)
    assert {c.task: c.origin.aim and c.origin.aim.max_score for c in workspace.candidates()} == {
        "hard_trips": 2,
        "travel_plan": None,
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--hard-for", "stong"), "Did you mean 'strong'?"),
        (("--hard-for", TARGET, "--max-score", 5), "from 1 to under 5"),
        (("--hard-for", TARGET, "--max-score", "nan"), "from 1 to under 5"),
        (("--max-score", 2), "Add --hard-for"),
    ],
)
def test_a_wrong_aim_is_refused_before_any_call(bench, cli, server, arguments, words):
    bench()
    refused = cli("generate", TASK, "-n", 1, *arguments)
    assert refused.code != 0
    assert words in " ".join(refused.err.split())
    assert not server.calls


@pytest.mark.parametrize("cause", ["ambiguity", "hidden_requirement", "obscurity", "length"])
def test_unfair_hardness_is_an_error_once_two_critics_see_it(bench, cli, server, world, cause):
    workspace = bench(NO_PANEL + "max_revisions = 0\n")
    world.cause = cause
    assert cli(*ONE).json["reasons"] == {"filtered": {f"hard_by_{cause}": 1}}
    assert only(workspace).assessment.faults[0].basis == "confirmed"

    server.responder = lambda call: (world if call.model == "critic" else HardWorld())(call)
    assert cli(*ONE).json["reasons"] == {"flagged": {f"hard_by_{cause}": 1}}


def test_hardening_by_bulk_is_caught_by_code(bench, cli, world):
    workspace = bench(NO_PANEL + "max_revisions = 0\n")
    world.padding = " ".join(f" Also fetch parcel {number * 7919} from gate {number}." for number in range(120))
    cli(*ONE)
    assert [(fault.check, fault.basis) for fault in only(workspace).assessment.faults] == [("hard_by_length", "proved")]


def test_a_wrong_reference_is_not_taken_for_hardness(bench, cli, world):
    bench(NO_PANEL + "max_revisions = 0\n")
    world.faults = {"wrong_reference": 1}
    assert cli(*ONE).json["reasons"] == {"filtered": {"wrong_reference": 1}}


def test_an_unconfirmed_reference_is_never_ready(bench, cli):
    bench(NO_PANEL + "verify = false\n")
    assert cli(*ONE).json["reasons"] == {"flagged": {"unconfirmed_reference": 1}}


def test_a_failure_that_cannot_be_quoted_is_never_ready(bench, cli, server, world):
    bench(NO_PANEL)
    server.responder = lambda call: "An order. (quality 1)" if call.model == TARGET else world(call)
    assert cli(*ONE).json["reasons"] == {"flagged": {"unquoted_failure": 1}}


def test_an_answer_that_ran_out_of_tokens_is_no_failure(bench, cli, server, world):
    bench(NO_PANEL)
    server.responder = lambda call: Answer("So (quality 1)", stop="length") if call.model == TARGET else world(call)
    run = cli(*ONE).json
    assert run["counts"] == {"incomplete": 1}
    assert "max_tokens" in run["shortfall"]


def test_a_program_supplies_the_data_and_the_result(bench, cli, server, world):
    workspace = bench(NO_PANEL)
    world.padding, world.program = " [[DATA]]", "data = f'There are {6 * 7} lanes.'\nprint('Shortest:', 2**10)"
    cli(*ONE)
    assert "There are 42 lanes." in only(workspace).content.input
    assert "Shortest: 1024" in sent(server, "draft/reference")[-1].last


def test_a_program_that_crashes_is_sent_back_and_never_leaves_a_hole_in_the_input(bench, cli, server, world):
    workspace = bench(NO_PANEL)
    world.padding, world.program = " [[DATA]]", "print(1 / 0)"
    assert cli(*ONE).json["reasons"] == {"filtered": {"target_passed": 1}}
    assert ["ZeroDivisionError" in call.last for call in sent(server, "harden/instance")] == [False, True, True]
    assert "[[DATA]]" not in only(workspace).content.input


@pytest.mark.parametrize(
    "task", ["reasoning/high_school_mwp", "tool_usage/api_documentation", "examples/support_conversation"]
)
def test_instances_of_every_shape_can_be_hardened(bench, cli, task):
    workspace = bench(NO_PANEL)
    assert cli("generate", task, "-n", 1, "--hard-for", TARGET, "--json").json["counts"] == {"ready": 1}
    easy, hard = (revision.content for revision in only(workspace).revisions)
    assert load_in(hard.input) > load_in(easy.input)
    assert (hard.scoring, bool(hard.tools), bool(hard.history)) == (easy.scoring, bool(easy.tools), bool(easy.history))


def test_a_run_that_is_stopped_while_hardening_resumes_without_paying_twice(bench, cli, server):
    bench(NO_PANEL, settings="retries = 0\nmax_tokens = 500\nprice = { input = 1.0, output = 4.0 }")
    budget, run = 0.012, cli(*ONE, "--budget", 0.012)
    assert run.json["counts"] == {"incomplete": 1}
    while run.code:
        budget += 0.003
        run = cli("resume", "--budget", budget, "--json")
    assert (run.json["counts"], run.json["target"]["first_score"]) == ({"ready": 1}, 5)
    assert len(sent(server, "harden/instance")) == 1
    assert sum(call.model == TARGET for call in server.calls) == 1 + 5


def test_replacing_the_target_brings_back_nothing_that_was_filtered(bench, cli, world):
    workspace = bench(NO_PANEL + "max_hardenings = 1\n")
    cli(*ONE)
    world.step = 0
    cli(*ONE)
    config = workspace.root / "rubricsmith.toml"
    config.write_text(
        config.read_text()
        .replace(f'model = "{TARGET}"', 'model = "stronger"')
        .replace(', "judge3"', "")
        .replace(", 'judge3'", "")
    )
    listed = cli("list", "--json").json
    assert sorted((row["status"], row["reason"]) for row in listed) == [
        ("filtered", "target_passed"),
        ("flagged", "target_gone"),
    ]


def test_the_reviewer_sees_the_failing_answer_beside_the_reference(bench, cli):
    workspace = bench(NO_PANEL)
    cli(*ONE)
    dossier = only(workspace)
    shown = cli("show", dossier.candidate.id).out
    assert shown.count("HARD FOR") == 1
    assert "overlooks opening hours: It reaches the bank after it has shut." in shown
    assert any("Here is an order" in line and dossier.reference[:12] in line for line in shown.splitlines())
    assert SLIP in cli("show", dossier.candidate.id, "--json").json["failing_answers"][0]["text"]


def test_a_text_that_was_written_anew_is_shown_whole():
    easy, hard = (". ".join(f"{word} {word}{n} {word}s" for n in range(9)) for word in ("stop", "van"))
    assert word_diff(easy, hard).plain == f"- {easy}\n+ {hard}"
    assert "[-stop3-]{+stop33+}" in word_diff(easy, easy.replace("3", "33")).plain
