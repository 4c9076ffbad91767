import csv
import gzip
import io
import json
import tempfile
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubricsmith.errors import UserError
from rubricsmith.exporting.tables import write_cells
from rubricsmith.files import json_files, opening, workbooks
from rubricsmith.files.json_files import read_json
from rubricsmith.files.spreadsheets import unescape
from rubricsmith.files.tables import read_rows
from rubricsmith.reporting.score_files import read_scores

CLEAN = 'id,the_text\na,"one, two"\nb,"two\nlines"\n'
CELLS = [{"id": "a", "the_text": "one, two"}, {"id": "b", "the_text": "two\nlines"}]
quickly = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def read(tmp_path, data, name="table.csv"):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_rows(tmp_path / name, ("id", "the_text")))


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        'id,the_text\r\na,"one, two"\r\nb,"two\nlines"\r\n',
        'sep=;\n ID ;The Text ;\na;one, two;\n;;\n\nb;"two\nlines";',
        'My "table, version 2\n\nid\tthe-text\na\tone, two\n  \nb\t"two\nlines"\n\n',
        'id, the_text\na, "one, two"\nb, "two\nlines"\n',
    ],
)
def test_tables_as_people_save_them_read_alike(tmp_path, text):
    assert [row.cells for row in read(tmp_path, text)] == CELLS
    assert [row.cells for row in read(tmp_path, gzip.compress(text.encode()), "TABLE.CSV.GZ")] == CELLS


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    assert [row.number for row in read(tmp_path, f"Title\n\n{CLEAN}\nc,x\n")] == [4, 5, 7]


def test_a_workbook_gives_text_from_the_sheet_that_has_the_table(tmp_path):
    rows = [["Title"], [], [None, "ID", "The text"], [None, 7.0, "a_x000D_\nb"], [], [None, 0.1 + 0.2, True]]
    found = read(tmp_path, workbook(notes=[["Read me"]], data=rows), "table.xlsx")
    assert [(row.number, *row.cells.values()) for row in found] == [(4, "7", "a\r\nb"), (6, "0.3", "TRUE")]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "Title\nid;other\n", r"no column for the_text \(found: id, other\)"),
        ("t.csv", "id,the_text,The Text\n", "two columns for the_text"),
        ("t.csv", "id,the_text\na,1,5\n", "row 2 has more cells"),
        ("t.csv", 'id,the_text\na,b\nc,"never closed\nd,e\n', "row 3 has a quotation mark"),
        ("t.csv", CLEAN.encode("utf-16"), "not UTF-8"),
        ("t.csv.gz", gzip.compress(CLEAN.encode())[:-9], "damaged"),
        ("t.xlsx", CLEAN, "not an XLSX file"),
        ("t.xlsx", workbook(a=[["id", "the_text"]], b=[["id", "the_text"]]), "several sheets: a, b"),
    ],
    ids=range(9),
)
def test_a_bad_table_names_the_cause(tmp_path, name, data, words):
    with pytest.raises(UserError, match=words):
        read(tmp_path, data, name)


def test_limits_count_unpacked_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "MAX_FILE_BYTES", 10_000)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(UserError, match="more than 10,000 bytes"):
        read(tmp_path, gzip.compress((CLEAN * 1000).encode()), "t.csv.gz")
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 20_000)
    with pytest.raises(UserError, match="unpacks to more"):
        read(tmp_path, data.getvalue(), "t.xlsx")


@quickly
@given(st.lists(st.text(st.sampled_from("=+-@'\",;\t\r\n 0179/.e\0é")), min_size=1, max_size=4))
def test_any_text_survives_our_csv_and_none_starts_a_formula(texts):
    with tempfile.TemporaryDirectory() as folder:
        write_cells(path := Path(folder) / "t.csv", [{"id": "x", "the_text": text} for text in texts])
        assert [unescape(row.cells)["the_text"] for row in read_rows(path, ("id",))] == texts
        with path.open(encoding="utf-8-sig", newline="") as file:
            assert not [row for row in csv.reader(file) if row[1].lstrip().startswith(tuple("=+-@"))]


values = st.recursive(
    st.none() | st.integers(-9, 9) | st.text(max_size=4), lambda inner: st.lists(inner, max_size=2), max_leaves=3
)


@quickly
@given(st.lists(st.dictionaries(st.text(max_size=2), values, max_size=2), max_size=40), st.sampled_from([None, 1]))
def test_json_reads_the_same_across_buffer_boundaries(objects, indent):
    keyed = {str(number): fields for number, fields in enumerate(objects)}
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_files, "MAX_RECORD_CHARACTERS", 500)
        for document in (objects, keyed, {"instances": objects}):
            (path := Path(folder) / "t.json").write_text(json.dumps(document, indent=indent))
            assert [row.fields for row in read_json(path)] == objects


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("t.json", " ", "is empty"),
        ("t.json", '[\n{"a": 1},\n{"a": }]', "line 3 is not valid JSON"),
        ("t.json", '[{"a": 1}', "cut off"),
        ("t.json", '[{"a": 1, "a": 2}]', "'a' appears twice"),
        ("t.json", '[{"a": 1}]\n[{"a": 2}]', "more follows its end"),
        ("t.json", "[" * 100_000, "more than 20 levels"),
        ("t.jsonl", '{"a":' * 21 + "1" + "}" * 21, "more than 20 levels"),
        ("t.jsonl", '{"a": 1}\n\n[1]\n', "line 3 is not an object"),
        ("t.json", f'[{{"a": "{"x" * 11_000_000}"}}]', "longer than 5,000,000"),
        ("t.jsonl", f'{{"a": "{"x" * 5_000_000}"}}', "longer than 5,000,000"),
    ],
    ids=range(10),
)
def test_bad_json_names_the_cause(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=words):
        list(read_json(tmp_path / name))


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
@pytest.mark.parametrize("count", [1, 3])
def test_json_is_read_by_its_layout_and_not_its_name(tmp_path, name, count):
    objects = [{"id": f"q{number}", "response": "Yes.", "tags": [{"a": 1}]} for number in range(count)]
    for text in ("\n" + "\n".join(map(json.dumps, objects)), json.dumps(objects), json.dumps(objects, indent=1)):
        (tmp_path / name).write_text(text)
        assert [row.fields for row in read_json(tmp_path / name)] == objects


def test_indented_objects_one_after_another_are_rows(tmp_path):
    objects = [{"id": f"q{number}", "rubric": {"criteria": "Right?"}} for number in range(3)]
    (tmp_path / "t.json").write_text("".join(json.dumps(each, indent=2) + "\n" for each in objects))
    assert [row.fields for row in read_json(tmp_path / "t.json")] == objects


@pytest.mark.parametrize(
    "rows",
    [
        [['"a', "one"], ["b", "two"], ["c", 'a pipe of 12"']],
        [["a", '"Open'], ["b", "two"], ["c", 'a pipe of 12"']],
        [["a", '"Hello," she said.'], ["b", '"Never closed']],
        [["a", '"To be or not to be"'], ["b", "two"]],
        [["a", '"Yes, sir"'], ["b", 'a 12" pipe']],
        [['"a', 'one"']],
    ],
)
def test_quotes_are_text_in_a_tsv_file_that_quotes_nothing(tmp_path, rows):
    found = read(tmp_path, "id\tthe_text\n" + "".join("\t".join(row) + "\n" for row in rows), "t.tsv")
    assert [list(row.cells.values()) for row in found] == rows


@quickly
@given(
    st.lists(st.text(st.sampled_from('",\n a'), min_size=1) | st.just("if x:\n\ty"), min_size=1, max_size=4),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_tsv_file_that_a_spreadsheet_quoted_is_unquoted(texts, quoting):
    rows = [("id", "the_text"), *(("x", text) for text in texts)]
    csv.writer(out := io.StringIO(), delimiter="\t", quoting=quoting, lineterminator="\n").writerows(rows)
    with tempfile.TemporaryDirectory() as folder:
        assert [row.cells["the_text"] for row in read(Path(folder), out.getvalue(), "t.tsv")] == texts


@pytest.mark.parametrize(
    "second", [CLEAN, '\ufeff"ID","The text"' + CLEAN[11:], 'the_text,id\n"one, two",a\n"two\nlines",b\n']
)
def test_joined_files_read_as_one(tmp_path, second):
    assert [row.cells for row in read(tmp_path, CLEAN + second)] == CELLS * 2


def test_names_in_a_scores_file_match_whatever_their_case(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("item,model,judge,score\nq1,alpha,J,1\nq2,ALPHA,j,2\nq3,alpha,J,3\nQ1,beta,J,4\nq1,gamma,J,5\n")
    table = read_scores(path)
    assert (table.judges, table.models, table.items) == (["J"], ["alpha", "beta", "gamma"], ["q1", "q2", "q3"])
    path.write_text("item,model,judge,score\naB,alpha,j,1\nAb,alpha,j,2\n")
    assert read_scores(path).items == ["Ab", "aB"]
