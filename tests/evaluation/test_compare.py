import json
import re

import pytest

from rubricsmith.scoring.scorers import load_templates
from tests.evaluation.benches import IDS, configure, release, respond
from tests.factories import make_instance


def choosing(choose):
    def reply(call):
        if not call.model.startswith("judge") or "response_A" not in call.last:
            return respond(call)
        return json.dumps({"feedback": "Compared.", "better": choose(*re.findall(r"worth (\d)", call.last))})

    return reply


def fairly(first, second):
    return "A" if first > second else "B" if second > first else "tie"


def test_the_better_model_wins_in_both_orders_and_nothing_is_paid_twice(cli, bench, server):
    server.responder = choosing(fairly)
    found = cli("compare", "weak", "strong", "--json", at=bench.root).json
    assert (found["wins"], found["losses"], found["ties"], found["win_rate"], found["calls"]) == (0, 4, 0, 0, 16)
    assert 0 == found["interval"][0] < 0.3 < found["interval"][1] < 1
    again = cli("compare", "strong", "weak", "--json", at=bench.root).json
    assert (again["wins"], again["calls"]) == (4, 0)
    assert bench.run_to_resume() is None


def test_a_judge_that_always_prefers_the_first_answer_gives_only_ties(cli, bench, server):
    server.responder = choosing(lambda *_: "A")
    found = cli("compare", "strong", "weak", "--json", at=bench.root).json
    assert (found["wins"], found["losses"], found["ties"], found["ties_by_position"]) == (0, 0, 4, 4)


def test_answers_from_files_are_compared_and_giving_none_loses(cli, bench, server):
    server.responder = choosing(fairly)
    given = {"a": ["worth 4", "", "worth 3", "worth 5"], "b": ["worth 2", "worth 1", "worth 3"]}
    rows = [{"id": id, "model": m, "response": text} for m in given for id, text in zip(IDS, given[m], strict=False)]
    (bench.root / "both.json").write_text(json.dumps(rows))
    cli("evaluate", "--responses", bench.root / "both.json", at=bench.root)
    found = cli("compare", "a", "b", "--json", at=bench.root).json
    assert ([one["outcome"] for one in found["instances"]], found["unanswered"]) == (["win", "loss", "tie"], 1)
    assert found["calls"] == 2
    assert "Did you mean 'strong'" in cli("compare", "a", "strnog", at=bench.root).err


def test_an_unreadable_choice_is_an_abstention(cli, bench, server):
    server.responder = choosing(lambda *_: "both")
    result = cli("compare", "strong", "weak", "--json", at=bench.root)
    assert (result.code, result.json["abstentions"], result.json["interval"]) == (1, 4, None)


@pytest.fixture
def prometheus(tmp_path, monkeypatch):
    package = tmp_path / "site" / "prometheus_eval"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "prompts.py").write_text(
        "ABS_SYSTEM_PROMPT = SCORE_RUBRIC_TEMPLATE = ABSOLUTE_PROMPT = ''\nREL_SYSTEM_PROMPT = 'relative'\n"
        "RELATIVE_PROMPT = '{instruction}|{response_A}|{response_B}|{reference_answer}|{rubric}'"
    )
    monkeypatch.syspath_prepend(package.parent)
    load_templates.cache_clear()
    yield
    load_templates.cache_clear()


def test_prometheus_gets_its_relative_format(cli, tmp_path, server, prometheus):
    def reply(call):
        if not call.text.startswith("relative"):
            return respond(call)
        better = fairly(*re.findall(r"worth (\d)", call.text))
        return f"One says '[RESULT] B' of itself. [RESULT] {better}"

    server.responder = reply
    with configure(tmp_path / "bench", server, judge={"judge_style": "prometheus"}) as workspace:
        release(workspace, [make_instance(0)])
        assert cli("compare", "strong", "weak", "--json", at=workspace.root).json["wins"] == 1
