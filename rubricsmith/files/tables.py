"""Rows from CSV, TSV (also gzipped) and XLSX files, as people save them."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from rubricsmith.errors import UserError
from rubricsmith.files.opening import bounded_lines, extension, open_text, reading, too_long
from rubricsmith.files.workbooks import Cell, SheetRows, open_sheets

HEADER_WITHIN_ROWS = 50
_SEPARATORS = ",;\t|"
_LONGEST_NAME = 300
_FENCE = re.compile(r"\s*(```+|~~~+)\w*\s*")


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """As a spreadsheet shows it."""
    cells: dict[str, str]
    """Text exactly as saved, or as Excel shows it, by `column_key` or alias, for every named column."""
    is_hidden: bool = False
    hidden_columns: tuple[str, ...] = ()


class MissingColumns(UserError):
    """No row names every column that was asked for."""


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name whatever its case and spacing: `Reference answer ` is `reference_answer`."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def column_name(written: str, aliases: Mapping[str, str]) -> str:
    """`aliases` renames columns by their `column_key` or, where punctuation matters, as written in lower case."""
    key = column_key(written)
    return aliases.get(written.strip().casefold()) or aliases.get(key, key)


def read_rows(
    path: Path,
    columns: Collection[str],
    *,
    one_of: Collection[str] = (),
    optional: Collection[str] | None = None,
    numbers: Collection[str] = (),
    aliases: Mapping[str, str] | None = None,
    on_bad_row: Callable[[UserError], None] | None = None,
) -> Iterator[Row]:
    """The rows that are not blank below the first row that names all of `columns`, and any of `one_of`.

    `optional` names the other columns that the caller uses, if not all: an Excel error elsewhere does no harm. In
    `numbers`, a workbook gives the stored number and not the rounded one that it shows. `aliases` renames columns,
    from their `column_key`. A bad row raises, unless `on_bad_row` takes the error.
    """
    header = _Header(path, columns, one_of, optional or (), aliases or {})
    with reading(path), ExitStack() as stack:
        if extension(path) in (".xlsx", ".xlsm"):
            used = None if optional is None else {*columns, *one_of, *optional}
            rows = _workbook_rows(_find_sheet(path, header, stack), header, used, numbers)
        else:
            rows = _delimited_rows(path, header, stack)
        for row in rows:
            if isinstance(row, Row):
                yield row
            elif on_bad_row:
                on_bad_row(row)
            else:
                raise row


class _Header:
    """The column names in force. Until it finds them, it remembers the nearest miss to explain a failure."""

    def __init__(
        self,
        path: Path,
        required: Collection[str],
        one_of: Collection[str],
        optional: Collection[str],
        aliases: Mapping[str, str],
    ) -> None:
        self._path, self._required, self._one_of, self._aliases = path, required, one_of, aliases
        self._known = {*required, *one_of, *optional}
        self._nearest: list[str] = []
        self.names: list[str] = []
        self.required_places: list[int] = []

    def fit(self, cells: list[str]) -> tuple[int, int] | None:
        """How many known and other names this row has, if it has the required ones. A title may be one known word."""
        names = list(filter(None, map(self._name, cells)))
        if self._missing(names):
            self._nearest = max(self._nearest, names, key=self._nearness)
            return None
        return len(self._known.intersection(names)), len(names)

    def take(self, number: int, cells: list[str]) -> bool:
        """Takes the names from this row, if it has all the required ones."""
        if not self.fit(cells):
            return False
        names = list(map(self._name, cells))
        if len(set(named := list(filter(None, names)))) < len(named):
            twice = next(name for name in named if named.count(name) > 1)
            raise UserError(f"{self._path}, row {number} has two columns for {twice}.", hint="Rename one.")
        while not names[-1]:
            names.pop()
        required = [*self._required, *[name for name in self._one_of if name in names][:1]]
        # One column alone cannot tell a row from a note or a stray line.
        required += [name for name in names if name in self._known and name not in required][: len(required) < 2]
        self.names, self.required_places = names, [names.index(name) for name in required]
        return True

    def row(self, number: int, cells: list[str]) -> Row | UserError | None:
        """None for a blank row, a Markdown fence, or the header of an appended file, whose order may differ."""
        width = len(self.names)
        if not any(map(str.strip, cells)):
            return None
        cells += [""] * (width - len(cells))
        if self._is_header_again(cells) and self.take(number, cells):
            return None
        if _FENCE.fullmatch(cells[0]) and not any(map(str.strip, cells[1:])):
            return None
        if any(map(str.strip, cells[width:])):
            return UserError(
                f"{self._path}, row {number} has more cells than the header.",
                hint="Put quotes around text and numbers that hold the separator, or name the column.",
            )
        named = dict(zip(self.names, cells, strict=False))
        named.pop("", None)
        return Row(number, named)

    def failure(self) -> UserError:
        if not self._nearest:
            return UserError(f"{self._path} is empty.", hint="Export it again.")
        found = ", ".join(name[:40] for name in self._nearest[:20])
        return MissingColumns(
            f"{self._path} has no column for {', '.join(self._missing(self._nearest))} (found: {found}).",
            hint=f"Name the columns in one of the first {HEADER_WITHIN_ROWS} rows.",
        )

    def _name(self, cell: str) -> str:
        return column_name(cell[:_LONGEST_NAME], self._aliases)

    def _is_header_again(self, cells: list[str]) -> bool:
        if not any(self._name(cells[place]) in self.names for place in self.required_places):
            return False
        return len({self._name(cell) for cell in cells if cell} & {*self.names}) >= min(len(self.names), 2)

    def _missing(self, names: list[str]) -> list[str]:
        lacks_one = not any(column in names for column in self._one_of)
        return [column for column in self._required if column not in names] + [*self._one_of][:lacks_one]

    def _nearness(self, names: list[str]) -> tuple[int, int]:
        return -len(self._missing(names)), min(len(names), 2)


def _find_sheet(path: Path, header: _Header, stack: ExitStack) -> SheetRows:
    """The rows below the header, on the one sheet that has it."""
    tables, headed = {}, set()
    for name, rows in stack.enter_context(open_sheets(path)).items():
        head = list(islice(rows, HEADER_WITHIN_ROWS))
        if found := _likeliest([_texts(cells) for _, cells in head], header):
            fit, place = found
            tables[name] = fit[0], head[place], chain(head[place + 1 :], rows)
            if place == 0 and len(head) > 1:
                headed.add(name)
    if not tables:
        raise header.failure()
    most = max(known for known, _, _ in tables.values())
    # A sheet of notes may name a column or two, though not in its first row.
    rivals = [name for name, (known, _, _) in tables.items() if known >= min(most, 2) or name in headed]
    if len(rivals) > 1:
        raise UserError(f"{path} has such a table on several sheets: {', '.join(rivals)}.", hint="Hide all but one.")
    _, (number, cells), below = tables[rivals[0]]
    header.take(number, _texts(cells))
    return below


def _texts(cells: Mapping[int, Cell]) -> list[str]:
    texts = [""] * (max(cells) + 1)
    for place, cell in cells.items():
        texts[place] = "" if cell.merged_from_left else cell.text
    return texts


def _likeliest(rows: Iterable[list[str]], header: _Header) -> tuple[tuple[int, int], int] | None:
    """The fit and the place of the first row with two known names, or else with two names, or else with one."""
    fits = [(fit, place) for place, cells in enumerate(rows) if (fit := header.fit(cells))]
    return max(fits, key=lambda found: [min(count, 2) for count in found[0]], default=None)


def _workbook_rows(
    rows: SheetRows, header: _Header, used: Collection[str] | None, numbers: Collection[str]
) -> Iterator[Row | UserError]:
    for number, cells in rows:
        names, faults = header.names, []
        if _is_banner(cells, header):
            continue
        # One more place than the header has stands for all the cells beyond it.
        texts = [""] * (len(names) + 1)
        for place, cell in cells.items():
            name = names[place] if place < len(names) else ""
            if cell.merged_from_left and not name:
                continue
            texts[min(place, len(names))] = (name in numbers and cell.number) or cell.text
            is_missing_number = name in numbers and cell.text == "#N/A"
            if cell.fault and name and (used is None or name in used) and not is_missing_number:
                faults.append(cell.fault)
        if faults:
            yield UserError(faults[0], hint="Open the workbook in Excel, correct the cell if need be, and save it.")
        elif isinstance(row := header.row(number, texts), Row):
            hidden = tuple(names[at] for at, cell in cells.items() if cell.in_hidden_column and at < len(names))
            yield Row(number, row.cells, all(cell.in_hidden_row for cell in cells.values()), hidden)
        elif row:
            yield row


def _is_banner(cells: Mapping[int, Cell], header: _Header) -> bool:
    """A heading or a note in one cell that is merged across the table."""
    alone = sum(not cell.merged_from_left for cell in cells.values()) == 1
    return alone and len(cells) > 1 and all(place in cells for place in header.required_places)


def _delimited_rows(path: Path, header: _Header, stack: ExitStack) -> Iterator[Row | UserError]:
    with open_text(path) as file:
        head = list(islice(bounded_lines(path, file), HEADER_WITHIN_ROWS))
        separator, number = _find_header(head, header)
        has_quotes = sum('"' in line for lines in (head, bounded_lines(path, file)) for line in lines)
        # Where every line ends alike, breaks inside cells are the system's too. Otherwise they are the text's own.
        newline = "" if isinstance(file.newlines, tuple) else None  # type: ignore[attr-defined]

    def body(skip: int = number) -> Iterator[str]:
        lines = islice(stack.enter_context(open_text(path, newline=newline)), skip, None)
        # The header of an appended file keeps its byte-order mark, which would hide a quote after it.
        return (line[1:] if line.startswith('\ufeff"') else line for line in lines)

    header_line = head[number - 1]
    unquoted = separator == "\t" and has_quotes and '"' not in header_line and _quotes_are_text(body(), header)
    reader = csv.reader(
        body(),
        delimiter=separator,
        skipinitialspace=header_line.count(f"{separator} ") >= max(len(header.names) - 1, 1),
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        strict=True,
    )
    try:
        for cells in reader:
            if row := header.row(number := number + 1, cells):
                yield row
    except csv.Error as error:
        place = f"{path}, row {number + 1}"
        if "field limit" in str(error):
            raise too_long(place) from error
        hint = 'Close the quote, and write a quote inside a cell as "".'
        raise UserError(f"{place} has a quotation mark out of place.", hint=hint) from error


def _find_header(lines: list[str], header: _Header) -> tuple[str, int]:
    """The separator and the header's row. Line by line, so that a stray quote in a title cannot swallow it."""
    tried = [(separator, number) for separator in _SEPARATORS for number in range(1, len(lines) + 1)]

    def split(separator: str, number: int) -> list[str]:
        return next(csv.reader([lines[number - 1]], delimiter=separator, skipinitialspace=True))

    if not (found := _likeliest((split(*each) for each in tried), header)):
        raise header.failure()
    separator, number = tried[found[1]]
    header.take(number, split(separator, number))
    return separator, number


def _quotes_are_text(lines: Iterable[str], header: _Header) -> bool:
    """Spreadsheets and pandas quote the cells of a TSV file as in CSV. People and other programs quote nothing."""
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            if line.strip():
                record.append(line.rstrip("\r\n"))
            yield line

    def lines_are_rows() -> bool:
        rows = (line.split("\t") + [""] * len(header.names) for line in record)
        return all(cells[place].strip() for cells in rows for place in header.required_places)

    needed = plausible = stray = False
    try:
        for cells in csv.reader(remembered(), delimiter="\t", strict=True):
            written = "\t".join(record).split("\t") if record else cells
            swallows_tabs = any("\t" in cell for cell in cells)
            if swallows_tabs and lines_are_rows() and (len(record) > 1 or len(cells) < len(header.names)):
                return True
            if len(written) != len(cells):
                needed = True
            else:
                quoted = [cell for cell, raw in zip(cells, written, strict=True) if cell != raw]
                needed |= any('"' in cell or "\n" in cell for cell in quoted)
                plausible |= any("," in cell for cell in quoted) or len(quoted) * 2 > len(cells) or '""' in written
                stray |= any('"' in raw and not raw.startswith('"') for raw in written)
            record.clear()
    except csv.Error:
        return not needed and lines_are_rows()
    return not needed and (stray or not plausible)
