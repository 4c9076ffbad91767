import json
import re

import pytest

from rubricsmith.exporting.exports import export
from tests.factories import make_instance
from tests.releases.helpers import awkward_instances, fill, rows_of

pytestmark = pytest.mark.interop

LOAD_DATASET = "import datasets, json, sys; print(json.dumps(datasets.load_dataset(sys.argv[1])['test'].to_list()))"
LOAD_CROISSANT = """
import json, sys, mlcroissant
records = mlcroissant.Dataset(sys.argv[1]).records("instances")
print(json.dumps(list(records), default=bytes.decode))
"""


def only_instance_fields(rows):
    return [{name: row[name] for name in rows_of(awkward_instances())[0]} for row in rows]


def test_datasets_loads_the_huggingface_export(exported, tool, release):
    rows = json.loads(tool("data/bin/python", "-c", LOAD_DATASET, exported("huggingface")).stdout)
    assert only_instance_fields(rows) == rows_of(awkward_instances())
    assert {(row["license"], row["canary"]) for row in rows} == {("CC-BY-4.0", release.manifest.benchmark.canary)}


def test_datasets_loads_a_release_whose_first_checklist_comes_after_megabytes(workspace, tool):
    long = [make_instance(index, capability="a", input="word " * 20_000 + str(index)) for index in range(120)]
    fill(workspace, [*long, *awkward_instances()])
    rows = json.loads(tool("data/bin/python", "-c", LOAD_DATASET, workspace.releases.create().path).stdout)
    assert only_instance_fields(rows[len(long) :]) == rows_of(awkward_instances())


@pytest.mark.parametrize("format", [None, "huggingface"])
def test_the_cards_script_grades_a_model(workspace, tool, server, tmp_path, format):
    checklist = [{"question": "Is it kind?", "weight": 4}, {"question": "Is it long?", "weight": -1}]
    history = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}]
    shapes = [
        {},
        {"checklist": checklist, "scoring": "checklist", "history": history},
        {"follow_ups": [{"input": "And?"}]},
    ]
    fill(workspace, [make_instance(index, **shape) for index, shape in enumerate(shapes)])
    release = workspace.releases.create()
    folder = tmp_path / "exported" if format else release.path
    if format:
        export(release, format, folder, root=workspace.root, prompts=workspace.prompts)
    script = re.search(r"```python\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL)[1]
    server.responder = lambda call: "Of 5 it is so.\n" + ("**Yes**" if "item" in call.last[:20] else "Score: 3")
    variables = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none"}
    printed = tool("data/bin/python", "-c", script, folder, "model", "judge", **variables).stdout
    assert printed.splitlines()[2:] == ["Mean score: 3.50", "Scored: 2. No score: 0. Left out: 1."]


def test_mlcroissant_validates_and_loads_the_release(release, tool):
    tool("data/bin/mlcroissant", "validate", "--jsonld", release.path / "croissant.json")
    records = json.loads(tool("data/bin/python", "-c", LOAD_CROISSANT, release.path / "croissant.json").stdout)
    expected = [row | row["score_rubric"] for row in rows_of(awkward_instances())]
    assert records == [
        {f"instances/{name}": value for name, value in row.items() if name not in ("score_rubric", "checklist")}
        for row in expected
    ]
