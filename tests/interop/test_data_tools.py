import json

import pytest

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


def test_mlcroissant_validates_and_loads_the_release(release, tool):
    tool("data/bin/mlcroissant", "validate", "--jsonld", release.path / "croissant.json")
    records = json.loads(tool("data/bin/python", "-c", LOAD_CROISSANT, release.path / "croissant.json").stdout)
    expected = [row | row["score_rubric"] for row in rows_of(awkward_instances())]
    assert records == [
        {f"instances/{name}": value for name, value in row.items() if name not in ("score_rubric", "checklist")}
        for row in expected
    ]
