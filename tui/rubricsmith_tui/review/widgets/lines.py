"""The base of the widgets that scroll."""

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip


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
