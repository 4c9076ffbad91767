"""The main screen: its regions, and the keys that only move the eye."""

from collections.abc import Callable
from functools import partial
from typing import cast

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.screen import Screen

from rubricsmith_tui.review import keys
from rubricsmith_tui.review.turns import TurnTakingApp
from rubricsmith_tui.review.widgets.lines import KeyFooter, Line
from rubricsmith_tui.review.widgets.panes import FEW_LINES, Panes
from rubricsmith_tui.review.widgets.queue import QueueList

_WIDE = 100


class ReviewScreen(Screen[None]):
    BINDINGS = list(keys.BINDINGS)  # noqa: RUF012
    AUTO_FOCUS = "QueueList"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE, "-wide"), (180, "-widest")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-dense"), (FEW_LINES, "-short"), (40, "-tall")]  # noqa: RUF012

    def __init__(self, page_shown: Callable[[str], None], do: Callable[..., None]) -> None:
        """`do` carries out an action by its name."""
        super().__init__()
        self._do = do
        self.queue, self.panes = QueueList(), Panes(page_shown)
        self.top, self.news = Line("top"), Line("news")
        self.identity, self.standing, self.verdict = Line("identity"), Line("standing"), Line("verdict")
        self.place = Line("place")
        """On the smallest screens it stands for the top line, the queue and the identity."""

    def compose(self) -> ComposeResult:
        # Textual sets this only after the first frame, which would flash by in the wrong layout.
        self.set_class(self.app.size.width < _WIDE, "-narrow")
        self.set_class(self.app.size.height < FEW_LINES, "-dense")
        yield self.top
        yield self.place
        summary = Vertical(self.identity, self.standing, self.verdict, id="summary")
        yield Container(self.queue, Vertical(summary, self.panes, id="candidate"), id="body")
        yield Vertical(id="questions")
        yield self.news
        yield KeyFooter(keys.FOOTER)

    def action_step(self, steps: int) -> None:
        if self.focused in (self.queue, None):
            self._do("move", steps)
        else:
            self.panes.scroll_lines(steps)

    def action_scroll_text(self, lines: int) -> None:
        self.panes.scroll_lines(lines)

    def action_read(self, direction: int) -> None:
        self._review.perform(partial(self.panes.read, direction))

    def action_turn(self, pages: int) -> None:
        self._review.perform(partial(self.panes.turn, pages))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._review.question is None

    def on_queue_list_picked(self, picked: QueueList.Picked) -> None:
        if self._review.question is None:
            self._do("pick", picked.id)

    @property
    def _review(self) -> TurnTakingApp:
        return cast(TurnTakingApp, self.app)
