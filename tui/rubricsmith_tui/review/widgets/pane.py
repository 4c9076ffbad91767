"""A pane with tabs, each a page made of a Rich renderable."""

import asyncio
from collections.abc import Callable

from rich.console import Console, RenderableType
from rich.segment import Segment
from textual.content import Content

from rubricsmith_tui.review.widgets.lines import Lines
from rubricsmith_tui.views.evidence import Pages

_Page = Callable[[], RenderableType]


class Pane(Lines):
    """Lays a page out once, on a thread, and from then on only copies lines, so a long text scrolls smoothly."""

    def __init__(self, id: str, page_shown: Callable[[str], None]) -> None:
        super().__init__(id=id)
        self._page_shown = page_shown
        self.page = ""
        self.pages: Pages = {}
        self._lines: list[list[Segment]] = []
        self._prepared: dict[tuple[_Page, int], list[list[Segment]]] = {}
        self._width = 0
        self._remark = ""
        self._laying_out = asyncio.Lock()

    async def show(self, pages: Pages, page: str | None = None) -> None:
        """`page` keeps its place if it is the one showing; without it, the first page is shown from its top."""
        self.pages = pages
        if page != self.page or page not in pages:
            self.scroll_to(y=0, animate=False, immediate=True)
        self.page = page if page in pages else next(iter(pages), "")
        self.border_title = Content(" ").join(map(self._tab, pages))
        await self._lay_out()

    async def prepare(self, pages: Pages) -> None:
        """Lays the first page out, without showing it."""
        page, width = next(iter(pages.values()), None), self._text_width
        if page and width > 0:
            self._prepared = {(page, width): await self._laid_out(page, width)}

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
        if self._text_width != self._width:
            await self._lay_out()
        self._count_unread()

    @property
    def _text_width(self) -> int:
        # One column for the scrollbar and one beside it, so that its coming and going moves no text.
        return self.size.width - 2

    async def _lay_out(self) -> None:
        async with self._laying_out:
            self._width, page = self._text_width, self.pages.get(self.page)
            if page and self._width > 0:
                self._page_shown(self.page)
                self._lines = await self._laid_out(page, self._width)
            else:
                self._lines = []
            self.set_length(len(self._lines))
            self._count_unread()
            self.refresh()

    async def _laid_out(self, page: _Page, width: int) -> list[list[Segment]]:
        return self._prepared.get((page, width)) or await asyncio.to_thread(_lines_of, page, width)

    def _count_unread(self) -> None:
        unread = len(self._lines) - self.scroll_offset.y - self.size.height
        remark = f"space ↓ {unread:,} more" if unread > 0 and self.size.height else ""
        if remark != self._remark:
            self.border_subtitle = self._remark = remark

    def _tab(self, title: str) -> Content:
        if len(self.pages) == 1:
            return Content.styled(title, "bold $foreground")
        style = "bold $background on $primary" if title == self.page else "$foreground-muted"
        return Content.styled(f" {title} ", style).stylize(f"@click=open({title!r})")


def _lines_of(page: _Page, width: int) -> list[list[Segment]]:
    console = Console(
        width=width, color_system="truecolor", legacy_windows=False, markup=False, emoji=False, highlight=False
    )
    return console.render_lines(page(), pad=False)
