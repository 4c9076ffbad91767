"""The main screen: its regions, and the keys that only move the eye."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.screen import Screen

from rubricsmith_tui.review import keys
from rubricsmith_tui.review.widgets.footer import KeyFooter
from rubricsmith_tui.review.widgets.line import Line
from rubricsmith_tui.review.widgets.queue import QueueList
from rubricsmith_tui.review.widgets.spread import Spread

if TYPE_CHECKING:
    from rubricsmith_tui.review.app import ReviewApp

_WIDE = 100


class ReviewScreen(Screen[None]):
    BINDINGS = list(keys.BINDINGS)  # noqa: RUF012
    AUTO_FOCUS = "QueueList"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE, "-wide"), (180, "-widest")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (40, "-tall")]  # noqa: RUF012

    def __init__(self, page_shown: Callable[[str], None]) -> None:
        super().__init__()
        self.queue, self.spread = QueueList(), Spread(page_shown)
        self.top, self.news = Line("top"), Line("news")
        self.identity, self.standing, self.verdict = Line("identity"), Line("standing"), Line("verdict")

    def compose(self) -> ComposeResult:
        # Textual sets this only after the first frame, which would flash by in the wrong layout.
        self.set_class(self.app.size.width < _WIDE, "-narrow")
        yield self.top
        summary = Vertical(self.identity, self.standing, self.verdict, id="summary")
        yield Container(self.queue, Vertical(summary, self.spread, id="desk"), id="body")
        yield Vertical(id="questions")
        yield self.news
        yield KeyFooter(keys.FOOTER)

    def action_step(self, steps: int) -> None:
        if self.focused in (self.queue, None):
            self._review.action_do("move", steps)
        else:
            self.spread.scroll_lines(steps)

    def action_scroll_text(self, lines: int) -> None:
        self.spread.scroll_lines(lines)

    def action_read(self, direction: int) -> None:
        self._review.perform(partial(self.spread.read, direction))

    def action_turn(self, pages: int) -> None:
        self._review.perform(partial(self.spread.turn, pages))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._review.question is None

    def on_queue_list_picked(self, picked: QueueList.Picked) -> None:
        if self._review.question is None:
            self._review.action_do("pick", picked.id)

    @property
    def _review(self) -> "ReviewApp":
        return cast("ReviewApp", self.app)
