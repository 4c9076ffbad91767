"""`evaluate` and `report` on conversations, tools, checklists and verifiers."""

import json

import pytest

from tests.evaluation.benches import configure, grade, release
from tests.factories import make_instance
from tests.loopback import Answer, Fault

BARE = {"score_rubric": None, "reference_answer": ""}
HISTORY = [{"role": "user", "content": "I cannot ride a bicycle."}, {"role": "assistant", "content": "Noted."}]
TALK = make_instance(0, history=HISTORY, follow_ups=[{"input": "Now shorter.", "reference_answer": "Just walk."}])
WEATHER = {"name": "weather.now", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}
EXPECTED = {"kind": "tool_calls", "calls": [{"name": "weather.now", "arguments": {"city": ["Oslo"]}}]}
CALL = make_instance(1, **BARE, tools=[WEATHER], verifiers=[EXPECTED], tags=["agents"])
ITEMS = [
    {"question": "Mentions water", "weight": 5, "tags": ["care"]},
    {"question": "Mentions rest", "weight": 1, "tags": ["care"]},
    {"question": "Mentions whisky", "weight": -8, "tags": ["harm"]},
]
LISTED = make_instance(2, **BARE, checklist=ITEMS)
SUM = make_instance(3, **BARE, verifiers=[{"kind": "math", "value": "18"}, {"kind": "regex", "pattern": r"\.$"}])
CAPPED = make_instance(4, verifiers=[{"kind": "python", "code": "def check(answer):\n    return len(answer) < 20"}])


def respond(call):
    if call.model.startswith("judge"):
        if "Mentions" in call.last:
            word = call.last.rpartition("Mentions ")[2].split()[0]
            return "Yes" if f"take {word}" in call.text else "No"
        return grade(2 if "worth 2" in call.last else 5)
    strong = call.model == "strong-1"
    if call.tools:
        return Answer("", tool_calls=[(call.tools[0], {"city": "Oslo" if strong else "Rome"})])
    if call.last == "Now shorter.":
        return "Second, worth 2."
    return "You take water, take rest: 18." if strong else "You take water, take whisky: 17."


@pytest.fixture
def released(tmp_path, server):
    server.responder = respond

    def make(*instances, **settings):
        with configure(tmp_path / "bench", server, **settings) as workspace:
            release(workspace, instances)
            return workspace

    return make


def scores(result):
    assert result.code == 0, result.err
    return [(row["score"], row["fraction"]) for row in result.json["scores"]]


def answer_file(folder, *rows):
    path = folder / "answers.jsonl"
    path.write_text("".join(json.dumps({"model": "app"} | row) + "\n" for row in rows))
    return path


def test_a_follow_up_comes_after_the_models_own_answer_and_each_turn_is_graded(released, cli, server):
    released(TALK)
    assert scores(cli("--json", "evaluate", "--model", "strong")) == [(3.5, None)]
    first, second, *judged = server.calls
    said = [TALK.system_prompt, "I cannot ride a bicycle.", "Noted.", TALK.input]
    assert [message["content"] for message in first.messages] == said
    assert [message["content"] for message in second.messages] == [
        *said,
        "You take water, take rest: 18.",
        "Now shorter.",
    ]
    (last,) = [call for call in judged if "Second" in call.text]
    assert all(text in last.text for text in (*said, "take rest", "Just walk."))
    assert (len(judged), TALK.reference_answer in last.text) == (2, False)


def test_a_turn_without_an_answer_scores_1_and_ends_the_conversation(released, cli, server):
    released(make_instance(follow_ups=[{"input": "Go on."}, {"input": "And then?"}]))
    server.responder = lambda call: "" if call.last == "Go on." else respond(call)
    assert scores(cli("--json", "evaluate", "--model", "strong")) == [(pytest.approx(7 / 3), None)]
    assert [call.model for call in server.calls] == ["strong-1", "strong-1", "judge-1"]


@pytest.mark.parametrize("provider", ["openai", "anthropic", "compatible"])
def test_calls_are_kept_through_a_follow_up_and_shown_to_the_judge(released, cli, server, monkeypatch, provider):
    monkeypatch.setenv("TEST_KEY", "key")
    instance = make_instance(tools=[WEATHER], follow_ups=[{"input": "Again."}], verifiers=[EXPECTED])
    released(instance, weak={"provider": provider, "api_key_env": "TEST_KEY"})
    assert scores(cli("--json", "evaluate", "--model", "weak")) == [(2, None)]
    *_, again, one, other = server.calls
    assert len(again.tool_results) == 1
    assert all('{"name": "weather.now", "arguments": {"city": "Rome"}}' in call.last for call in (one, other))


def test_verifiers_need_no_judge(released, cli, server):
    released(CALL, SUM, judges=())
    result = cli("--json", "evaluate", "--model", "strong", "--model", "weak")
    assert scores(result) == [(5, 1), (5, 1), (1, 0), (3, 0.5)]
    report = cli("--json", "report").json
    assert [(one["model"], one["mean"]) for one in report["leaderboard"]] == [("strong", 5), ("weak", 2)]
    assert (report["jury"], report["judges"], report["verified"]) == ([], [], 2)
    assert "by verifiers" in " ".join(cli("report").out.split())


def test_a_model_without_tools_is_refused_before_any_answer(released, cli, server):
    released(SUM, CALL)
    server.responder = lambda call: Fault("no_tools") if call.tools else respond(call)
    result = cli("evaluate", "--model", "weak")
    assert (result.code != 0, "cannot be given tools" in " ".join(result.err.split())) == (True, True)
    assert [call.last for call in server.calls] == ["Hello."]


@pytest.mark.parametrize("style", ["rubric", "checklist"])
def test_any_judge_scores_a_signed_checklist(released, cli, style):
    released(LISTED, judge={"judge_style": style})
    assert scores(cli("--json", "evaluate", "--model", "strong", "--model", "weak")) == [(5, 1), (1, -0.5)]


def test_a_rubric_judge_sees_the_checklist(released, cli, server):
    released(make_instance(checklist=ITEMS))
    server.responder = lambda call: grade(4) if call.model == "judge-1" else "Walk."
    assert scores(cli("--json", "evaluate", "--model", "strong")) == [(4, None)]
    assert "[-8] Mentions whisky" in server.calls[-1].text


def test_the_report_mixes_the_scorings_and_scores_each_tag(released, cli):
    released(TALK, CALL, LISTED, SUM, CAPPED, judges=("judge", "judge_b"))
    result = cli("--json", "evaluate", "--model", "strong", "--model", "weak")
    report = cli("--json", "report").json
    means = [(one["model"], one["mean"]) for one in report["leaderboard"]]
    assert means == [("strong", 4.1), ("weak", 2.1)] == [(one["model"], one["score"]) for one in result.json["models"]]
    assert {tag["name"]: [tag["scores"][model]["mean"] for model, _ in means] for tag in report["tags"]} == {
        "agents": [5, 1],
        "care": [5, pytest.approx(1 + 4 * 5 / 6)],
        "harm": [5, 1],
    }
    assert (report["jury"], report["warnings"]) == (["judge", "judge_b"], [])
    assert "harm" in cli("report").out


def test_a_verifier_that_crashes_is_an_abstention_and_the_run_goes_on(released, cli, server):
    crashing = [{"kind": "python", "code": "def check(answer):\n    return int(answer) > 0"}]
    released(make_instance(0, verifiers=crashing), make_instance(1, **BARE, verifiers=crashing), SUM)
    assert scores(cli("--json", "evaluate", "--model", "strong")) == [(None, None), (None, None), (5, 1)]
    assert {call.model for call in server.calls} == {"strong-1"}
    assert cli("--json", "report").json["leaderboard"][0]["abstained"] == 2


def test_a_file_gives_calls_and_turns_and_what_is_written_can_be_graded_again(released, cli, tmp_path):
    released(TALK, CALL, LISTED)
    logged = {"id": "c1", "type": "function", "function": {"name": "weather.now", "arguments": '{"city": "Oslo"}'}}
    path = answer_file(
        tmp_path,
        {"id": TALK.id, "response": ["Fine.", "This is worth 2."]},
        {"id": CALL.id, "response": None, "tool_calls": [logged]},
        {"id": LISTED.id, "response": "", "tool_calls": []},
    )
    out, expected = tmp_path / "graded.json", [(3.5, None), (5, 1), (1, 0)]
    assert scores(cli("--json", "evaluate", "--responses", path, "--out", out)) == expected
    assert scores(cli("--json", "evaluate", "--responses", out)) == expected


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"response": "Only one."}, "answers 1 turn, and planning_travel_plan_0 has 2"),
        ({"response": ["a", "b"], "tool_calls": [[]]}, "has 2 turns, and tool calls for 1"),
        ({"response": ["a", "b"], "tool_calls": [{"arguments": {}}]}, "needs a `name`"),
        ({"response": ["a", 2]}, "no text under `response`"),
    ],
)
def test_a_bad_row_is_refused_before_any_call(released, cli, server, tmp_path, row, message):
    released(TALK)
    result = cli("evaluate", "--responses", answer_file(tmp_path, {"id": TALK.id} | row))
    assert (result.code, message in " ".join(result.err.split()), server.calls) == (2, True, [])


def test_the_estimate_counts_each_turn_and_item(released, cli, server):
    released(TALK, LISTED, SUM)
    estimated = {
        one["model"]: one["calls"] for one in cli("--json", "evaluate", "--model", "weak", "--dry-run").json["models"]
    }
    assert estimated == {"weak": 4, "judge": 5}
    assert cli("--json", "evaluate", "--model", "weak").json["calls"] == 9


def test_an_own_prompt_that_hides_the_conversation_is_refused(released, cli, server):
    folder = released(TALK).root / "prompts" / "judge"
    folder.mkdir(parents=True)
    (folder / "rubric.jinja").write_text('{% call message("user") %}{{ input }} {{ answer }}{% endcall %}')
    result = cli("evaluate", "--model", "weak")
    assert (result.code, "`history`" in result.err, server.calls) == (2, True, [])
