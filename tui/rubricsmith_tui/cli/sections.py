"""Sections of a report or an analysis, drawn in the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from rubricsmith.reporting import Cell, Column, Section, Table
from rubricsmith_tui.text import plain

_PLOT_WIDTH = 13
_SHADES = ("", "", "cyan", "green", "bright_green")
_WIDEST_COLUMN = 19
_GAP = 2


def draw(sections: Iterable[Section], width: int) -> Group:
    parts: list[RenderableType] = []
    for section in sections:
        parts += [plain(section.title, "bold cyan"), plain(section.summary), ""]
        for table in section.tables:
            parts += [plain(table.title, "bold")] if table.title else []
            parts += _draw_table(table, width)
            parts += [plain(table.note, "dim"), ""] if table.note else [""]
    return Group(*parts[:-1])


def _draw_table(table: Table, width: int) -> Iterator[RenderableType]:
    """A table that is too wide comes in parts, each with the first column."""
    rows = [[_draw_cell(cell) for cell in row] for row in table.rows]
    widths = [_width(column, [row[index] for row in rows]) for index, column in enumerate(table.columns)]
    if sum(widths) + _GAP * len(widths) > width:
        widths = [min(own, _WIDEST_COLUMN) for own in widths]
    parts = [[0]]
    for index in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[shown] + _GAP for shown in parts[-1]) + widths[index] > width:
            parts.append([0])
        parts[-1].append(index)
    for part in parts:
        drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index in part:
            column = table.columns[index]
            drawn.add_column(
                plain(_axis(column.ticks[0], column.ticks[-1]) if column.ticks else column.title),
                justify="right" if column.numeric and column.title else "left",
                overflow="fold",
                width=widths[index] if index else None,
            )
        for row in rows:
            drawn.add_row(*(row[index] for index in part))
        yield drawn if part is parts[0] else Group("", drawn)


def _width(column: Column, texts: Sequence[Text]) -> int:
    if column.ticks:
        return _PLOT_WIDTH
    lines = [cell_len(line) for text in texts for line in text.plain.splitlines()]
    heading = max(map(cell_len, column.title.split()), default=1)
    return max([heading, *lines])


def _axis(first: str, last: str) -> str:
    return first + last.rjust(_PLOT_WIDTH - len(first))


def _draw_cell(cell: Cell) -> Text:
    if cell.interval:
        low, middle, high = (round(place * (_PLOT_WIDTH - 1)) for place in cell.interval)
        return Text(" " * low + "─" * (middle - low) + "●" + "─" * (high - middle), "cyan")
    if cell.bar is not None:
        return Text("▇" * round(cell.bar * _PLOT_WIDTH), "cyan")
    shade = "" if cell.heat is None else _SHADES[round(cell.heat * (len(_SHADES) - 1))]
    text = Text().append_text(plain(cell.text, f"{'bold' * cell.strong} {shade}".strip()))
    for tag in cell.tags:
        text.append_text(plain(f"\n  {tag}", "yellow"))
    if cell.note:
        text.append_text(plain(f"\n{cell.note}", "dim"))
    return text
