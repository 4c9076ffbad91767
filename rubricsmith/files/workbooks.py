"""The sheets of an XLSX file, as the text that Excel shows.

The XML is streamed here, because openpyxl's own streaming reader drops merged ranges, cannot tell an empty cell from a
formula that was never calculated, and builds every empty cell in memory.
"""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from rubricsmith.errors import UserError

# A workbook's text is held in memory as a whole, unlike that of the other formats.
MAX_UNPACKED_BYTES = 500_000_000
MAX_EMPTY_CELLS = 500_000
"""Beyond ten for each cell with a value."""

_EMPTY_PER_VALUE = 10
_MAX_COLUMNS = 18_278  # Up to ZZZ.
_MAX_ELEMENTS_IN_A_ROW = 200_000
_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")
# Excel shows these built-in formats in each reader's regional style, so the file does not say how they look.
_REGIONAL_FORMATS = {14: "yyyy-mm-dd", 22: "yyyy-mm-dd hh:mm"}
_REGIONAL_FORMATS |= dict.fromkeys((*range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd")
_REGIONAL_FORMATS |= {32: "hh:mm", 33: "hh:mm:ss", 34: "hh:mm", 35: "hh:mm:ss"}
_LITERAL = r'"[^"]*"|\\.|\[[^]]*]'
_SCRIPTS = {
    "superscript": ("^", str.maketrans("0123456789+-−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ")),
    "subscript": ("_", str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")),
}
_RAISED_ANYWAY = {"", "st", "nd", "rd", "th", "®", "™", "°", "*"}


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    number: str | None = None
    """The stored number in full, which the format may have rounded or dressed up."""
    fault: str | None = None
    """Why the cell has no usable value, as a sentence that names it."""
    merged_from_left: bool = False
    in_hidden_row: bool = False
    in_hidden_column: bool = False


SheetRows = Iterator[tuple[int, dict[int, Cell]]]
"""The number of each row that is not blank, and its cells by column, counted from 0."""


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, SheetRows]]:
    """The rows of each visible sheet, by its name."""
    with _explained(path):
        archive = zipfile.ZipFile(path)
    with archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UserError(f"{path} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes.", hint="Save it as CSV.")
        with _explained(path):
            workbook = _Workbook(path, archive)
        yield {name: workbook.rows(name) for name in workbook.sheets}


class _Workbook:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path, self._archive, self._empty_allowed = path, archive, MAX_EMPTY_CELLS
        main = dict(self._related("").values())["officeDocument"]
        related = self._related(main)
        self.sheets: dict[str, str] = {}
        settings: dict[str, str] = {}
        for element in self._elements(main, ("sheet", "workbookPr", "calcPr")):
            attributes = {_local(key): value for key, value in element.items()}
            if _local(element.tag) != "sheet":
                settings |= attributes
            elif attributes.get("state", "visible") == "visible":
                self.sheets[attributes["name"]] = related[attributes["id"]][1]
        self._date1904 = settings.get("date1904") in ("1", "true")
        # Libraries that cannot calculate save 0 for every formula, and ask Excel to calculate on opening.
        self._uncalculated = settings.get("fullCalcOnLoad") in ("1", "true")
        parts = dict(related.values())
        strings = self._elements(parts["sharedStrings"], ("si",)) if "sharedStrings" in parts else ()
        self._strings = [_rich_text(string) for string in strings]
        self._formats = self._number_formats(parts["styles"]) if "styles" in parts else {}

    def rows(self, sheet: str) -> SheetRows:
        with _explained(self._path):
            starting = self._merged_ranges(self.sheets[sheet])
            merged: list[tuple[Cell, range, int]] = []
            for number, cells in self._own_cells(sheet):
                merged = [(cell, columns, last) for cell, columns, last in merged if last >= number]
                merged += [(cells[span[0]], span, last) for span, last in starting.pop(number, ()) if span[0] in cells]
                is_hidden = next(iter(cells.values())).in_hidden_row
                for first, columns, _ in merged:
                    self._count_empty(len(columns))
                    cell = replace(first, in_hidden_row=is_hidden)
                    cells[columns[0]] = cell
                    cells |= dict.fromkeys(columns[1:], replace(cell, merged_from_left=True))
                yield number, cells

    def _own_cells(self, sheet: str) -> SheetRows:
        from openpyxl.utils import column_index_from_string, get_column_letter

        number, hidden_columns = 0, bytearray(_MAX_COLUMNS)
        for row in self._elements(self.sheets[sheet], ("col", "row")):
            is_hidden = row.get("hidden") in ("1", "true")
            if _local(row.tag) == "col":
                span = slice(int(row.attrib["min"]) - 1, int(row.attrib["max"]))
                hidden_columns[span] = bytes([is_hidden]) * len(hidden_columns[span])
                continue
            number, column, cells = int(float(row.get("r") or number + 1)), 0, {}
            for element in row:
                address = element.get("r")
                column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
                if len(element) and ((cell := self._cell(element)).text.strip() or cell.fault):
                    if cell.fault:
                        place = f"{self._path}, cell {sheet}!{get_column_letter(column)}{number}"
                        cell = replace(cell, fault=f"{place} {cell.fault}.")
                    if is_hidden or hidden_columns[column - 1]:
                        cell = replace(cell, in_hidden_row=is_hidden, in_hidden_column=bool(hidden_columns[column - 1]))
                    cells[column - 1] = cell
            if cells:
                yield number, cells

    def _cell(self, element: Element) -> Cell:
        from openpyxl.utils.escape import unescape

        children = {_local(child.tag): child for child in element}
        kind, value = element.get("t", "n"), (children["v"].text if "v" in children else None) or ""
        code = self._formats.get(int(element.get("s") or 0), "General")
        if "is" in children:
            return _shown_text(_rich_text(children["is"]), code)
        unsaved = (not value and (kind != "str" or "v" not in children)) or (value == "0" and self._uncalculated)
        if "f" in children and unsaved:
            return Cell("", fault="is a formula with no saved result")
        if not value or kind == "str":
            return _shown_text(unescape(value), code)
        match kind:
            case "s":
                return _shown_text(self._strings[int(value)], code)
            case "b":
                return Cell("TRUE" if value in ("1", "true") else "FALSE")
            case "e":
                return Cell(value, fault=f"shows the error {value[:20]}")
            case "d":
                return _shown_date(value, code)
        return _shown_number(float(value), code, self._date1904)

    def _number_formats(self, part: str) -> dict[int, str]:
        """The format code of each cell style."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        codes, ids = BUILTIN_FORMATS | _REGIONAL_FORMATS, []
        for group in self._elements(part, ("numFmts", "cellXfs")):
            if _local(group.tag) == "cellXfs":
                ids = [int(style.get("numFmtId", 0)) for style in group]
            else:
                codes |= {int(code.attrib["numFmtId"]): code.attrib["formatCode"][:255] for code in group}
        return {style: codes.get(id, "General") for style, id in enumerate(ids)}

    def _merged_ranges(self, part: str) -> dict[int, list[tuple[range, int]]]:
        """The columns and last row of each, by its first row. They follow the cells, so a quick pass fetches them."""
        from openpyxl.worksheet.cell_range import CellRange

        addresses: set[bytes] = set()
        with self._archive.open(part) as file:
            text = b""
            while chunk := file.read(1 << 20):
                addresses.update(_MERGED_RANGE.findall(text := text[-100:] + chunk))
        starting: dict[int, list[tuple[range, int]]] = {}
        for area in (CellRange(address.decode()) for address in sorted(addresses)):
            starting.setdefault(area.min_row, []).append((range(area.min_col - 1, area.max_col), area.max_row))
        return starting

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that `part` refers to, by id."""
        folder, name = posixpath.split(part)
        return {
            link.attrib["Id"]: (
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in self._elements(posixpath.join(folder, "_rels", f"{name}.rels"), ("Relationship",))
        }

    def _elements(self, part: str, names: Collection[str]) -> Iterator[Element]:
        """Each element of these names, whole. Nothing else is kept."""
        parents: list[Element] = []
        wanted, size = None, 0
        with self._archive.open(part) as file:
            for event, element in iterparse(file, ("start", "end")):
                if event == "start":
                    parents.append(element)
                    if wanted is None and _local(element.tag) in names:
                        wanted, size = element, 0
                    size += wanted is not None
                    if size > _MAX_ELEMENTS_IN_A_ROW or len(parents) > 100:
                        raise self._too_empty()
                    continue
                parents.pop()
                self._count_empty(-_EMPTY_PER_VALUE if element.text and not len(element) else 1)
                if wanted is not None and element is wanted:
                    yield wanted
                    wanted = None
                if wanted is None and parents:
                    del parents[-1][:]

    def _count_empty(self, count: int) -> None:
        self._empty_allowed -= count
        if self._empty_allowed < 0:
            raise self._too_empty()

    def _too_empty(self) -> UserError:
        return UserError(
            f"{self._path} has too many empty cells.", hint="Delete the unused rows and columns, or save it as CSV."
        )


def _shown_number(number: float, code: str, date1904: bool) -> Cell:
    from xlfmt import format_value

    # Excel keeps 15 digits. How many of them General shows depends on the column's width.
    digits = f"{number:.15g}"
    full = f"{Decimal(digits):f}" if 1e-20 < abs(number) < 1e20 else digits
    if code.lower() in ("general", "@"):
        return Cell(full, full)
    fields = re.sub(f"{_LITERAL}|general|am/pm", "", code.lower())
    if re.search("[dmyh]", fields):
        # xlfmt drops the dots of dd.mm.yyyy, and rounds to the minute where Excel leaves the seconds off.
        code = re.sub(rf"({_LITERAL})|\.(?!0)", lambda found: found[1] or r"\.", code)
        digits = digits if "s" in fields else repr(round(number * 86_400) // 60 / 1440)
    try:
        text = " ".join(format_value(float(digits), code, date1904).split())
    except (ValueError, ArithmeticError):
        text = "###"
    return Cell(text, full, f"cannot be shown in its format, {code}" if text.startswith("###") else None)


def _shown_date(value: str, code: str) -> Cell:
    from openpyxl.utils.datetime import from_ISO8601, to_excel

    serial = to_excel(from_ISO8601(value))  # type: ignore[no-untyped-call]
    return Cell(value) if code == "General" else _shown_number(serial, code, False)


def _shown_text(text: str, code: str) -> Cell:
    from xlfmt import format_value

    last_section = code.rpartition(";")[2]
    return Cell(str(format_value(text, code)) if text and "@" in last_section and '"' in last_section else text)


def _rich_text(string: Element) -> str:
    """Formatting that changes the meaning is spelt out. Phonetic guides are left out."""
    from openpyxl.utils.escape import unescape

    pieces = []
    for child in string:
        if _local(child.tag) == "t":
            pieces.append(unescape(child.text or ""))
        elif _local(child.tag) == "r":
            text = unescape(child.findtext("{*}t") or "")
            font = {_local(setting.tag): setting.get("val", "1") for setting in child.iterfind("{*}rPr/*")}
            core = shown = text.strip()
            if font.get("vertAlign") in _SCRIPTS and core not in _RAISED_ANYWAY:
                mark, table = _SCRIPTS[font["vertAlign"]]
                spelt = f"{mark}{core}" if len(core) == 1 else f"{mark}({core})"
                shown = core.translate(table) if all(ord(character) in table for character in core) else spelt
            if core and font.get("strike") in ("1", "true"):
                shown = f"~~{shown}~~"
            pieces.append(text.replace(core, shown, 1))
    return "".join(pieces)


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, OverflowError, ParseError) as error:
        hint = "Save it again as .xlsx or as CSV."
        raise UserError(f"{path} is damaged, encrypted or not an XLSX file.", hint=hint) from error
