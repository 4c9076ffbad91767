import json

import pytest

from rubricsmith.store import runs, scores
from tests.evaluation.benches import IDS, INSTANCES, configure, grade, judging, respond
from tests.loopback import Answer, Fault


def evaluate(cli, *arguments):
    return cli("--json", "evaluate", *arguments)


def test_each_model_is_graded_on_each_instance_and_never_paid_for_twice(bench, cli, server):
    first = evaluate(cli, "--model", "strong", "weak")
    given = (("strong", 5), ("weak", 2))
    expected = [{"id": id, "model": model, "score": n, "fraction": None} for model, n in given for id in IDS]
    assert (first.code, first.json["scores"], first.json["calls"]) == (0, expected, 16)
    assert first.json["cost_usd"] == pytest.approx(server.bill_usd)

    second = evaluate(cli, "--model", "strong", "weak")
    assert (second.json["scores"], len(server.calls)) == (expected, 16)
    stored = bench.database.read(scores.listing)
    assert len(stored) == 8
    assert {(s.release, s.judge_identity, s.answer_length) for s in stored} == {
        (first.json["release"], "compatible:judge-1", len("An answer worth 5."))
    }


def test_abstentions_are_counted_and_left_out_of_the_mean(bench, cli, server):
    def undecided(call):
        return "Hard to say." if call.model == "judge-1" and INSTANCES[0].input in call.text else respond(call)

    server.responder = undecided
    result = evaluate(cli, "--model", "strong")
    assert [row["score"] for row in result.json["scores"]] == [None, 5, 5, 5]
    standing = result.json["models"][0]
    assert (result.code, standing["score"], standing["scored"], standing["abstained"]) == (0, 5, 3, 1)
    assert "the reply states no score (1)" in cli("evaluate", "--model", "strong").out


def test_a_run_that_scores_nothing_fails(bench, cli, server):
    server.responder = lambda call: "Hard to say."
    result = evaluate(cli, "--model", "strong")
    assert (result.code, result.json["abstentions"], result.json["models"][0]["score"]) == (1, 4, None)


@pytest.mark.parametrize("reply", [Answer("<think>Well", "cut_off"), Answer("", "cut_off"), "<think>Hm.</think>", " "])
def test_a_models_own_failure_to_answer_scores_1_without_a_judge(bench, cli, server, reply):
    server.responder = lambda call: reply if INSTANCES[0].input in call.text else respond(call)
    (standing,) = evaluate(cli, "--model", "strong").json["models"]
    judged = sum(call.model == "judge-1" for call in server.calls)
    assert (standing["score"], standing["failed"], standing["abstained"], judged) == (4, 1, 0, 3)


@pytest.mark.parametrize("words", ["", "Step one is"])
def test_the_judge_sees_a_refusal_as_one(bench, cli, server, words):
    def respond(call):
        if call.model == "judge-1":
            return grade(5 if "declined to answer" in call.last and words in call.last else 1)
        return Answer(words, "refusal")

    server.responder = respond
    assert evaluate(cli, "--model", "weak").json["models"][0]["score"] == 5


def test_an_over_long_prompt_affects_its_instance_alone(bench, cli, server):
    server.responder = lambda call: Fault("too_long") if INSTANCES[1].input in call.text else respond(call)
    assert [row["score"] for row in evaluate(cli, "--model", "weak").json["scores"]] == [2, None, 2, 2]
    assert bench.database.read(lambda connection: runs.listing(connection, unfinished=True)) == []


def test_samples_are_distinct_calls_and_each_judge_has_one_vote(bench, cli, server):
    configure(bench.root, server, judges=("judge", "judge_b"))
    wavering = iter([1, 5, 4])
    server.responder = judging(lambda call: next(wavering) if call.model == "judge-1" else 2)
    result = evaluate(cli, "--model", "weak", "--capability", "reasoning", "--judge-samples", 3)
    assert [row["score"] for row in result.json["scores"]] == [3]
    assert sorted(score.score for score in bench.database.read(scores.listing)) == [1, 2, 2, 2, 4, 5]


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        (["--capability", "reasoning"], IDS[3:]),
        (["--task", "planning/travel_plan"], IDS[:3]),
        (["--language", "Portuguese"], IDS[2:3]),
        (["--task", "travel_plan", "--language", "en"], IDS[:2]),
    ],
)
def test_filters_choose_the_instances(bench, cli, filters, ids):
    assert [row["id"] for row in evaluate(cli, "--model", "weak", *filters).json["scores"]] == ids


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either models or a responses file"),
        (["--model", "strnog"], "Did you mean 'strong'?"),
        (["--model", "weak", "--task", "travel_plans"], "Did you mean 'travel_plan'?"),
        (["--model", "weak", "--capability", "reasoning", "--language", "pt"], "No instance passes"),
        (["--model", "weak", "--release", "9.0.0"], "no release 9.0.0"),
        (["--model", "weak", "--out", "missing/graded.json"], "cannot be written"),
        (["--model", "weak", "--budget", "nan"], "makes no sense"),
        (["--model", "weak", "--judge-samples", "0"], "--judge-samples"),
    ],
)
def test_bad_usage_is_refused_before_any_call(bench, cli, server, arguments, message):
    result = evaluate(cli, *arguments)
    assert (result.code, server.calls) == (2, [])
    assert message in result.err


def test_the_biggen_protocol_sets_the_sampling_the_judges_view_and_the_mean(bench, cli, server):
    configure(bench.root, server, strong={"provider": "vllm"})
    server.responder = judging(lambda call: 1 if INSTANCES[3].input in call.text else 5)
    usual = evaluate(cli, "--model", "strong").json
    assert all(INSTANCES[0].system_prompt in call.text for call in server.calls)

    server.calls.clear()
    biggen = evaluate(cli, "--model", "strong", "--protocol", "biggen").json
    assert (usual["models"][0]["score"], biggen["models"][0]["score"]) == (4, 3)
    assert {
        (c.model, c.max_tokens, c.body["temperature"], c.body["top_p"], c.body.get("repetition_penalty"))
        for c in server.calls
    } == {("strong-1", 2048, 1.0, 0.9, 1.03), ("judge-1", 1024, 1.0, 0.9, None)}
    assert {call.model for call in server.calls if INSTANCES[0].system_prompt in call.text} == {"strong-1"}
    assert biggen["warnings"] == ["judge judges without the biggen protocol's repetition_penalty."]


def test_a_base_model_answers_through_the_completions_endpoint(bench, cli, server):
    configure(bench.root, server, weak={"base_model": True})
    assert evaluate(cli, "--model", "weak").json["models"][0]["score"] == 2
    assert {call.endpoint for call in server.calls if call.model == "weak-1"} == {"completions"}


def test_errata_and_an_own_family_jury_are_warned_of(bench, cli, server):
    configure(bench.root, server, weak={"family": "judge"})
    bench.releases.add_errata("latest", [IDS[0]], "The deadline is wrong.")
    warnings = cli("evaluate", "--model", "weak").err
    assert f"{IDS[0]}: The deadline is wrong." in warnings
    assert "same family as weak" in warnings
    assert "Warning" not in cli("evaluate", "--model", "strong", "--capability", "reasoning").err


def test_a_dry_run_calls_nothing_and_is_near_the_real_run(bench, cli, server):
    estimate = evaluate(cli, "--model", "strong", "--judge-samples", 2, "--dry-run").json
    assert (server.calls, bench.database.read(runs.listing)) == ([], [])
    server.responder = lambda call: respond(call) + " " * 700 * (call.model == "judge-1")
    real = evaluate(cli, "--model", "strong", "--judge-samples", 2).json
    assert estimate["calls"] == real["calls"] == 12
    assert estimate["cost_usd"] == pytest.approx(real["cost_usd"], rel=0.3)


def test_several_models_each_get_a_graded_file(bench, cli, tmp_path):
    evaluate(cli, "--model", "strong", "weak", "--out", tmp_path / "graded.json")
    record = json.loads((tmp_path / "graded.weak.json").read_text())[IDS[0]]
    assert (record["response_model_name"], record["score"], record["feedback"]) == ("weak-1", 2, "It deserves 2.")
    assert list(json.loads((tmp_path / "graded.strong.json").read_text())) == IDS


def test_batch_mode_submits_answers_and_then_verdicts(bench, cli, server, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "key")
    key = {"api_key_env": "TEST_KEY", "concurrency": 1}
    configure(bench.root, server, strong={"provider": "openai", **key}, judge={"provider": "anthropic", **key})
    result = evaluate(cli, "--model", "strong", "--batch")
    assert [row["score"] for row in result.json["scores"]] == [5] * 4
    assert [call.batched for call in server.calls] == [True] * 8
    assert result.err.count("submitted a batch of 4") == 2
