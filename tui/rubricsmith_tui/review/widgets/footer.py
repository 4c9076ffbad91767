"""The keys along the bottom, as many as fit. Each can be clicked."""

from collections.abc import Sequence

from textual.content import Content
from textual.widget import Widget

from rubricsmith_tui.review.keys import Shortcut


class KeyFooter(Widget):
    ALLOW_SELECT = False

    def __init__(self, shortcuts: Sequence[Shortcut]) -> None:
        super().__init__()
        self._shortcuts = shortcuts
        self.auto_links = False

    def render(self) -> Content:
        line = Content()
        for shortcut in self._shortcuts:
            name = Content(f" {shortcut.name}").stylize(f"@click={shortcut.action}")
            hint = Content.styled(shortcut.shown_as, "bold $text-accent") + name
            if line.cell_length + hint.cell_length > self.size.width:
                break
            line += hint + "  "
        return line
