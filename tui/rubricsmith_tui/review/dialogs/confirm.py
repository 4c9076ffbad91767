"""A question to which only `y` says yes, so that a repeated key or a stray Enter confirms nothing."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from rubricsmith_tui.review.turns import Question
from rubricsmith_tui.review.widgets.line import key_hints
from rubricsmith_tui.text import visible


class Confirm(Question[bool], can_focus=True):
    BINDINGS = [  # noqa: RUF012
        Binding("y", "confirm", priority=True),
        Binding("n,escape,q,ctrl+c", "cancel", priority=True),
    ]

    def __init__(self, question: str, *details: str) -> None:
        super().__init__()
        self.border_title, self._details = Content(visible(question)), details

    def compose(self) -> ComposeResult:
        yield Static(Content(visible("\n".join(filter(None, self._details)))))
        yield key_hints({"y": "Yes", "n": "No"})

    def action_confirm(self) -> None:
        self.answer(True)
