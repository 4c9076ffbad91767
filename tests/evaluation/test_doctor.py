import pytest

from rubricsmith.evaluation.doctor import known_answers
from tests.evaluation.benches import configure, grade
from tests.loopback import Answer, Fault
from tests.simulated.setup import simulated_workspace

GOOD = [good for _, good, _ in known_answers()]


def discerning(call):
    return grade(5 if any(answer in call.last for answer in GOOD) else 1)


def failed(result):
    return [(check["name"], check["role"]) for check in result.json["checks"] if not check["ok"]]


@pytest.fixture(autouse=True)
def _workspace(tmp_path, server):
    configure(tmp_path / "bench", server)
    server.responder = discerning


def test_working_models_and_a_discerning_judge_pass(cli, server):
    result = cli("doctor")
    assert (result.code, len(server.calls)) == (0, 3 + 8)
    assert "averaged 5.0 and bad ones 1.0" in " ".join(result.out.split())


@pytest.mark.parametrize("reply", [grade(3), grade(5), "I would rather not say."])
def test_a_judge_that_stops_telling_good_from_bad_fails(cli, server, reply):
    assert cli("doctor").code == 0
    server.responder = lambda call: reply
    result = cli("--json", "doctor")
    assert (result.code, failed(result)) == (1, [("judge", "judge")])


def test_one_broken_model_does_not_hide_the_others(cli, server):
    server.responder = lambda call: Fault("bad_key") if call.model == "strong-1" else discerning(call)
    result = cli("--json", "doctor")
    assert (result.code, failed(result), len(result.json["checks"])) == (1, [("strong", "model")], 4)


@pytest.mark.parametrize("settings", ["", "small = true"])
def test_each_role_gets_a_real_prompt_and_a_refusal_of_one_is_explained(cli, server, tmp_path, settings):
    def respond(call):
        if call.model == "writer" and "jars" in call.text:
            return Answer("", "refusal")
        return '{"analysis": "Sound.", "problems": []}' if call.model == "critic" else discerning(call)

    server.responder = respond
    simulated_workspace(tmp_path / "bench", server.url, settings=settings, judges=("judge",)).close()
    result = cli("--json", "doctor")
    assert failed(result) == [("writer", "drafter")]
    assert "content_filter" in result.out
    assert {check["role"] for check in result.json["checks"]} == {"model", "drafter", "critic", "panel", "judge"}
    assert any("jars" in call.text for call in server.calls if call.model == "critic")
