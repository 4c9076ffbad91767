import json

import pytest

from rubricsmith.domain.messages import ToolCall
from rubricsmith.evaluation.responses import read_responses
from rubricsmith.store import scores
from tests.evaluation.benches import IDS, INSTANCES, configure, grade
from tests.factories import make_instance, make_workspace

EIGHT = ["id", "capability", "task", "instance_idx", "system_prompt", "input", "reference_answer", "score_rubric"]
GRADED_KEYS = [*EIGHT, "response", "response_model_name", "feedback", "score", "eval_model_name"]


def record(instance=INSTANCES[0], **changes):
    return (
        instance.model_dump(include=set(EIGHT)) | {"response": "It is worth 3.", "response_model_name": "m"} | changes
    )


def write(folder, records):
    path = folder / "responses.json"
    path.write_text(json.dumps(records))
    return path


def test_all_of_biggen_is_graded_in_its_own_format(shared_data, cli, server, tmp_path):
    configure(tmp_path / "bench", server, judge={"concurrency": 64})
    server.responder = lambda call: grade(1 if "Hello World!" in call.last else 5)
    source, out = shared_data / "biggen" / "sample_responses.json", tmp_path / "graded.json"
    result = cli("--json", "evaluate", "--responses", source, "--out", out, "--protocol", "biggen")
    given, graded = json.loads(source.read_text()), json.loads(out.read_text())
    assert (result.code, len(result.json["scores"]), len(graded)) == (0, 765, 765)
    assert all(sorted(one) == sorted(GRADED_KEYS) for one in graded.values())
    added = {"feedback": "It deserves 1.", "score": 1, "eval_model_name": "judge-1"}
    assert graded == {id: one | added for id, one in given.items()}


@pytest.mark.parametrize("records", [{IDS[0]: record()}, [record()], {IDS[0]: {"response": "It is worth 3."}}])
def test_responses_to_a_release_count_towards_it(bench, cli, tmp_path, records):
    result = cli("--json", "evaluate", "--responses", write(tmp_path, records)).json
    assert [(row["id"], row["score"]) for row in result["scores"]] == [(IDS[0], 3)]
    assert [score.release for score in bench.database.read(scores.listing)] == [bench.releases.latest().version]


def test_responses_to_other_instances_never_count_towards_a_release(bench, cli, tmp_path):
    path = write(tmp_path, [record(input="Something else.")])
    refused = cli("evaluate", "--responses", path, "--release", "latest")
    assert (refused.code, "reads differently" in refused.err) == (2, True)
    assert cli("--json", "evaluate", "--responses", path).json["release"] is None


def test_new_answers_of_a_model_replace_its_scores_from_every_judge(bench, cli, server, tmp_path):
    configure(bench.root, server, judge_b={})
    cli("evaluate", "--responses", write(tmp_path, [record()]), "--judge", "judge", "judge_b")
    cli("evaluate", "--responses", write(tmp_path, [record(response="It is worth 4.")]))
    assert [(score.judge, score.score) for score in bench.database.read(scores.listing)] == [("judge", 4)]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([], "holds no responses"),
        ([record(response=None)], "no text under `response`"),
        ([record(model="other")], "names different models"),
        ([record(), record(INSTANCES[1], response_model_name=" ")], "names no model"),
        ([record(), record(response_model_name="M ", input="Another question?")], "to a second instance"),
        ([record()] * 65, "over 64 responses"),
        ([record(score_rubric={"criteria": "x"})], "score_rubric.score1_description"),
        ([{"id": "nowhere_0", "response": "x"}], "'nowhere_0' is not in release"),
    ],
)
def test_a_bad_file_is_refused_before_any_call(bench, cli, server, tmp_path, records, message):
    result = cli("evaluate", "--responses", write(tmp_path, records))
    assert (result.code, server.calls) == (2, [])
    assert message in result.err


def test_odd_characters_in_a_response_are_kept_and_never_reach_the_terminal(bench, cli, tmp_path):
    odd = record(response="It is worth 3. \x00 \ud83d {{ x }}", response_model_name="[red]\x1b[2Jm")
    result = cli("evaluate", "--responses", write(tmp_path, [odd]), "--out", tmp_path / "graded.json")
    assert (result.code, "[red]␛[2Jm" in result.out) == (0, True)
    assert json.loads((tmp_path / "graded.json").read_text())[IDS[0]]["response"] == odd["response"]


def test_the_responses_file_is_never_overwritten(bench, cli, tmp_path):
    path = write(tmp_path, [record()])
    assert cli("evaluate", "--responses", path, "--out", path).code == 2
    assert json.loads(path.read_text()) == [record()]


def test_grades_replace_only_the_same_models_unedited_grades(bench, cli, server, tmp_path):
    def graded(model, *flags):
        responses = write(tmp_path, [record(response_model_name=model)])
        return cli("evaluate", "--responses", responses, "--out", tmp_path / "graded.json", *flags).code

    assert (graded("first"), graded("first")) == (0, 0)
    calls = len(server.calls)
    assert (graded("second"), len(server.calls)) == (2, calls)
    assert graded("second", "--overwrite") == 0


def test_answers_to_private_instances_stay_in_the_private_split(bench, cli, tmp_path):
    secret = make_instance(7)
    (source := tmp_path / "secret.jsonl").write_text(secret.model_dump_json())
    cli("import", source, "--private-split")
    unreleased = cli("evaluate", "--responses", write(tmp_path, [record(secret, id="renamed")]))
    assert (unreleased.code, "is a private instance" in unreleased.err) == (2, True)

    cli("release", "create")
    for records in ([record(), record(secret)], [{"id": secret.id, "response": "It is worth 3."}]):
        refused = cli("evaluate", "--responses", write(tmp_path, records))
        assert (refused.code, "--private-split" in refused.err) == (2, True)
    out = tmp_path / "graded.json"
    assert cli("evaluate", "--responses", write(tmp_path, records), "--private-split", "--out", out).code == 0
    assert "/graded.json" in (tmp_path / ".gitignore").read_text().splitlines()
    with make_workspace(tmp_path / "other") as other:
        other.import_instances(out)
        assert other.candidate(secret.id).private


def test_a_table_can_hold_tool_calls_and_scores_with_an_exponent(tmp_path):
    (path := tmp_path / "r.csv").write_text(
        'id,response,tool_calls,human_score\na,,"[{""name"": ""f"", ""arguments"": {""x"": 1}}]",3.5E+00\nb,No.,,\n'
    )
    called, plain = read_responses(path, tmp_path)
    assert (called.turns, called.people) == ((("", (ToolCall("f", {"x": 1}),)),), {"human_score": 3.5})
    assert plain.turns == (("No.", ()),)
