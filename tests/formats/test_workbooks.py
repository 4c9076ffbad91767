"""A workbook reads as Excel shows it."""

import datetime
import zipfile

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from rubricsmith.errors import UserError
from rubricsmith.files import workbooks
from rubricsmith.files.tables import read_rows
from rubricsmith.reporting.score_files import read_scores

MOMENT = datetime.datetime(2023, 3, 15, 12, 28, 48)


@pytest.fixture
def sheet():
    sheet = openpyxl.Workbook().active
    sheet.append(["id", "text", "notes"])
    return sheet


@pytest.fixture
def read(sheet, tmp_path):
    def read(change=(b"", b""), **options):
        sheet.parent.save(tmp_path / "saved.xlsx")
        with zipfile.ZipFile(tmp_path / "saved.xlsx") as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b"<v></v>", b"<v />").replace(*change))
        return [list(row.cells.values()) for row in read_rows(tmp_path / "t.xlsx", ("id", "text"), **options)]

    return read


def run(text, **font):
    return TextBlock(InlineFont(**font), text)


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (50, '0"%"', "50%"),
        (50, r"0\%", "50%"),
        (0.125, "0.0%", "12.5%"),
        (0.75, "# ?/?", "3/4"),
        (2.5, "# ??/??", "2 1/2"),
        (7, "000", "007"),
        (2.5, "0.00", "2.50"),
        (2.675, "0.00", "2.68"),
        (-1234.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "($1,234.50)"),
        (12345, "0.00E+00", "1.23E+04"),
        (3, 'General" kg"', "3 kg"),
        (0.00001, "General", "0.00001"),
        (MOMENT, "d-mmm", "15-Mar"),
        (MOMENT, "dd.mm.yyyy", "15.03.2023"),
        (MOMENT, "mm-dd-yy", "2023-03-15"),
        (MOMENT, "h:mm AM/PM", "12:28 PM"),
        (datetime.time(14, 24), "h:mm", "14:24"),
        (1.5, "[h]:mm:ss", "36:00:00"),
        ("Why?", '"Q: "@', "Q: Why?"),
        (CellRichText("10", run("-3", vertAlign="superscript"), " m"), "General", "10⁻³ m"),
        (CellRichText("H", run("2", vertAlign="subscript"), run("O", b=True)), "General", "H₂O"),
        (CellRichText("e", run("x+1", vertAlign="superscript")), "General", "e^(x+1)"),
        (CellRichText("1", run("st", vertAlign="superscript")), "General", "1st"),
        (CellRichText("It is ", run("4 ", strike=True), "5"), "General", "It is ~~4~~ 5"),
    ],
)
def test_a_cell_gives_what_it_shows(sheet, read, value, code, shown):
    sheet.append(["a", value])
    sheet["B2"].number_format = code
    assert read() == [["a", shown, ""]]


def test_a_merged_cell_reaches_all_that_it_covers_and_a_banner_is_no_row(sheet, read):
    for row in (["a", "shared"], ["b"], ["c"], ["Part two"], ["d", "wide"], ["e", "tall"], [], ["f"]):
        sheet.append(row)
    for area in ("B2:B4", "A5:D5", "B6:D6", "A7:A8", "B7:B8"):
        sheet.merge_cells(area)
    shared = [[id, "shared", ""] for id in "abc"]
    assert read() == [*shared, ["d", "wide", "wide"], ["e", "tall", ""], ["f", "", ""]]


def test_a_header_of_two_rows_gives_its_lower_names(sheet, read, tmp_path):
    sheet.append([None, None, "first", "second"])
    sheet.append(["a", "b", "c", "d"])
    for area in ("A1:A2", "B1:B2", "C1:D1"):
        sheet.merge_cells(area)
    assert read() == [["a", "b", "c", "d"]]


@pytest.mark.parametrize(
    ("value", "change", "words"),
    [
        ("#REF!", (b"", b""), "shows the error #REF!"),
        ("=1+1", (b"", b""), "is a formula with no saved result"),
        ("=1+1", (b"</f><v />", b"</f><v>0</v>"), "is a formula with no saved result"),
    ],
)
def test_a_cell_without_a_value_is_refused_by_name_where_it_is_used(sheet, read, value, change, words):
    sheet.append(["a", "fine", value])
    assert len(read(change, optional=())) == 1
    with pytest.raises(UserError, match=f"cell Sheet!C2 {words}"):
        read(change)


def test_a_formula_gives_its_saved_result(sheet, read):
    sheet.append(["a", "=1+1"])
    assert read((b"</f><v />", b"</f><v>2</v>")) == [["a", "2", ""]]


def test_empty_cells_are_passed_over_up_to_a_limit(sheet, read, monkeypatch):
    sheet.append(["a", "b"])
    for number in range(3, 3003):
        sheet.cell(number, 16_384).number_format = "0.0"
    assert read() == [["a", "b", ""]]
    monkeypatch.setattr(workbooks, "MAX_EMPTY_CELLS", 1000)
    with pytest.raises(UserError, match="too many empty cells"):
        read()


def test_scores_keep_the_digits_that_their_format_hides(tmp_path):
    sheet = openpyxl.Workbook().active
    for row in (["item", "model", "judge", "score"], ["q1", "m", "j", 0.756], ["q2", "m", "j", "#N/A"]):
        sheet.append(row)
    sheet["D2"].number_format = "0%"
    sheet.parent.save(tmp_path / "scores.xlsx")
    table = read_scores(tmp_path / "scores.xlsx")
    assert (table.scores[0, 0, 0], table.rows.blank) == (0.756, 1)
