import json
import re

import numpy as np
import pytest

from benchmarks.baseline import false_alarms
from tests.evaluation.benches import IDS, configure, grade, release, respond
from tests.factories import make_instance
from tests.reporting.benches import draft

MANY = [make_instance(number) for number in range(12)]


@pytest.fixture
def large(tmp_path, server):
    server.responder = respond
    with configure(tmp_path / "large", server) as workspace:
        release(workspace, MANY)
        yield workspace


def responses(workspace, name, worths, **more):
    path = workspace.root / f"{name}.jsonl"
    rows = [{"id": id, "response": f"An answer worth {worth}."} | more for id, worth in worths]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_several_responses_to_one_id_are_samples_and_the_instance_counts_once(cli, bench):
    path = responses(bench, "m", [(IDS[0], 1), (IDS[0], 3), (IDS[0], 5), (IDS[0], 3), (IDS[1], 5)])
    result = cli("evaluate", "--responses", path, "--out", bench.root / "out.json", "--json", at=bench.root).json
    assert [(row["score"], row.get("sample")) for row in result["scores"]] == [
        (1, 0),
        (3, 1),
        (5, 2),
        (3, 3),
        (5, None),
    ]
    report = bench.report()
    assert result["models"][0]["score"] == report.leaderboard[0].mean == 4
    assert (report.leaderboard[0].n, report.variation[0].deviation) == (2, pytest.approx(np.std([1, 3, 5, 3], ddof=1)))
    assert len(json.loads((bench.root / "out.json").read_text())) == 5

    cli("evaluate", "--responses", responses(bench, "m", [(IDS[0], 2), (IDS[1], 5)]), at=bench.root)
    assert (bench.report().leaderboard[0].mean, bench.report().variation) == (3.5, [])


def test_samples_are_separate_calls_that_can_differ(cli, bench, server):
    assert cli("evaluate", "--model", "weak", "--samples", 3, "--dry-run", "--json", at=bench.root).json["calls"] == 24
    cli("evaluate", "--model", "weak", "--samples", 3, at=bench.root)
    asked = [call for call in server.calls if call.model == "weak-1"]
    assert [call.body["temperature"] for call in asked] == [0.7] * 12
    assert bench.report().variation[0].samples == 3


def test_fail_under_counts_a_missing_answer_as_1(cli, bench):
    assert cli("evaluate", "--model", "strong", "--fail-under", 5, at=bench.root).code == 0
    assert cli("evaluate", "--model", "strong", "weak", "--fail-under", 2.5, at=bench.root).code == 1
    partial = responses(bench, "m", [(IDS[0], 5), (IDS[1], 5)])
    result = cli("evaluate", "--responses", partial, "--fail-under", 4, "--json", at=bench.root)
    (check,) = result.json["thresholds"]
    assert (result.code, check["score"], check["unscored"]) == (1, 3, 2)


def test_a_baseline_fails_only_on_a_supported_drop_and_lists_what_fell(cli, large):
    ids = [instance.id for instance in MANY]
    cli("evaluate", "--responses", responses(large, "old", [(id, 5) for id in ids]), at=large.root)

    def against_old(worths):
        path = responses(large, "new", list(zip(ids, worths, strict=False)))
        return cli("evaluate", "--responses", path, "--baseline", "old", at=large.root)

    assert against_old([4, 4] + [5] * 10).code == 0
    dropped = against_old([2] + [4] * 8 + [5] * 3)
    assert dropped.code == 1
    assert re.findall(r"(\S+): 5 to", dropped.out) == ids[:9]
    unanswered = against_old([5] * 11)
    assert (unanswered.code, "no answer to 1 instance" in " ".join(unanswered.out.split())) == (1, True)
    assert cli("evaluate", "--model", "weak", "--baseline", "strong", at=large.root).code == 1
    assert cli("evaluate", "--model", "strong", "--baseline", "weak", at=large.root).code == 0
    assert cli("evaluate", "--model", "weak", "--baseline", "weak", at=large.root).code == 2


@pytest.mark.parametrize("relation", ["successor", "translation of format 1"])
def test_a_baseline_and_the_report_count_the_same_draws(cli, server, tmp_path, relation):
    server.responder = respond
    with configure(tmp_path / "bench", server) as workspace:
        if relation == "successor":
            harder = [make_instance(n + 4, source_id=MANY[n].id) for n in range(4)]
            release(workspace, [*MANY[:4], *harder])
        else:
            for seed, source in enumerate(draft(workspace, range(4))):
                draft(workspace, [10 + seed], language="ko", source=source)
            workspace.releases.create()
    (check,) = cli("--json", "evaluate", "--model", "weak", "--baseline", "strong").json["thresholds"]
    assert check["p"] == cli("--json", "report").json["comparisons"][0]["p"] == 2 / 2**4


def test_two_runs_of_one_model_seldom_fail_the_baseline():
    assert false_alarms(instances=30, trials=300) <= 0.05


def refining(call):
    if call.model.startswith("judge"):
        worth = int(re.findall(r"worth (\d)", call.text)[-1])
        return grade(worth) if call.schema else "Yes" if worth == 5 or "polite" in call.last else "No"
    tries = sum(message["role"] == "assistant" for message in call.body["messages"])
    return f"An answer worth {5 if 'deadline' in call.last else 2 + tries}."


def test_a_model_tries_again_unaided_or_told_what_it_missed(cli, tmp_path, server):
    server.responder = refining
    checklist = [{"question": "Is it polite?"}, {"question": "Does it give the deadline?"}]
    with configure(tmp_path / "bench", server) as workspace:
        release(workspace, [make_instance(number, checklist=checklist) for number in range(2)])
        unaided = cli("evaluate", "--model", "weak", "--refine", 2, "--json", at=workspace.root).json
        assert (unaided["models"][0]["by_turn"], unaided["scores"][0]["turns"]) == ([2, 3, 4], [3, 4])
        server.calls.clear()
        cli("evaluate", "--model", "weak", "--refine", 2, "--guided", at=workspace.root)
        told = [call.last for call in server.calls if call.model == "weak-1"]
        assert [("deadline" in text, "polite" in text) for text in told] == [(True, False)] * 2
        report = workspace.report()
        assert {one.feedback: [turn.mean for turn in one.scores] for one in report.turns} == {
            "none": [2, 3, 4],
            "checklist": [2, 5, 5],
        }
        assert report.leaderboard[0].mean == 2
        assert "Score by turn" in cli("report", at=workspace.root).out


def test_evaluate_and_report_treat_uneven_abstentions_alike(cli, server, tmp_path):
    def judged(call):
        if not call.model.startswith("judge"):
            return respond(call)
        is_weak = "worth 2" in call.last
        if call.model == "judge-harsh-1":
            return "I would rather not say." if is_weak else grade(1)
        return grade(4 if is_weak else 5)

    server.responder = judged
    with configure(tmp_path / "bench", server, judges=("judge", "judge-harsh")) as workspace:
        release(workspace, MANY[:2])
    result = cli("--json", "evaluate", "--model", "weak", "strong", "--out", tmp_path / "graded.json").json
    reported = [(one["model"], one["mean"]) for one in cli("--json", "report").json["leaderboard"]]
    assert [(one["model"], one["score"]) for one in result["models"]] == reported == [("strong", 5), ("weak", 4)]
    assert "only the judges that scored every model" in result["warnings"][-1]
    graded = json.loads((tmp_path / "graded.strong.json").read_text()).values()
    assert {(one["score"], one["feedback"]) for one in graded} == {(5, "It deserves 5.")}
