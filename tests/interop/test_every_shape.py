"""Every shape in the real tools, which must score a scripted model and judge as `evaluate` does."""

import json

import pytest

from rubricsmith.scoring.portable.tool_calls import example_call
from tests.evaluation.benches import configure, grade
from tests.factories import make_instance
from tests.interop.conftest import TOOLS
from tests.interop.test_data_tools import LOAD_CROISSANT
from tests.loopback import Answer
from tests.releases.helpers import fill, rows_of, shaped_instances

pytestmark = pytest.mark.interop

SHAPES = shaped_instances()
SAID = {
    "math": r"So the answer is $\frac{1}{\sqrt{2}}$.",
    "choice": "The answer is B.",
    "json": '```json\n{"a": 1}\n```',
}
SCORES = {"plain": 4, "history": 3, "checklist": 2.5, "capped": 2, "math": 3, "choice": 3, "json": 5, "crash": None}
SCORES |= {"tools": 5, "judged_tools": 5, "follow_ups": 3.5, "later_checklist": 2.5}


def respond(call):
    if call.model == "judge-1":
        if "<item>" in call.last:
            return "Yes" if "true" in call.last.partition("</item>")[0] else "No."
        return grade(2 if "Because." in call.last else 5 if "Oslo" in call.last else 3 if "Hello." in call.text else 4)
    if call.last == "Why?":
        return "Because."
    if call.tools:
        return Answer("", tool_calls=[(call.tools[0], {"city": "Oslo"})])
    return SAID.get(call.last.removeprefix("Question on ").rstrip("."), "An answer.")


def requests(server):
    """What the model under test was sent."""
    asked = (call for call in server.calls if call.model == "strong-1" and "Question on" in call.text)
    sent = [(call.messages, call.tool_results, call.body.get("tools")) for call in asked]
    for function in (tool["function"] for _, _, tools in sent for tool in tools or ()):
        function.pop("strict", None)
        function["parameters"].setdefault("required", [])
    server.calls.clear()
    return sorted(json.dumps(each, sort_keys=True) for each in sent)


@pytest.fixture
def evaluated(cli, server, tmp_path):
    """Evaluates the shapes that a target holds, and exports them."""
    server.responder = respond

    def run(format, without=()):
        with configure(tmp_path / "shapes", server) as workspace:
            fill(workspace, [instance for id, instance in SHAPES.items() if id not in without], license="MIT")
            workspace.releases.create()
        rows = cli("evaluate", "--model", "strong", "--json", at=workspace.root).json["scores"]
        scores = {row["id"]: row["score"] for row in rows}
        assert scores == {id: score for id, score in SCORES.items() if id not in without}
        assert cli("export", "--format", format, "--out", tmp_path / "out", at=workspace.root).code == 0
        return scores, requests(server)

    return run


def test_inspect_holds_every_shape(evaluated, tool, server, tmp_path):
    expected = evaluated("inspect")
    tool(
        *("inspect/bin/inspect", "eval", "task.py", "--model", "openai-api/local/strong-1", "--log-format", "json"),
        *("--model-role", "grader=openai-api/local/judge-1", "--log-dir", tmp_path / "logs"),
        cwd=tmp_path / "out",
        LOCAL_BASE_URL=server.url,
        LOCAL_API_KEY="test-key",
    )
    log = json.loads(next((tmp_path / "logs").glob("2*.json")).read_text())
    assert log["status"] == "success", log.get("error")
    values = {sample["id"]: sample["scores"]["rubric"]["value"] for sample in log["samples"]}
    assert {id: value if value and value >= 1 else None for id, value in values.items()} == expected[0]
    assert requests(server) == expected[1]


def test_lm_eval_holds_all_but_tools_and_follow_ups(evaluated, tool, server, tmp_path):
    expected = evaluated("lm-eval", without=("tools", "judged_tools", "follow_ups", "later_checklist"))
    (task,) = [line.split('"')[1] for line in (tmp_path / "out/task.yaml").read_text().splitlines()[:1]]
    tool(
        *("lm-eval/bin/lm_eval", "--include_path", ".", "--tasks", task, "--apply_chat_template", "--log_samples"),
        *("--model", "local-chat-completions", "--output_path", tmp_path / "logs"),
        *("--model_args", f"model=strong-1,base_url={server.url}/chat/completions"),
        cwd=tmp_path / "out",
        JUDGE_MODEL="judge-1",
        JUDGE_BASE_URL=server.url,
    )
    with next((tmp_path / "logs").rglob("samples_*.jsonl")).open() as file:
        scores = {sample["doc"]["id"]: sample.get("score") for sample in map(json.loads, file)}
    assert scores == expected[0]
    assert requests(server) == expected[1]


def test_promptfoo_holds_all_but_follow_ups(evaluated, tool, server, tmp_path):
    expected = evaluated("promptfoo", without=("follow_ups", "later_checklist"))
    tool(
        *("promptfoo/node_modules/.bin/promptfoo", "eval", "--no-cache", "--no-share", "-o", tmp_path / "out.json"),
        cwd=tmp_path / "out",
        codes=(100,),
        MODEL="strong-1",
        OPENAI_BASE_URL=server.url,
        OPENAI_API_KEY="test-key",
        JUDGE_MODEL="judge-1",
        JUDGE_BASE_URL=server.url,
        PROMPTFOO_PYTHON=str(TOOLS / "inspect/bin/python"),  # It has the verifiers' packages.
    )
    results = json.loads((tmp_path / "out.json").read_text())["results"]["results"]
    scores = {result["testCase"]["description"]: result["namedScores"].get("score") for result in results}
    assert scores == expected[0]
    assert requests(server) == expected[1]


LOAD_ALL = """
import datasets, json, sys
def load(path):
    kind = {"jsonl": "json", "csv": "csv"}.get(path.rpartition(".")[2])
    (split,) = (datasets.load_dataset(kind, data_files=path) if kind else datasets.load_dataset(path)).values()
    return {row["id"]: row for row in split if row["capability"] == "shapes"}
print(json.dumps(list(map(load, sys.argv[1:]))))
"""


def test_datasets_loads_every_export_whose_optional_fields_come_after_megabytes(cli, workspace, tool, tmp_path):
    fill(workspace, [make_instance(n, capability="a", input="word " * 20_000 + str(n)) for n in range(120)])
    fill(workspace, SHAPES.values(), license="MIT")
    release = workspace.releases.create()
    for format, name in (("jsonl", "x.jsonl"), ("csv", "x.csv"), ("huggingface", "hub"), ("inspect", "inspect")):
        assert cli("export", "--format", format, "--out", tmp_path / name).code == 0
    paths = release.path, "x.jsonl", "inspect/data.jsonl", "hub", "x.csv"
    *native, hub, table = json.loads(tool("data/bin/python", "-c", LOAD_ALL, *paths).stdout)
    for expected in rows_of(SHAPES.values()):
        id = expected["id"]
        for rows in native:
            for name in ("input", "verifiers", "tools", "tags", "metadata", "follow_ups", "history"):
                assert rows[id][name] == expected.get(name)
        assert list(map(json.loads, hub[id]["verifiers"])) == json.loads(table[id]["verifiers"] or "[]")
        assert list(map(json.loads, hub[id]["verifiers"])) == expected.get("verifiers", [])


def test_mlcroissant_loads_every_shape(workspace, tool):
    fill(workspace, SHAPES.values(), license="MIT")
    path = workspace.releases.create().path / "croissant.json"
    tool("data/bin/mlcroissant", "validate", "--jsonld", path)
    records = json.loads(tool("data/bin/python", "-c", LOAD_CROISSANT, path).stdout)
    assert [record["instances/input"] for record in records] == [instance.input for instance in SHAPES.values()]
    assert (records[-1]["instances/follow_ups_input"], records[-1]["instances/checklist_weight"]) == (
        ["Why?"],
        [5, 3, -2],
    )


def test_inspect_scores_published_tool_calls_and_solutions_as_evaluate_does(cli, server, tool, shared_data, tmp_path):
    folder = shared_data / "shapes"
    with configure(tmp_path / "published", server) as workspace:
        workspace.import_instances(folder / "bfcl_simple.json", answers=folder / "bfcl_simple.possible_answer.json")
        workspace.import_instances(folder / "gsm8k_solutions.jsonl")
        by_input = {instance.input: instance for instance in workspace.instances()}
        workspace.releases.create()

    def recorded(call):
        """A published solution, or the published call, of which every third is spoilt."""
        if not (instance := by_input.get(call.last)):
            return "Hello."
        if not instance.tools:
            return instance.metadata["175b_verification"]["solution"]
        arguments = example_call(instance.verifiers[0].calls[0].model_dump())["arguments"]
        return Answer("", tool_calls=[(call.tools[0], arguments if instance.instance_idx % 3 else {"other": 1})])

    server.responder = recorded
    rows = cli("evaluate", "--model", "strong", "--json", at=workspace.root).json["scores"]
    assert (len(rows), {row["score"] for row in rows}) == (400, {1, 5})
    assert cli("export", "--format", "inspect", "--out", tmp_path / "out", at=workspace.root).code == 0
    tool(
        *("inspect/bin/inspect", "eval", "task.py", "--model", "openai-api/local/strong-1", "--log-format", "json"),
        *("--log-dir", tmp_path / "logs"),
        cwd=tmp_path / "out",
        LOCAL_BASE_URL=server.url,
        LOCAL_API_KEY="test-key",
    )
    samples = json.loads(next((tmp_path / "logs").glob("2*.json")).read_text())["samples"]
    assert {one["id"]: one["scores"]["rubric"]["value"] for one in samples} == {row["id"]: row["score"] for row in rows}
