"""The form in which an instance is edited in place."""

import re
from collections.abc import Mapping, Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Label, TextArea
from textual.widgets.text_area import Selection

from rubricsmith.domain import Content, Finding, counted
from rubricsmith_tui.review import form
from rubricsmith_tui.review.dialogs.questions import LineInput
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
        Binding("ctrl+f", "find", priority=True),
        Binding("enter", "use_finder", priority=True),
        Binding("escape", "leave", priority=True),
    ]

    def __init__(self, id: str, content: Content, faults: Sequence[Finding], unsaved: Mapping[str, str]) -> None:
        super().__init__()
        self._candidate, self._content, self._original = id, content, form.texts_of(content)
        self._fault = next((fault for fault in faults if fault.field), None)
        texts = self._original | dict(unsaved)
        self._fields = {name: _Field(text, id=name, highlight_cursor_line=False) for name, text in texts.items()}
        self._top, self._news = Line("top"), Line("news")
        self._find, self._replacement = LineInput(compact=True), LineInput(compact=True)
        self._finder = Horizontal(Label("Find"), self._find, Label("Replace with"), self._replacement, id="finder")
        self._found: tuple[_Field, int] | None = None
        self._warned_of: dict[str, str] | None = None
        self._first = self._fields[form.box_for(self._fault.field if self._fault else "input", content)]

    def compose(self) -> ComposeResult:
        for name, field in self._fields.items():
            field.border_title = form.TITLES[name]
            field.border_subtitle = Text(form.HINTS.get(name, ""))
        yield self._top
        yield VerticalScroll(*self._fields.values(), can_focus=False)
        yield self._finder
        yield self._news
        yield key_hints({"ctrl+s": "Save", "tab": "Next field", "ctrl+f": "Find and replace", "esc": "Cancel"})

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

    def action_find(self) -> None:
        self._finder.display = True
        self.set_focus(self._find)
        self._news.show(Text("enter finds the next; enter in the second box replaces all; esc closes.", "dim"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "use_finder" or self.focused in (self._find, self._replacement)

    def action_use_finder(self) -> None:
        """It looks for the exact characters, in every box but that of the settings."""
        sought = self._find.value
        fields = [field for name, field in self._fields.items() if name != form.OTHER]
        found = [(f, match.start()) for f in fields if sought for match in re.finditer(re.escape(sought), f.text)]
        if not found:
            self._news.show(plain(f"“{sought}” is not in the instance. Case matters.", "yellow"))
        elif self.focused is self._replacement:
            changed = dict.fromkeys(field for field, _ in found)
            for field in changed:
                field.replace(field.text.replace(sought, self._replacement.value), (0, 0), field.document.end)
            self._close_finder(found[0][0])
            self._news.show(
                Text(f"Replaced {len(found):,} in {counted(len(changed), 'field')}. ctrl+s saves.", "green")
            )
        else:
            place = (found.index(self._found) + 1) % len(found) if self._found in found else 0
            self._select(found[place], len(sought))
            self._news.show(
                Text(f"{place + 1:,} of {len(found):,}, in {found[place][0].border_title}. esc goes there.")
            )

    def _select(self, found: tuple[_Field, int], length: int) -> None:
        if self._found:
            self._found[0].selection = Selection.cursor(self._found[0].cursor_location)
        field, start = self._found = found
        before = field.text[:start].split("\n")
        row, column = len(before) - 1, len(before[-1])
        field.selection = Selection((row, column), (row, column + length))
        field.scroll_visible(animate=False)

    def _close_finder(self, going_to: _Field) -> None:
        self.set_focus(going_to)
        self._finder.display, self._found = False, None
        self._news.show(Text())

    def action_leave(self) -> None:
        if self._finder.display:
            self._close_finder(self._found[0] if self._found else self._first)
        elif self._changes() in ({}, self._warned_of):
            self.answer(None)
        else:
            self._warned_of = self._changes()
            self._news.show(
                Text("There are unsaved changes: ctrl+s saves them, esc again discards them.", "bold yellow")
            )

    def _changes(self) -> dict[str, str]:
        return {name: field.text for name, field in self._fields.items() if field.text != self._original[name]}
