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
from rubricsmith.formats import files, json_files, workbooks
from rubricsmith.formats.json_files import read_json
from rubricsmith.formats.spreadsheets import unescape, write_csv
from rubricsmith.formats.tables import read_rows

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
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10_000)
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
        write_csv(path := Path(folder) / "t.csv", [{"id": "x", "the_text": text} for text in texts])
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
        ("t.json", '{"a": 1}\n{"a": 2}', r"\.jsonl"),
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
