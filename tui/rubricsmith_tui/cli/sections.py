"""Sections of a report or an analysis, drawn in the terminal."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from rubricsmith.reporting.layout import Cell, Section, Table
from rubricsmith_tui.text import plain

_PLOT_WIDTH = 17
_SHADES = ("red", "yellow", "", "green", "bold green")
# Narrower than this, a column of figures wraps into nonsense; a wider table is printed in parts.
_COLUMN_WIDTH = 11


def draw(sections: Iterable[Section], width: int) -> Group:
    parts: list[RenderableType] = []
    for section in sections:
        parts += [plain(section.title, "bold cyan"), plain(section.summary), ""]
        for table in section.tables:
            parts += [plain(table.title, "bold")] if table.title else []
            parts += _draw_table(table, width)
            parts += [plain(table.note, "dim"), ""] if table.note else [""]
    return Group(*parts[:-1])


def _draw_table(table: Table, width: int) -> Iterator[RichTable]:
    at_once = max(width // _COLUMN_WIDTH - 1, 1)
    for start in range(1, len(table.columns), at_once):
        shown = [0, *range(start, min(start + at_once, len(table.columns)))]
        drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in (table.columns[index] for index in shown):
            if column.ticks:
                drawn.add_column(plain(_axis(column.ticks[0], column.ticks[-1])), no_wrap=True)
            else:
                drawn.add_column(plain(column.title), justify="right" if column.numeric else "left", overflow="fold")
        for row in table.rows:
            drawn.add_row(*(_draw_cell(row[index]) for index in shown))
        yield drawn


def _axis(first: str, last: str) -> str:
    return first + last.rjust(_PLOT_WIDTH - len(first))


def _draw_cell(cell: Cell) -> Text:
    if cell.interval:
        low, middle, high = (round(place * (_PLOT_WIDTH - 1)) for place in cell.interval)
        return Text(" " * low + "─" * (middle - low) + "●" + "─" * (high - middle), "cyan")
    if cell.bar is not None:
        return Text("▇" * round(cell.bar * _PLOT_WIDTH), "cyan")
    shade = "" if cell.heat is None else _SHADES[round(cell.heat * (len(_SHADES) - 1))]
    text = plain(cell.text, "bold" if cell.strong else shade)
    if cell.tags:
        text.append_text(plain(f" ({', '.join(cell.tags)})", "yellow"))
    if cell.note:
        text.append_text(plain(f"\n{cell.note}", "dim"))
    return text
