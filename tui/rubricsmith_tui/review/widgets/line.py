"""One line of styled text."""

from collections.abc import Mapping

from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget


class Line(Widget):
    """Unlike a `Static`, it takes new text without having the whole screen laid out again."""

    ALLOW_SELECT = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._left, self._right = Text(), Text()

    def show(self, left: Text, right: Text | None = None) -> None:
        """Where both do not fit, the left one is cut."""
        if (left, right or Text()) != (self._left, self._right):
            self._left, self._right = left, right or Text()
            self.refresh()

    def render_line(self, y: int) -> Strip:
        right = Text.assemble("  ", self._right) if self._right else Text()
        line = Text.assemble(self._left)
        line.plain = line.plain.replace("\n", " ").replace("\t", " ")
        line.truncate(max(self.size.width - right.cell_len, self.size.width // 2, 1), overflow="ellipsis", pad=True)
        segments = (line + right).render(self.app.console)
        return Strip(segments).adjust_cell_length(self.size.width).apply_style(self.rich_style)


def key_hints(meanings: Mapping[str, str]) -> Line:
    line = Line("hints")
    line.show(Text("  ").join(Text.assemble((key, "bold magenta"), " ", name) for key, name in meanings.items()))
    return line
