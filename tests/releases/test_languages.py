import csv
import json

import pytest

from rubricsmith.errors import UserError
from tests.factories import make_instance, make_workspace
from tests.releases.helpers import fill

SOURCE = make_instance(0)


def version(index, language, mode):
    link = {"source_id": SOURCE.id, "localization": mode, "source_hash": SOURCE.content_hash}
    return make_instance(index, language=language, **link)


@pytest.fixture
def released(workspace):
    fill(workspace, [SOURCE, version(1, "ko", "translate"), version(2, "pt-BR", "adapt")])
    return workspace.releases.create()


def exported_rows(format, out):
    if format == "biggen":
        return list(json.loads(out.read_text(encoding="utf-8")).values())
    if format == "csv":
        return list(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
    if format == "huggingface":
        from pyarrow.parquet import read_table

        return read_table(out / "data" / "test.parquet").to_pylist()
    lines = (out if format == "jsonl" else out / "data.jsonl").read_text(encoding="utf-8").splitlines()
    return list(map(json.loads, lines))


@pytest.mark.parametrize("format", ["jsonl", "csv", "biggen", "huggingface", "inspect", "lm-eval", "promptfoo"])
def test_every_export_of_one_language_keeps_the_link(released, cli, tmp_path, format):
    out = tmp_path / "out"
    assert cli("export", "--format", format, "--out", out, "--language", "Portuguese", "--json").json["instances"] == 1
    (row,) = exported_rows(format, out)
    assert (row["language"], row["source_id"], row["localization"]) == ("pt-BR", SOURCE.id, "adapt")
    written = [path.read_bytes() for path in (out, *out.rglob("*")) if path.is_file()]
    assert not any(make_instance(1).input.encode() in data for data in written)


def test_a_language_that_the_release_lacks_is_refused(released, cli, tmp_path):
    refused = cli("export", "--format", "jsonl", "--out", tmp_path / "out", "--language", "ko,th")
    assert refused.code
    assert "no instance in Thai" in refused.err
    assert "en, ko, pt-BR" in refused.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("format", "name"), [("jsonl", "out.jsonl"), ("csv", "out.csv"), ("biggen", "out.json")])
def test_the_link_survives_an_import(released, cli, tmp_path, format, name):
    cli("export", "--format", format, "--out", tmp_path / name)
    with make_workspace(tmp_path / "other") as other:
        other.import_instances(tmp_path / name)
        assert list(other.instances()) == list(released.instances())
        assert other.dossier("planning_travel_plan_1").original.id == SOURCE.id


def test_the_card_says_how_each_language_was_made_and_who_could_read_it(tmp_path):
    with make_workspace(tmp_path / "bench", '[reviewers.reads-korean]\nlanguages = ["ko"]\n') as workspace:
        fill(workspace, [SOURCE])
        fill(workspace, [version(1, "ko", "translate"), version(2, "th", "adapt")], as_="candidates")
        for candidate in workspace.candidates():
            if candidate.status != "approved":
                workspace.reviewer("reads-korean" if candidate.language == "ko" else "other").approve(
                    candidate, force=True
                )
        card = (workspace.releases.create().path / "README.md").read_text(encoding="utf-8")
    assert "| English | 1 | 1 | 0 | 0 | 0 | 0 |" in card
    assert "| Korean | 1 | 0 | 0 | 1 | 0 | 1 |" in card
    assert "| Thai | 1 | 0 | 0 | 0 | 1 | 0 |" in card


def test_retiring_a_source_names_its_versions_in_the_next_release(released, workspace):
    workspace.reviewer("ada").retire(SOURCE.id, reason="The reference is wrong.")
    named = "whose source was retired: planning_travel_plan_1, planning_travel_plan_2."
    assert any(named in warning for warning in workspace.releases.make().warnings)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (
            '[glossary.ko]\ninvoice = "청구서"\n[glossary.Korean]\nrefund = "환불"',
            "'ko' and 'Korean' are the same language",
        ),
        ("[review]\napprovals_by_language = { ko = 2, Korean = 1 }", "'ko' and 'Korean' are the same language"),
        ('[glossary.ko]\ninvoice = ""', "glossary.ko.invoice: must not be empty"),
    ],
)
def test_a_table_by_language_loses_nothing_and_names_its_fault(tmp_path, toml, message):
    with pytest.raises(UserError, match=message):
        make_workspace(tmp_path, toml)
