"""Pages of text in scrolling panes, and the panes side by side."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from rich.console import Console, RenderableType
from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content

from rubricsmith_tui.review.widgets.lines import Lines
from rubricsmith_tui.views.evidence import Pages
from rubricsmith_tui.views.parts import DenseConsole

_Page = Callable[[], RenderableType]

FEW_LINES = 32
"""A screen with fewer is laid out densely."""


class Pane(Lines):
    """Lays a page out once, on a thread, and from then on only copies lines, so a long text scrolls smoothly."""

    def __init__(self, id: str, page_shown: Callable[[str], None]) -> None:
        super().__init__(id=id)
        self._page_shown = page_shown
        self.page = ""
        self.pages: Pages = {}
        self._lines: list[list[Segment]] = []
        self._prepared: dict[tuple[_Page, int, bool], list[list[Segment]]] = {}
        self._width, self._was_dense = 0, False
        self._remark = ""
        self._laying_out = asyncio.Lock()

    async def show(self, pages: Pages, page: str | None = None) -> None:
        """`page` keeps its place if it is the one showing; without it, the first page is shown from its top."""
        self.pages = pages
        if page != self.page or page not in pages:
            self.scroll_to(y=0, animate=False, immediate=True)
        self.page = page if page in pages else next(iter(pages), "")
        self._show_tabs()
        await self._lay_out()

    async def prepare(self, pages: Pages) -> None:
        """Lays the first page out, without showing it."""
        page, width = next(iter(pages.values()), None), self._text_width
        if page and width > 0:
            self._prepared = {(page, width, self._dense): await self._laid_out(page, width)}

    async def turn(self, pages: int) -> None:
        if titles := list(self.pages):
            await self.show(self.pages, titles[(titles.index(self.page) + pages) % len(titles)])

    async def action_open(self, page: str) -> None:
        await self.show(self.pages, page)

    def scroll_lines(self, lines: int) -> bool:
        """False at the end."""
        before = self.scroll_offset.y
        self.scroll_to(y=min(max(before + lines, 0), self.max_scroll_y), animate=False, immediate=True)
        return self.scroll_offset.y != before

    def draw(self, index: int) -> list[Segment]:
        return self._lines[index] if index < len(self._lines) else []

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._count_unread()

    async def on_resize(self) -> None:
        if (self._text_width, self._dense) != (self._width, self._was_dense):
            await self._lay_out()
        self._count_unread()

    @property
    def _dense(self) -> bool:
        return self.app.size.height < FEW_LINES

    @property
    def _text_width(self) -> int:
        # One column for the scrollbar and one beside it, so that its coming and going moves no text.
        return self.size.width - 2

    async def _lay_out(self) -> None:
        async with self._laying_out:
            self._width, page = self._text_width, self.pages.get(self.page)
            self._was_dense = self._dense
            if page and self._width > 0:
                self._page_shown(self.page)
                self._lines = await self._laid_out(page, self._width)
            else:
                self._lines = []
            self.set_length(len(self._lines))
            self._count_unread()
            self.refresh()

    async def _laid_out(self, page: _Page, width: int) -> list[list[Segment]]:
        return self._prepared.get((page, width, self._dense)) or await asyncio.to_thread(
            _lines_of, page, width, self._dense
        )

    def _count_unread(self) -> None:
        unread = len(self._lines) - self.scroll_offset.y - self.size.height
        remark = f"space ↓ {unread:,} more" if unread > 0 and self.size.height else ""
        if remark != self._remark:
            self.border_subtitle = self._remark = remark
            self._show_tabs()

    def _show_tabs(self) -> None:
        tabs = Content("" if self._dense else " ").join(map(self._tab, self.pages))
        # A dense pane has no lower border to say it in.
        more = f" {self._remark} " if self._dense and self._remark else ""
        if tabs.cell_length + len(more) > self.size.width:
            more = more.removeprefix(" space")
        self.border_title = tabs + Content.styled(more, "$foreground-muted")

    def _tab(self, title: str) -> Content:
        if len(self.pages) == 1:
            return Content.styled(title, "bold $foreground")
        style = "bold $background on $primary" if title == self.page else "$foreground-muted"
        return Content.styled(f" {title} ", style).stylize(f"@click=open({title!r})")


def _lines_of(page: _Page, width: int, dense: bool) -> list[list[Segment]]:
    console = (DenseConsole if dense else Console)(
        width=width, color_system="truecolor", legacy_windows=False, markup=False, emoji=False, highlight=False
    )
    return console.render_lines(page(), pad=False)


_WIDTH_FOR_TWO = 104
_HEIGHT_FOR_THREE = 42


@dataclass(frozen=True)
class Arrangement:
    left: Pages = field(default_factory=dict)
    right: Pages = field(default_factory=dict)
    lower_right: Pages = field(default_factory=dict)


class Panes(Horizontal):
    def __init__(self, page_shown: Callable[[str], None] = lambda title: None) -> None:
        super().__init__()
        self._left, self._right, self._lower = (Pane(id, page_shown) for id in ("left", "right", "lower"))
        self._column = Vertical(self._right, self._lower)
        self._usual = self._roomy = self._shown = Arrangement()

    def compose(self) -> ComposeResult:
        yield self._left
        yield self._column

    @property
    def showing(self) -> list[str]:
        return [pane.page for pane in self._panes]

    async def show(self, usual: Arrangement, roomy: Arrangement | None = None, *, keep_place: bool = False) -> None:
        """`roomy` is for a large screen. On a narrow one, the left pane takes all the pages of `usual`."""
        self._usual, self._roomy = usual, roomy or usual
        shown = self._shown = self._fitting(self._usual, self._roomy)
        self._column.display, self._lower.display = bool(shown.right), bool(shown.lower_right)
        for pane, pages in self._dealt(shown):
            await pane.show(pages, pane.page if keep_place else None)

    async def prepare(self, usual: Arrangement, roomy: Arrangement) -> None:
        """Lays out what `show` is likely to get next."""
        for pane, pages in self._dealt(self._fitting(usual, roomy)):
            await pane.prepare(pages)

    async def open(self, page: str) -> None:
        for pane in self._panes:
            if page in pane.pages:
                pane.scroll_lines(-pane.scroll_offset.y)
                await pane.show(pane.pages, page)

    async def turn(self, pages: int) -> None:
        await self._panes[-1].turn(pages)

    async def read(self, direction: int) -> None:
        """A screenful further through everything, in reading order."""
        focused = [pane for pane in self._panes if pane.has_focus]
        tabbed = self._panes[-1]
        on_first_page = tabbed.page == next(iter(tabbed.pages), "")
        for pane in focused or (self._panes[::direction] if on_first_page else [tabbed]):
            if pane.scroll_lines(direction * max(pane.size.height - 1, 1)):
                return
        if tabbed.page != list(tabbed.pages)[-1 if direction > 0 else 0]:
            await tabbed.turn(direction)

    def scroll_lines(self, lines: int) -> None:
        next((pane for pane in self._panes if pane.has_focus), self._left).scroll_lines(lines)

    def on_resize(self) -> None:
        if self._fitting(self._usual, self._roomy) != self._shown:
            self.run_worker(self._rearrange())

    async def _rearrange(self) -> None:
        await self.show(self._usual, self._roomy, keep_place=True)

    def _fitting(self, usual: Arrangement, roomy: Arrangement) -> Arrangement:
        if self.size.width < _WIDTH_FOR_TWO:
            return Arrangement(usual.left | usual.right)
        return roomy if self.size.height >= _HEIGHT_FOR_THREE else usual

    def _dealt(self, pages: Arrangement) -> list[tuple[Pane, Pages]]:
        return [(self._left, pages.left), (self._right, pages.right), (self._lower, pages.lower_right)]

    @property
    def _panes(self) -> list[Pane]:
        """In reading order, which ends with the one that has tabs."""
        others = ((self._lower, self._shown.lower_right), (self._right, self._shown.right))
        return [self._left, *(pane for pane, pages in others if pages)]
