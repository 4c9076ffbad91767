import csv
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from rubricsmith.domain.instances import Instance
from rubricsmith.errors import UserError
from tests.factories import make_instance
from tests.releases.helpers import approve, approve_new, edit, fill, retire, rows_of, write_jsonl

INSTANCES = [make_instance(0), make_instance(7, input="Two\n\nparagraphs, «quoted» {x} ")]
ID = "planning_travel_plan_{}".format


def rows(*without):
    return [{name: value for name, value in row.items() if name not in without} for row in rows_of(INSTANCES)]


def table(name="{}".format):
    flat = [
        row | {name(key): text for key, text in instance.score_rubric}
        for row, instance in zip(rows("score_rubric", "checklist"), INSTANCES, strict=True)
    ]
    return [list(flat[0]), *(list(row.values()) for row in flat)]


def write_table(path, cells, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(cells)
    return path


def write_xlsx(path):
    book = openpyxl.Workbook()
    for row in [
        ["Our benchmark"],
        [],
        *table(lambda key: key.replace("_description", "").replace("re", "re ", "score" in key)),
    ]:
        book.active.append(row)
    book.save(path)


WRITERS = {
    "keyed.json": lambda path: path.write_text(
        json.dumps({i.id: r for i, r in zip(INSTANCES, rows("id"), strict=True)})
    ),
    "list.json": lambda path: path.write_text(
        json.dumps([row | {"task": "travel_plan "} for row in rows("instance_idx")])
    ),
    "lines.jsonl": lambda path: write_jsonl(path, rows("id", "language")),
    "flat.csv": lambda path: write_table(path, table()),
    "dotted.tsv": lambda path: write_table(path, table("score_rubric.{}".format), delimiter="\t"),
    "pandas.csv": lambda path: write_table(path, [rows()[0].keys(), *(row.values() for row in rows())]),
    "sheet.xlsx": write_xlsx,
    "data.parquet": lambda path: pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows()), path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_instances_once(cli, workspace, tmp_path, name):
    WRITERS[name](tmp_path / name)
    for expected in ((2, 0), (0, 2)):
        report = cli("import", tmp_path / name, "--json").json
        assert (report["imported"], report["unchanged"], report["ignored_columns"]) == (*expected, [])
    assert list(workspace.instances()) == INSTANCES
    assert approve_new(workspace, "next") == ID(8)


def test_map_and_task_fit_a_file_with_other_columns_and_no_ids(cli, workspace, tmp_path):
    foreign = [
        {
            "Question": i.input,
            "input": "",
            "language": "SQL dialect 2",
            "gold": i.reference_answer,
            **dict(i.score_rubric),
        }
        for i in INSTANCES
    ]
    path = write_jsonl(tmp_path / "foreign.jsonl", foreign)
    maps = ("--map", "question=input", "--map", "gold=reference_answer", "--map", "language=")
    assert "Did you mean --map gold=input" in cli("import", path, "--map", "input=gold").err
    assert cli("import", path, *maps, "--task", "law/Torts & Co", "--json").json["new_tasks"] == ["law/Torts & Co"]
    assert cli("import", path, *maps, "--task", "law/Torts & Co", "--json").json["unchanged"] == 2
    assert [(i.id, i.input) for i in workspace.instances()] == [
        (f"law_Torts & Co_{n}", INSTANCES[n].input) for n in (0, 1)
    ]
    assert workspace.catalog.find("law", "Torts & Co")


def test_a_clash_is_refused_unless_renumbered_and_then_only_once(cli, workspace, tmp_path):
    fill(workspace, INSTANCES)
    path = write_jsonl(tmp_path / "new.jsonl", rows_of([make_instance(0, input="Other."), make_instance(8)]))
    refused = cli("import", path)
    assert (refused.code, f"line 1, field id: '{ID(0)}'" in refused.err, len(workspace.candidates())) == (2, True, 2)
    assert cli("import", path, "--renumber", "--json").json["renumbered"] == [[ID(0), ID(9)]]
    assert cli("import", path, "--renumber", "--json").json["unchanged"] == 2


def test_two_rows_with_one_id_clash_with_each_other(cli, workspace, tmp_path):
    path = write_jsonl(tmp_path / "twins.jsonl", rows_of([make_instance(0), make_instance(0, input="Other.")]))
    assert "line 2, field id" in cli("import", path).err


def test_importing_again_undoes_no_edit_and_no_retirement(workspace):
    fill(workspace, INSTANCES)
    edit(workspace, ID(0), input="Corrected.")
    retire(workspace, ID(7))
    assert fill(workspace, INSTANCES).unchanged == 2
    assert [instance.input for instance in workspace.instances()] == ["Corrected."]


def test_candidates_wait_unchecked_and_keep_their_ids(workspace):
    fill(workspace, INSTANCES, as_="candidates")
    assert [(c.status, c.reason, c.queued) for c in workspace.candidates()] == [("flagged", "unchecked", True)] * 2
    assert (fill(workspace, INSTANCES).not_approved, list(workspace.instances())) == (2, [])
    approve(workspace, ID(7))
    assert list(workspace.instances()) == INSTANCES[1:]


def test_source_and_licence_are_kept_per_instance_and_can_be_filled_in(cli, workspace, tmp_path):
    path = write_jsonl(tmp_path / "mixed.jsonl", [rows()[0] | {"License": "mit", "source": "A paper"}, rows()[1]])
    assert "No licence is recorded for 1 instance" in cli("import", path).err
    assert cli("import", path, "--license", "cc-by-4.0", "--json").json["relicensed"] == 1
    origins = [(c.origin.source, c.origin.license) for c in workspace.candidates()]
    assert origins == [("A paper", "MIT"), ("mixed.jsonl", "CC-BY-4.0")]
    assert "not an SPDX licence" in cli("import", path, "--license", "free for all").err


def test_language_is_read_or_guessed(cli, workspace, tmp_path):
    korean = {"system_prompt": "", "input": "서울에서 부산까지 가는 가장 빠른 방법을 자세히 알려 주세요."}
    korean["reference_answer"] = "서울역에서 고속 열차를 타면 세 시간 안에 도착합니다."
    cli("import", write_jsonl(tmp_path / "l.jsonl", [rows()[0] | {"language": "German"}, rows("language")[1] | korean]))
    assert [instance.language for instance in workspace.instances()] == ["de", "ko"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"input": " "}, "input"),
        ({"input": ["a", "list"]}, "input"),
        ({"reference_answer": 1.10}, "reference_answer"),
        ({"system_prompt": "half \ud83d"}, "system_prompt"),
        ({"score_rubric": {"criteria": "Only this."}}, "score1_description"),
        ({"score_rubric": "Be good."}, "score_rubric"),
        ({"instance_idx": "1.5"}, "instance_idx"),
        ({"instance_idx": -1}, "instance_idx"),
        ({"id": "a\nb"}, "id"),
        ({"task": None}, "task"),
        ({"language": "not one at all"}, "language"),
        ({"checklist": [{"question": "Is it?", "weight": 0}]}, "checklist.0.weight"),
        ({"Input": "again"}, "input"),
    ],
)
def test_a_bad_row_names_its_file_row_and_field_and_imports_nothing(cli, workspace, tmp_path, change, field):
    path = write_jsonl(tmp_path / "bad.jsonl", [rows()[0] | {"task": "new_task"}, rows()[1] | change])
    outcome = cli("import", path)
    assert outcome.code == 2
    assert f"bad.jsonl, line 2, field {field}:" in outcome.err
    assert (workspace.candidates(), (workspace.root / "tasks").exists()) == ([], False)


def test_skip_invalid_imports_the_rest_and_lists_what_it_skipped(cli, workspace, tmp_path):
    path = write_jsonl(tmp_path / "bad.jsonl", [rows()[0], rows()[1] | {"input": ""}, rows()[0] | {"input": "Clash."}])
    path.write_text(path.read_text() + "{broken\n")
    report = cli("import", path, "--skip-invalid", "--json").json
    assert (report["imported"], sorted(fault.split("line ")[1][0] for fault in report["skipped"])) == (
        1,
        ["2", "3", "4"],
    )


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("gone.csv", None, "no file"),
        ("old.xls", "x", "Save it as one of"),
        ("empty.jsonl", "", "holds no instance"),
        ("other.csv", "frage,antwort\n", "--map"),
        ("text.parquet", "not Parquet", "not a Parquet file"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(cli, workspace, tmp_path, name, text, words):
    if text is not None:
        (tmp_path / name).write_text(text)
    outcome = cli("import", tmp_path / name)
    assert (outcome.code, words in outcome.err) == (2, True)


def test_all_of_biggen_survives_import_release_and_export(cli, workspace, shared_data, tmp_path):
    source = shared_data / "biggen/sample_responses.json"
    assert cli("import", source, "--license", "CC-BY-SA-4.0", "--json").json["imported"] == 765
    assert "share-alike" in cli("release", "create").err
    cli("export", "1.0.0", "--format", "biggen", "--out", tmp_path / "biggen.json")
    expected = {
        id: {name: value for name, value in record.items() if name in Instance.model_fields}
        for id, record in json.loads(source.read_bytes()).items()
    }
    assert {len(record) for record in expected.values()} == {8}
    assert json.loads((tmp_path / "biggen.json").read_bytes()) == expected


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_TASKS"])
def test_an_import_past_a_limit_stops_at_the_first_row_beyond_it(cli, workspace, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"rubricsmith.importing.spool.{limit}", 1)
    path = write_jsonl(tmp_path / "many.jsonl", rows_of(make_instance(task=task) for task in "abc"))
    assert "line 2 is past the limit" in cli("import", path, "--skip-invalid").err
    assert not workspace.candidates()


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_only_unused_columns_are_listed_as_ignored(cli, workspace, tmp_path, name):
    row = rows("input", "reference_answer", "checklist")[0] | {"Question": "Why?", "Gold": "So.", "notes": "x"}
    row |= {"input": "raw", "source": "text"}
    write_jsonl(tmp_path / "t.jsonl", [row])
    write_table(tmp_path / "t.csv", [row.keys(), row.values()])
    renames = ("--map", "Question=input", "--map", "Gold=reference_answer", "--map", "source=")
    assert cli("import", tmp_path / name, *renames, "--json").json["ignored"] == ["input", "notes", "source"]


@pytest.mark.parametrize(("item", "words"), [("'a',", "must be JSON if it is longer"), ('"a",', "1,000 items")])
def test_a_huge_list_in_a_cell_is_refused(cli, workspace, tmp_path, item, words):
    row = rows()[0] | {"checklist": f"[{item * 30_000}0]"}
    assert words in cli("import", write_table(tmp_path / "t.csv", [row.keys(), row.values()])).err


def test_task_names_that_differ_only_in_case_are_one_task(workspace, tmp_path):
    fill(workspace, INSTANCES)
    names = [("Planning", "TRAVEL_PLAN"), ("PLANNING", "Menus"), ("Law", "Wills"), ("law", "wills")]
    rows = [{"capability": c, "task": t, "question": f"Q{n}", "answer": "7"} for n, (c, t) in enumerate(names)]
    report = workspace.import_instances(write_jsonl(tmp_path / "more.jsonl", rows))
    assert (report.new_tasks, workspace.candidate(ID(8)).title) == (("Law/Wills", "planning/Menus"), "Q0")
    assert workspace.import_instances(tmp_path / "more.jsonl").unchanged == 4


def test_a_credit_is_asked_for_and_can_be_given_later(cli, workspace, tmp_path):
    first, second = rows()
    path = write_jsonl(tmp_path / "download.jsonl", [first, second | {"source": "Its own"}])
    assert "credit 1 instance only to the file's name" in " ".join(cli("import", path).err.split())
    assert "--credit" not in cli("import", path, "--credit", "The Authors").err
    assert [entry.source for entry in workspace.releases.create().entries()] == ["The Authors", "Its own"]


def test_what_a_sheet_hides_is_not_published(cli, workspace, tmp_path):
    sheet = openpyxl.Workbook().active
    sheet.append(["question", "answer", "client", "fee", "shelf"])
    for number in range(3):
        sheet.append([f"Q{number}", "7", "Confidential", "900", "top"])
    sheet.column_dimensions.group("B", "D", hidden=True)
    sheet.row_dimensions[3].hidden = True
    sheet.parent.save(path := tmp_path / "t.xlsx")
    refused = cli("import", path)
    assert (refused.code, "row 3 is hidden" in " ".join(refused.err.split()), workspace.candidates()) == (2, True, [])
    assert "The hidden column client is left out (2 rows)." in cli("import", path, "--skip-invalid").err
    assert [(one.input, one.verifiers[0].value, one.metadata) for one in workspace.instances()] == [
        (question, "7", {"shelf": "top"}) for question in ("Q0", "Q2")
    ]


@pytest.mark.parametrize(
    ("answers", "field", "letters"),
    [
        ([0, 2], "answer", "AC"),
        ([1, 3], "answer", "AC"),
        ([1, 2], "answer_index", "BC"),
        ([1, 2], "answer_number", "AB"),
    ],
)
def test_numbered_answers_count_as_the_file_or_the_user_shows(workspace, tmp_path, answers, field, letters):
    rows = [{"question": f"Q{n}", "choices": ["Leek", "Pear", "Kale"], "answer": n} for n in answers]
    path = write_jsonl(tmp_path / "t.jsonl", rows)
    if field != "answer":
        with pytest.raises(UserError, match=f"--map answer={field}"):
            workspace.import_instances(path)
    workspace.import_instances(path, renames={"answer": field})
    assert "".join(instance.verifiers[0].value for instance in workspace.instances()) == letters
