"""The form in which an instance is edited in place."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import TextArea

from rubricsmith.domain import Content, Finding
from rubricsmith_tui.review import form
from rubricsmith_tui.review.turns import Dialog
from rubricsmith_tui.review.widgets.lines import Line, key_hints
from rubricsmith_tui.text import plain, visible
from rubricsmith_tui.views.parts import one_line


class _Field(TextArea):
    async def _on_paste(self, event: events.Paste) -> None:
        # Terminals paste a line end as a carriage return, and Textual would write control characters back to them.
        event.text = visible(event.text.replace("\r\n", "\n").replace("\r", "\n"))


class EditForm(Dialog[dict[str, str]]):
    """Answers with the text of each field that was changed, and only once the whole is valid."""

    AUTO_FOCUS = ""
    BINDINGS = [  # noqa: RUF012
        Binding("ctrl+s", "save", priority=True),
        Binding("tab", "app.focus_next", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
        Binding("escape", "leave", priority=True),
    ]

    def __init__(self, id: str, content: Content, faults: Sequence[Finding], unsaved: Mapping[str, str]) -> None:
        super().__init__()
        self._candidate, self._content, self._original = id, content, form.texts_of(content)
        self._fault = next((fault for fault in faults if fault.field), None)
        texts = self._original | dict(unsaved)
        self._fields = {name: _Field(text, id=name, highlight_cursor_line=False) for name, text in texts.items()}
        self._top, self._news = Line("top"), Line("news")
        self._warned_of: dict[str, str] | None = None
        self._first = self._fields[form.box_for(self._fault.field if self._fault else "input", content)]

    def compose(self) -> ComposeResult:
        for name, field in self._fields.items():
            field.border_title = form.TITLES[name]
            field.border_subtitle = Text(form.HINTS.get(name, ""))
        yield self._top
        yield VerticalScroll(*self._fields.values(), can_focus=False)
        yield self._news
        yield key_hints({"ctrl+s": "Save", "tab": "Next field", "shift+tab": "Previous", "esc": "Cancel"})

    def on_mount(self) -> None:
        self._top.show(Text.assemble(("rubricsmith", "bold magenta"), "  ", (f"Edit {self._candidate}", "bold")))
        self.set_focus(self._first)
        if self._fault:
            self._news.show(plain(one_line(self._fault.message), "yellow"))

    def action_save(self) -> None:
        try:
            form.with_changes(self._content, self._changes())
        except form.FieldError as error:
            self._news.show(plain(f"✗ {error} Nothing is saved yet.", "bold red"))
            self.set_focus(self._fields[error.field])
        else:
            self.answer(self._changes())

    def action_leave(self) -> None:
        if self._changes() in ({}, self._warned_of):
            self.answer(None)
        else:
            self._warned_of = self._changes()
            self._news.show(
                Text("There are unsaved changes: ctrl+s saves them, esc again discards them.", "bold yellow")
            )

    def _changes(self) -> dict[str, str]:
        return {name: field.text for name, field in self._fields.items() if field.text != self._original[name]}
