import csv
import json

import pytest

from tests.factories import make_workspace
from tests.releases.helpers import awkward_instances, files_in, fill


@pytest.fixture
def export(cli, workspace, tmp_path):
    fill(workspace, awkward_instances(), license="MIT", credit="A paper")
    workspace.releases.create()

    def write(format, name):
        outcome = cli("export", "1.0.0", "--format", format, "--out", tmp_path / name)
        return tmp_path / name if outcome.code == 0 else outcome

    return write


@pytest.mark.parametrize(
    ("format", "name", "inside"),
    [
        ("jsonl", "x.jsonl", ""),
        ("csv", "x.csv", ""),
        ("huggingface", "x", ""),
        ("huggingface", "x", "data/test.parquet"),
    ],
)
def test_an_export_imports_back_exactly_with_its_credit(cli, export, tmp_path, format, name, inside):
    with make_workspace(tmp_path / "other") as other:
        assert cli("import", export(format, name) / inside, "--json", at=other.root).json["ignored_columns"] == []
        assert list(other.instances()) == awkward_instances()
        assert {(c.origin.source, c.origin.license) for c in other.candidates()} == {("A paper", "MIT")}


def test_biggen_has_exactly_its_eight_fields_and_is_unchanged_on_import(cli, export):
    path = export("biggen", "x.json")
    expected = {i.id: i.model_dump(exclude={"language", "checklist"}) for i in awkward_instances()}
    assert json.loads(path.read_text(encoding="ascii")) == expected
    assert cli("import", path, "--json").json["unchanged"] == len(expected)


def test_csv_cells_stay_text_in_a_spreadsheet(export):
    with export("csv", "x.csv").open(encoding="utf-8-sig", newline="") as file:
        inputs = [row["input"] for row in csv.DictReader(file)]
    assert (inputs[0], inputs[2][:7], inputs[4]) == (awkward_instances()[0].input, "'  =SUM", "'007")


def test_a_folder_is_written_over_only_if_it_is_the_same_kind_of_export(export, tmp_path):
    assert files_in(export("inspect", "x")) == files_in(export("inspect", "x"))
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("Mine.")
    for format, name in (("inspect", "mine"), ("csv", "mine"), ("lm-eval", "x"), ("jsonl", "bench/releases/1.0.0/a")):
        assert export(format, name).code == 2
    assert files_in(tmp_path / "mine") == {"README.md": b"Mine."}
