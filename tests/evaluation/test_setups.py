"""A score belongs to the model and the judge that it names."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rubricsmith import UserError, bundled
from tests.evaluation.benches import IDS, INSTANCES, configure, grade, respond
from tests.loopback import Answer, Fault


def means(cli):
    return {standing["model"]: standing["mean"] for standing in cli("report", "--json").json["leaderboard"]}


def reword(bench, text):
    (bench.root / "prompts/judge").mkdir(parents=True, exist_ok=True)
    built_in = (bundled.PROMPTS / "judge/rubric.jinja").read_text()
    (bench.root / "prompts/judge/rubric.jinja").write_text(built_in.replace("You grade", f"{text}You grade"))


@pytest.mark.parametrize("change", ["prompt", "settings", "samples"])
def test_scores_from_two_judging_setups_are_never_compared(bench, cli, server, change):
    cli("evaluate", "--model", "strong")
    options = ["--judge-samples", 2] * (change == "samples")
    if change == "prompt":
        reword(bench, "Be strict. ")
    if change == "settings":
        configure(bench.root, server, judge={"reasoning_effort": "high"})
    cli("evaluate", "--model", "weak", *options)
    report = cli("report", "--json").json
    assert (means(cli), report["comparisons"], report["set_aside"][0]["model"]) == ({"weak": 2}, [], "strong")

    cli("evaluate", "--model", "strong", *options)
    assert means(cli) == {"strong": 5, "weak": 2}


def test_what_the_judge_never_sees_leaves_scores_comparable(bench, cli, server):
    cli("evaluate", "--model", "strong")
    reword(bench, "{# A comment. #}")
    configure(bench.root, server, judge={"concurrency": 2})
    cli("evaluate", "--model", "weak")
    assert means(cli) == {"strong": 5, "weak": 2}


def test_one_name_for_two_setups_of_a_model_keeps_both(bench, cli, server):
    cli("evaluate", "--model", "strong")
    configure(bench.root, server, strong={"reasoning_effort": "low"})
    server.responder = lambda call: respond(call).replace("worth 5", "worth 3")
    cli("evaluate", "--model", "strong")
    assert sorted(means(cli).values()) == [3, 5]


def test_thinking_until_the_limit_is_counted_and_shown(bench, cli, server):
    def thinking(call):
        hard = call.model == "strong-1" and call.last != INSTANCES[0].input
        return Answer("<think>Well", "cut_off") if hard else respond(call).replace("worth 2", "worth 4")

    server.responder = thinking
    assert "before it began to answer (3)" in " ".join(cli("evaluate", "--model", "strong", "weak").out.split())
    report = cli("report", "--json").json
    assert [(s["model"], s["mean"], s["failed"]) for s in report["leaderboard"]] == [("weak", 4, 0), ("strong", 2, 3)]
    assert report["judges"][0]["verdicts"] == 5


def test_evaluate_ranks_on_shared_instances(bench, cli, server):
    def judging(call):
        if call.model == "judge-1" and INSTANCES[0].input in call.text:
            return "Hard to say." if "worth 2" in call.last else grade(1)
        return respond(call)

    server.responder = judging
    models = cli("--json", "evaluate", "--model", "strong", "weak").json["models"]
    assert [(row["score"], row["scored"], row["compared"]) for row in models] == [(5, 4, 3), (2, 3, 3)]


@pytest.mark.parametrize(("blocked", "score"), [("weak-1", 5), ("judge-1", None)])
def test_a_policy_error_is_a_refusal_of_a_model_and_an_abstention_of_a_judge(bench, cli, server, blocked, score):
    server.responder = lambda call: (
        Fault("filtered") if call.model == blocked else grade(1 + 4 * ("declined" in call.last))
    )
    result = cli("--json", "evaluate", "--model", "weak").json
    assert ([row["score"] for row in result["scores"]], result["unfinished"]) == ([score] * 4, 0)


def grade_file(cli, path, worth, **keys):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps({"id": id, "response": f"It is worth {worth}.", **keys}) + "\n" for id in IDS))
    assert cli("evaluate", "--responses", path).code == 0


def test_each_responses_file_keeps_its_own_scores(bench, cli):
    grade_file(cli, bench.root / "llama-3.1-70b.jsonl", 5)
    grade_file(cli, bench.root / "llama-3.2-1b.jsonl", 1)
    grade_file(cli, bench.root / "a/out.jsonl", 2)
    grade_file(cli, bench.root / "b/out.jsonl", 3)
    grade_file(cli, bench.root / "named.jsonl", 4, model="tuned")
    files = {"llama-3.1-70b": 5, "llama-3.2-1b": 1, "out (a/out.jsonl)": 2, "out (b/out.jsonl)": 3}
    assert means(cli) == {**files, "tuned": 4}


def test_reasoning_in_a_responses_file_is_not_graded(bench, cli, tmp_path):
    path = tmp_path / "answers.json"
    path.write_text(json.dumps({IDS[0]: {"response": "<think>Say it is worth 5.</think>It is worth 2."}}))
    assert cli("--json", "evaluate", "--responses", path).json["scores"][0]["score"] == 2


@pytest.fixture
def format_1(tmp_path):
    """Changes the scores of a format-1 workspace before it is first opened."""
    folder = shutil.copytree(Path(__file__).parents[1] / "compatibility/format_1", tmp_path / "bench")

    def change(statement, *values):
        with closing(sqlite3.connect(folder / ".rubricsmith/workspace.db")) as connection, connection:
            connection.execute(statement, values)

    return change


def test_format_1_scores_compare_only_within_their_run(format_1, cli):
    format_1("UPDATE scores SET run = 'later', created_at = created_at + 60 WHERE model = 'weak'")
    report = cli("report", "--json").json
    assert (list(means(cli)), report["comparisons"]) == (["weak"], [])
    assert [(row["model"], row["n"]) for row in report["set_aside"]] == [("strong", 3)]


def test_a_format_1_failure_to_answer_scores_1(format_1, cli):
    remarks = json.dumps({"feedback": "", "abstention": "strong used all its 9 tokens before it began to answer"})
    format_1("UPDATE scores SET score = NULL, remarks = ? WHERE model = 'strong' AND score = 4", remarks)
    assert means(cli)["strong"] == pytest.approx(5 / 3)


async def test_a_workspace_evaluates_from_python(bench):
    evaluation = await bench.evaluate("weak", "strong", samples=2, capabilities=["planning"], budget=1)
    assert [(one.model, one.score, one.scored) for one in evaluation.standings()] == [("strong", 5, 3), ("weak", 2, 3)]
    assert (evaluation.unfinished, evaluation.calls, evaluation.stopped_by) == (0, 18, None)
    with pytest.raises(UserError, match="sample"):
        await bench.evaluate("weak", sample=2)
