"""Screens that are only read: the dashboard and the help."""

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from rubricsmith_tui.review import keys
from rubricsmith_tui.review.screen import ReviewScreen
from rubricsmith_tui.review.turns import Dialog
from rubricsmith_tui.review.widgets.lines import Line, key_hints
from rubricsmith_tui.review.widgets.panes import Arrangement, Panes
from rubricsmith_tui.views.evidence import Pages
from rubricsmith_tui.views.parts import STATUS_MARKS, hanging, section, spaced

_STATUS_MEANINGS = {
    "ready": "passed every gate",
    "flagged": "a person should look; the findings say at what",
    "filtered": "failed a gate; you can overrule that",
    "incomplete": "evidence is missing",
    "approved": "in the benchmark; queued again after an edit or a doubt",
    "rejected": "turned down; the task's next drafts learn from the reason",
    "retired": "taken out of the benchmark",
}


class Reading(Dialog[None]):
    BINDINGS = [  # noqa: RUF012
        Binding("escape,q,d,question_mark,ctrl+c", "cancel", priority=True),
        *keys.READING,
    ]
    VERTICAL_BREAKPOINTS = ReviewScreen.VERTICAL_BREAKPOINTS

    def __init__(self, title: str, left: Pages, right: Pages) -> None:
        super().__init__()
        self._title, self._pages = title, Arrangement(left, right)
        self._top, self._spread = Line("top"), Panes()

    def compose(self) -> ComposeResult:
        yield self._top
        yield self._spread
        yield key_hints({"esc": "Back", "space": "Read on", "h l": "Turn the page"})

    async def on_mount(self) -> None:
        self._top.show(Text.assemble(("rubricsmith", "bold magenta"), "  ", (self._title, "bold")))
        await self._spread.show(self._pages)

    def action_step(self, lines: int) -> None:
        self._spread.scroll_lines(lines)

    action_scroll_text = action_step

    async def action_read(self, direction: int) -> None:
        await self._spread.read(direction)

    async def action_turn(self, pages: int) -> None:
        await self._spread.turn(pages)


def help_screen() -> Reading:
    return Reading("Help", {"Keys": _keys}, {"Statuses": _statuses})


def _keys() -> Group:
    def table(rows: list[tuple[str, str, str]]) -> Table:
        return hanging(
            (Text.assemble((key.ljust(9), "bold magenta"), name.ljust(16)), Text(help, "dim"))
            for key, name, help in rows
        )

    return spaced(section(title, table(rows)) for title, rows in keys.HELP.items())


def _statuses() -> Table:
    return hanging(
        (Text(f"{STATUS_MARKS[status][0]} {status}", STATUS_MARKS[status][1]), Text(meaning))
        for status, meaning in _STATUS_MEANINGS.items()
    )
