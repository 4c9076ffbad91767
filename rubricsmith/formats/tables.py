"""Rows from CSV, TSV (also gzipped) and XLSX files, as people save them."""

import csv
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from rubricsmith.errors import UserError
from rubricsmith.formats.files import bounded_lines, extension, open_text, reading, too_long
from rubricsmith.formats.workbooks import open_sheets

HEADER_WITHIN_ROWS = 50
_SEPARATORS = ",;\t|"

_Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """As a spreadsheet shows it."""
    cells: dict[str, str]
    """Text exactly as saved, by `column_key` or alias, for every named column."""


class MissingColumns(UserError):
    """No row names every column that was asked for."""


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name whatever its case and spacing: `Reference answer ` is `reference_answer`."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def read_rows(
    path: Path,
    columns: Collection[str],
    *,
    aliases: Mapping[str, str] | None = None,
    on_bad_row: Callable[[UserError], None] | None = None,
) -> Iterator[Row]:
    """The rows that are not blank below the first row that names all of `columns`.

    `aliases` renames columns, from their `column_key`. A row with more cells than the header raises, unless
    `on_bad_row` takes the error.
    """
    finder = _HeaderFinder(path, columns, aliases or {})
    with reading(path), ExitStack() as stack:
        read = _read_workbook if extension(path) in (".xlsx", ".xlsm") else _read_delimited
        header, rows = read(path, finder, stack)
        for number, cells in rows:
            if not any(map(str.strip, cells)):
                continue
            if any(map(str.strip, cells[len(header) :])):
                error = UserError(
                    f"{path}, row {number} has more cells than the header.",
                    hint="Put quotes around text and numbers that hold the separator, or name the column.",
                )
                if on_bad_row is None:
                    raise error
                on_bad_row(error)
                continue
            named = dict(zip(header, cells + [""] * (len(header) - len(cells)), strict=False))
            named.pop("", None)
            yield Row(number, named)


class _HeaderFinder:
    """Looks for the header, and remembers the nearest miss to explain a failure."""

    def __init__(self, path: Path, columns: Collection[str], aliases: Mapping[str, str]) -> None:
        self._path, self._columns, self._aliases = path, columns, aliases
        self._nearest: list[str] = []

    def find(self, rows: _Rows) -> list[str] | None:
        """The column names, leaving `rows` just below them."""
        for number, cells in islice(rows, HEADER_WITHIN_ROWS):
            names = [self._aliases.get(key, key) for key in map(column_key, cells)]
            if self._missing(names):
                self._nearest = max(self._nearest, list(filter(None, names)), key=self._nearness)
                continue
            if twice := next((name for name in names if name and names.count(name) > 1), None):
                raise UserError(f"{self._path}, row {number} has two columns for {twice}.", hint="Rename one.")
            while not names[-1]:
                names.pop()
            return names
        return None

    def failure(self) -> UserError:
        if not self._nearest:
            return UserError(f"{self._path} is empty.", hint="Export it again.")
        found = ", ".join(name[:40] for name in self._nearest[:20])
        return MissingColumns(
            f"{self._path} has no column for {', '.join(self._missing(self._nearest))} (found: {found}).",
            hint=f"Name the columns in one of the first {HEADER_WITHIN_ROWS} rows.",
        )

    def _missing(self, names: list[str]) -> list[str]:
        return [column for column in self._columns if column not in names]

    def _nearness(self, names: list[str]) -> tuple[int, int]:
        return -len(self._missing(names)), min(len(names), 2)


def _read_workbook(path: Path, finder: _HeaderFinder, stack: ExitStack) -> tuple[list[str], _Rows]:
    tables = {}
    for name, cells in stack.enter_context(open_sheets(path)).items():
        rows = enumerate(cells, 1)
        if header := finder.find(rows):
            tables[name] = header, rows
    if len(tables) > 1:
        raise UserError(f"{path} has such a table on several sheets: {', '.join(tables)}.", hint="Hide all but one.")
    if not tables:
        raise finder.failure()
    return tables.popitem()[1]


def _read_delimited(path: Path, finder: _HeaderFinder, stack: ExitStack) -> tuple[list[str], _Rows]:
    with open_text(path) as file:
        head = list(islice(bounded_lines(path, file), HEADER_WITHIN_ROWS))
        for separator in _SEPARATORS:
            # Line by line, so that a stray quote in a title cannot swallow the header.
            lines = enumerate(
                (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in head), 1
            )
            if header := finder.find(lines):
                break
        else:
            raise finder.failure()
        deque(bounded_lines(path, file), maxlen=0)
        # Where every line ends alike, breaks inside cells are the system's too. Otherwise they are the text's own.
        newline = "" if isinstance(file.newlines, tuple) else None  # type: ignore[attr-defined]
    header_row = next(lines, (len(head) + 1,))[0] - 1
    spaced = head[header_row - 1].count(f"{separator} ") >= max(len(header) - 1, 1)
    body = islice(stack.enter_context(open_text(path, newline=newline)), header_row, None)
    return header, _parse(path, body, separator, spaced, header_row)


def _parse(path: Path, lines: Iterable[str], separator: str, spaced: bool, header_row: int) -> _Rows:
    number = header_row
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
        for number, cells in enumerate(reader, header_row + 1):
            yield number, cells
    except csv.Error as error:
        place = f"{path}, row {number + 1}"
        if "field limit" in str(error):
            raise too_long(place) from error
        hint = 'Close the quote, and write a quote inside a cell as "".'
        raise UserError(f"{place} has a quotation mark out of place.", hint=hint) from error
