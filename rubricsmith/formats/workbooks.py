"""The sheets of an XLSX file, as rows of text."""

import datetime
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from rubricsmith.errors import UserError

# A workbook's text is held in memory as a whole, unlike that of the other formats.
MAX_UNPACKED_BYTES = 500_000_000


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Iterator[list[str]]]]:
    """The rows of each visible sheet, by its name. A formula gives its saved result."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise UserError(f"{path} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes.", hint="Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, ParseError) as error:
        raise _unreadable(path) from error
    with closing(workbook):
        yield {sheet.title: _rows(path, sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"}


def _rows(path: Path, sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some writers state a size that leaves rows out.
    try:
        for row in sheet.iter_rows():
            yield [_text(cell) for cell in row]
    except (zipfile.BadZipFile, zlib.error, IndexError, ValueError, ParseError) as error:
        raise _unreadable(path) from error


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    match cell.value:
        case None:
            return ""
        case str(text):
            return unescape(text)
        case bool(truth):
            return str(truth).upper()
        case int(number) | float(number):
            return f"{number * 100:.15g}%" if "%" in cell.number_format else f"{number:.15g}"
        case datetime.datetime() as moment:
            return str(moment).removesuffix(" 00:00:00")
        case other:
            return str(other)


def _unreadable(path: Path) -> UserError:
    return UserError(f"{path} is damaged, encrypted or not an XLSX file.", hint="Save it again as .xlsx or as CSV.")
