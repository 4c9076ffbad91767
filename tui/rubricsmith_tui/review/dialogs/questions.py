"""Questions asked in a box on the main screen: yes or no, or a line of text."""

from collections.abc import Mapping

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from rubricsmith_tui.review.turns import Question
from rubricsmith_tui.review.widgets.lines import key_hints
from rubricsmith_tui.text import visible
from rubricsmith_tui.views.parts import one_line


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


class LineInput(Input):
    def _on_paste(self, event: events.Paste) -> None:
        # Textual would keep only the first line, and would write control characters to the terminal.
        event.text = one_line(event.text) if "\n" in event.text or "\r" in event.text else visible(event.text)


class Prompt(Question[str]):
    BINDINGS = [  # noqa: RUF012
        # An Enter that was typed while the program started arrives as a line feed.
        Binding("enter,ctrl+j", "submit", priority=True),
        Binding("escape,ctrl+c", "cancel", priority=True),
        Binding("down,tab", "highlight(1)", priority=True),
        Binding("up,shift+tab", "highlight(-1)", priority=True),
    ]

    def __init__(
        self,
        title: str,
        hint: str,
        *,
        value: str = "",
        suggestions: Mapping[str, str] | None = None,
        required: str = "",
        only_suggestions: bool = False,
    ) -> None:
        """`suggestions` maps each to a remark. `required` is what to say to an empty answer, which it forbids."""
        super().__init__()
        self.border_title = Content(visible(title))
        self.border_subtitle = ("↓ pick · " if suggestions else "") + "enter confirm · esc cancel"
        self._required, self._only_suggestions = required, only_suggestions
        self._suggestions = suggestions or {}
        self._input = LineInput(visible(value), hint, compact=True)
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._problem = Static(id="problem", markup=False)
        self._narrowed_to: str | None = None
        self._matches: list[str] = []

    def compose(self) -> ComposeResult:
        yield from (self._input, self._list, self._problem)

    def on_mount(self) -> None:
        self._narrow()

    def on_input_changed(self) -> None:
        self._narrow()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.answer(self._matches[event.option_index])

    def action_highlight(self, step: int) -> None:
        self._narrow()
        if step > 0:
            self._list.action_cursor_down()
        else:
            self._list.action_cursor_up()

    def action_submit(self) -> None:
        self._narrow()
        typed = self._input.value.strip()
        if self._list.highlighted is not None:
            self.answer(self._matches[self._list.highlighted])
        elif self._only_suggestions or (self._required and not typed):
            self._problem.update(self._required)
            self._problem.display = True
        else:
            self.answer(typed)

    def _narrow(self) -> None:
        if self._input.value == self._narrowed_to:
            return
        self._narrowed_to, self._problem.display = self._input.value, False
        words = self._input.value.casefold().split()
        self._matches = [
            text
            for text, remark in self._suggestions.items()
            if all(word in f"{text} {remark}".casefold() for word in words)
        ]
        self._list.set_options(
            Option(Content.assemble(one_line(text), (f"  {visible(self._suggestions[text])}", "dim")))
            for text in self._matches
        )
        self._list.highlighted = 0 if self._only_suggestions and self._matches else None
        self._list.display = bool(self._matches)
