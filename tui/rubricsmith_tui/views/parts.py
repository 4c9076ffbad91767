"""The small pieces from which views are put together. Colours are ANSI names, so they follow the user's theme."""

import re
from collections.abc import Iterable

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from rubricsmith_tui.text import plain, visible

STATUS_MARKS = {
    "running": ("◌", "blue"),
    "incomplete": ("◌", "yellow"),
    "ready": ("●", "green"),
    "flagged": ("▲", "yellow"),
    "filtered": ("▼", "red"),
    "approved": ("✓", "green"),
    "rejected": ("✗", "red"),
    "retired": ("−", "dim"),
}
_SCORE_STYLES = ("red", "red", "yellow", "green", "green")
_FENCED_CODE = re.compile(r"^[ \t]{0,8}```([\w+#-]{0,20})[ \t]*\n(.*?)(?:^[ \t]{0,8}```|\Z)", re.M | re.S)
_LONGEST_HIGHLIGHTED = 20_000


def heading(title: str, remark: str | Text = "") -> Text:
    """Set in capitals, so that it stands out from the text beneath without colour too."""
    line = plain(title.upper(), "bold blue")
    return Text.assemble(line, "  ", plain(remark, "dim") if isinstance(remark, str) else remark) if remark else line


class DenseConsole(Console):
    """For a screen with few lines: sections have no gap between them, and a paragraph runs on from its heading."""


class _Section(Group):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        parts = list(self.renderables)
        match parts:
            case [Text() as title, Text() as first, *rest] if isinstance(console, DenseConsole):
                if title.plain.isupper() and "\n" not in first.plain:
                    parts = [Text.assemble(title, " ", first), *rest]
        yield from parts


class _Spaced(Group):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        before = None
        for part in self.renderables:
            is_headed = isinstance(part, _Section | _Spaced)
            if before is not None and not (isinstance(console, DenseConsole) and is_headed):
                yield Text()
            yield (before := part)


def section(title: str, *body: RenderableType, remark: str | Text = "") -> Group:
    return _Section(heading(title, remark), *body)


def spaced(parts: Iterable[RenderableType | None]) -> Group:
    """The parts that are not None, with an empty line between them."""
    return _Spaced(*(part for part in parts if part is not None))


def hanging(rows: Iterable[tuple[Text, RenderableType]]) -> Table:
    """Each text wraps beside its mark, never beneath it."""
    table = Table.grid(padding=(0, 1), expand=True)
    table.add_column(no_wrap=True)
    table.add_column(ratio=1, overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def columns(*headers: str, numeric: Iterable[str] = ()) -> Table:
    table = Table(box=None, padding=(0, 1), pad_edge=False, header_style="dim")
    for header in headers:
        table.add_column(plain(header), justify="right" if header in numeric else "left", overflow="fold")
    return table


def dotted(*parts: str | Text | None, style: str = "") -> Text:
    shown = [plain(part, style) if isinstance(part, str) else part for part in parts if part]
    return Text().join(piece for part in shown for piece in (Text(" · ", "dim"), part))[3:]


def status_label(status: str) -> Text:
    mark, style = STATUS_MARKS[status]
    return Text(f"{mark} {status}", style)


def score_label(score: float | None) -> Text:
    if score is None:
        return Text("–", "dim")
    return Text(f"{score:.2g}", f"bold {_SCORE_STYLES[min(max(round(score), 1), 5) - 1]}")


def prose(text: str) -> Text:
    """Every character as it was written, with colour in fenced code."""
    shown = plain(text)
    for block in _FENCED_CODE.finditer(shown.plain[:_LONGEST_HIGHLIGHTED]):
        if block[1]:
            from rich.syntax import Syntax  # Most instances hold no code, and Pygments is slow to import.

            for span in Syntax("", block[1], theme="ansi_dark", tab_size=0).highlight(block[2]).spans:
                shown.stylize(span.style, block.start(2) + span.start, block.start(2) + span.end)
    return shown


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def in_words(name: str) -> str:
    """A check's or a field's name."""
    return name.replace("_", " ")
