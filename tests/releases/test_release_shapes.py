import json

import pytest

from tests.factories import make_instance, make_workspace
from tests.releases.helpers import edit, files_in, fill, ids_in, shaped_instances, write_jsonl

SHAPES = shaped_instances()
SECRET = "The harbour master of Vell keeps three ledgers, and only the green one is honest. Which does she burn?"


@pytest.fixture
def release(workspace):
    fill(workspace, SHAPES.values(), license="MIT")
    return workspace.releases.create()


def test_a_release_is_in_the_oldest_format_that_holds_it(workspace, first):
    fill(workspace, SHAPES.values(), license="MIT")
    second = workspace.releases.create()
    assert (first.manifest.format_version, second.manifest.format_version) == (1, 2)
    assert list(second.entries())[:3] == list(first.entries())
    card = (second.path / "README.md").read_text()
    assert ("3 by a checklist and 5 by verifiers" in card, "| follow_ups | 2 |" in card) == (True, True)


def test_every_shape_comes_back_from_the_release_and_from_each_export(cli, release, tmp_path):
    sources = [release.path, tmp_path / "huggingface/data/test.parquet", tmp_path / "inspect/data.jsonl"]
    for format, name in (
        ("jsonl", "x.jsonl"),
        ("csv", "x.csv"),
        ("huggingface", "huggingface"),
        ("inspect", "inspect"),
    ):
        assert cli("export", "--format", format, "--out", tmp_path / name).code == 0
    for number, source in enumerate([*sources, tmp_path / "x.jsonl", tmp_path / "x.csv"]):
        with make_workspace(tmp_path / f"other{number}") as other:
            assert other.import_instances(source).ignored_columns == ()
            assert list(other.instances()) == list(SHAPES.values()), source


@pytest.mark.parametrize(
    ("format", "words"),
    [("biggen", "verifiers (7 instances"), ("lm-eval", "tools (3 instances"), ("promptfoo", "follow_ups (2 instances")],
)
def test_a_target_refuses_by_name_what_it_cannot_hold(cli, release, tmp_path, format, words):
    outcome = cli("export", "--format", format, "--out", tmp_path / "x")
    assert (outcome.code, words in outcome.err, (tmp_path / "x").exists()) == (2, True, False)


def test_a_diff_names_fields_that_come_and_go(cli, workspace, release):
    edit(workspace, "history", history=(), tags=(), metadata={"n": 1})
    edit(workspace, "math", metadata={"n": 2})
    workspace.releases.create()
    changelog = (workspace.root / "releases/2.0.0/CHANGELOG.md").read_text()
    assert "history: metadata.n, history, tags\n- Edited math: metadata.n\n" in changelog
    assert "Hello." in cli("release", "diff", "1.0.0", "2.0.0").out


@pytest.mark.parametrize(
    "fields",
    [
        {"source_id": "planning_travel_plan_0"},
        {"history": [{"role": "user", "content": SECRET}, {"role": "assistant", "content": "The red one."}]},
        {"follow_ups": [{"input": SECRET}]},
        {"metadata": {"original": {"text": SECRET}}},
        {"tools": [{"name": "ask", "description": SECRET}]},
    ],
)
def test_privacy_follows_lineage_and_text_in_any_field(workspace, fields):
    fill(workspace, [make_instance(0, input=SECRET)], private=True)
    rows = [make_instance(1).model_dump(mode="json") | fields, make_instance(2).model_dump(mode="json")]
    workspace.import_instances(write_jsonl(workspace.root.parent / "more.jsonl", rows))
    assert ids_in(workspace.releases.create()) == ["planning_travel_plan_2"]


def test_a_private_question_that_is_still_unfinished_holds_back_its_copies(workspace, tmp_path):
    workspace.import_instances(write_jsonl(tmp_path / "q.jsonl", [{"question": SECRET}]), private=True)
    fill(workspace, [make_instance(0, input=SECRET), make_instance(1)])
    assert ids_in(workspace.releases.create()) == ["planning_travel_plan_1"]


def test_the_data_of_a_private_harness_export_stays_private_elsewhere(cli, workspace, first, tmp_path):
    fill(workspace, [make_instance(9, input=SECRET)], private=True)
    workspace.releases.create()
    cli("export", "--format", "promptfoo", "--private-split", "--out", tmp_path / "x")
    with make_workspace(tmp_path / "other") as other:
        other.import_instances(tmp_path / "x/data.jsonl")
        assert [candidate.private for candidate in other.candidates()] == [True]


def test_a_release_is_dated_by_its_last_change_and_not_by_the_clock(workspace):
    with pytest.MonkeyPatch.context() as earlier:
        earlier.setattr("time.time", lambda: 1_700_000_000.0)
        fill(workspace, SHAPES.values())
    assert json.loads(files_in(workspace.releases.create().path)["croissant.json"])["datePublished"] == "2023-11-14"
