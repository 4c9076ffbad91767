"""Widgets that draw text line by line: a scrolling view, a single line, and the footer of keys."""

from collections.abc import Mapping, Sequence

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from rubricsmith_tui.review.keys import Shortcut


class Lines(ScrollView, can_focus=True, inherit_bindings=False):
    """Draws only the lines in view. Its keys are the screen's."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.line_width, self._base, self._first = 0, Style(), 0

    def draw(self, index: int) -> list[Segment]:
        raise NotImplementedError

    def set_length(self, lines: int) -> None:
        """The scrollbar's column is always there, so this need not lay the screen out again, as Textual would."""
        self.set_reactive(ScrollView.virtual_size, Size(0, lines))
        self.vertical_scrollbar.window_virtual_size = lines
        self.scroll_y = self.validate_scroll_y(self.scroll_y)

    def render_lines(self, crop: Region) -> list[Strip]:
        # Each of these is worked out anew whenever it is read, which is too slow to do for every line.
        self.line_width, self._base = self.scrollable_content_region.width, self.rich_style
        self._first = self.scroll_offset.y
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        # A Strip is slow to make, so a line stays a list of segments until it is final.
        segments = Segment.adjust_line_length(self.draw(self._first + y), self.line_width + 1)
        return Strip(Segment.apply_style(segments, self._base), self.line_width + 1)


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
