import csv
import io
import json
import re

import pytest

from tests.evaluation.benches import IDS, configure, grade, release, respond
from tests.factories import make_instance

MANY = [make_instance(number) for number in range(60)]


def generous(call):
    """`judge` adds a point until it is shown examples, and `judge_coin` is at chance."""
    worth = int(re.findall(r"worth (\d)", call.last)[-1])
    if call.model == "judge_coin-1":
        return grade(1 + sum(call.last.encode()) * 7919 % 101 % 5)
    return grade(worth if "The reviewers gave" in call.text else worth + 1)


@pytest.fixture
def scored(cli, tmp_path, server):
    """People scored 48 of a model's 60 answers, in a spreadsheet."""
    server.responder = generous
    with configure(tmp_path / "bench", server, judge_coin={}) as workspace:
        release(workspace, MANY)
        with (path := workspace.root / "tuned.csv").open("w", encoding="utf-8-sig", newline="") as file:
            rows = [
                (one.id, f"Answer {n}, worth {n % 4 + 1}.", f"{n % 4 + 1},0" * (n < 48)) for n, one in enumerate(MANY)
            ]
            csv.writer(file, delimiter=";").writerows([("ID", "Response", "Human score"), *rows])
        assert cli("evaluate", "--responses", path, at=workspace.root).code == 0
        yield workspace


def test_the_report_takes_the_judges_bias_out(cli, scored):
    report = scored.report()
    (corrected,) = report.corrected
    assert (report.leaderboard[0].mean, corrected.mean, corrected.human_scores) == (3.5, pytest.approx(2.5), 48)
    assert corrected.low < 2.5 < corrected.high < report.leaderboard[0].low
    assert [(row.judge, row.mean_difference, row.n) for row in report.reviewer_agreement] == [("judge", 1, 48)]
    assert "Scores corrected by people" in cli("report", at=scored.root).out


def test_calibrate_ranks_stored_and_new_judges_with_their_costs(cli, scored, server):
    server.calls.clear()
    assert cli("calibrate", "--json", at=scored.root).json["judges"][0]["bias"] == 1
    assert not server.calls
    found = cli("calibrate", "--judge", "judge_coin", "--json", at=scored.root).json
    assert ([judge["name"] for judge in found["judges"]], found["calls"]) == (["judge", "judge_coin"], 48)
    assert found["recommended"]["judges"] == ["judge"]
    assert found["recommended"]["cost_per_1000_usd"] > 0
    assert (found["floor"]["n"], found["ceiling"]) == (48, None)


def test_examples_are_kept_only_where_they_help_and_never_show_the_graded_instance(cli, scored, server):
    found = cli("calibrate", "--examples", "--judge", "judge", "judge_coin", "--json", at=scored.root).json
    assert [(trial["judge"], trial["kept"]) for trial in found["examples"]] == [("judge", True), ("judge_coin", False)]
    assert (found["examples"][0]["held_out"]["n"], found["judges"][0]["bias"]) == (42, 0)
    assert len(list((scored.root / "prompts" / "judge" / "examples").iterdir())) == 1
    assert all(call.text.count(re.findall(r"Answer \d+,", call.last)[-1]) == 1 for call in server.calls)
    assert cli("evaluate", "--model", "tuned", "--json", at=scored.root).json["models"][0]["score"] == 2.5


def test_blind_scoring_hides_the_model_and_the_judge_and_goes_on_where_it_stopped(cli, bench, server, monkeypatch):
    server.responder = respond
    cli("evaluate", "--model", "strong", "weak", at=bench.root)

    def score(keys, reviewer):
        monkeypatch.setattr("sys.stdin", type("Keyboard", (io.StringIO,), {"isatty": lambda _: True})(keys))
        return cli("calibrate", "--score", 4, "--reviewer", reviewer, "--json", at=bench.root)

    first = score("3\n7\n3\nq\n", "first")
    assert first.json["answers"] == 2
    assert sorted(re.findall(r"worth (\d)", first.err)[:2]) == ["2", "5"]
    assert not re.search("strong|weak|deserves", first.err)
    assert score("3\n" * 4, "First").json["answers"] == 6
    second = score("4\n" * 3, "second").json
    assert (second["answers"], second["ceiling"]["n"], second["enough"]) == (6, 3, False)
    assert "too few scores" in cli("report", at=bench.root).out


@pytest.mark.parametrize("given", [7, "good", True, 0])
def test_a_human_score_off_the_scale_is_refused_before_any_call(cli, bench, server, given):
    (path := bench.root / "m.jsonl").write_text(json.dumps({"id": IDS[0], "response": "x", "human_score": given}))
    result = cli("evaluate", "--responses", path, at=bench.root)
    assert (result.code, "is not a score from 1 to 5" in result.err, server.calls) == (2, True, [])


def test_show_and_the_page_reach_the_answers_and_keep_them_as_text(cli, bench):
    hostile = "</script><img src=x onerror=alert(1)> [bold]worth 4"
    (path := bench.root / "m.jsonl").write_text(json.dumps({"id": IDS[0], "response": hostile}))
    cli("evaluate", "--responses", path, at=bench.root)
    (shown,) = cli("show", IDS[0], "--json", at=bench.root).json["evaluated"]
    assert (shown["answer"], shown["verdicts"]) == (
        hostile,
        [{"judge": "judge", "score": 4, "reason": "It deserves 4."}],
    )
    assert "[bold]worth 4" in cli("show", IDS[0], at=bench.root).out
    cli("report", "--out", bench.root / "report.html", at=bench.root)
    page = (bench.root / "report.html").read_text(encoding="utf-8")
    assert "<img" not in page
    assert json.loads(re.search(r'id="answer-data">(.*?)</script>', page)[1])["answers"][0]["text"] == hostile
    cli("report", "--out", bench.root / "report.html", "--no-answers", at=bench.root)
    assert "deserves" not in (bench.root / "report.html").read_text(encoding="utf-8")
