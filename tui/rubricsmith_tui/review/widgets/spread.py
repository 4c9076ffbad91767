"""The reading area: as many panes as the screen has room for."""

from collections.abc import Callable
from dataclasses import dataclass, field

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from rubricsmith_tui.review.widgets.pane import Pane
from rubricsmith_tui.views.evidence import Pages

_WIDTH_FOR_TWO = 104
_HEIGHT_FOR_THREE = 42


@dataclass(frozen=True)
class Arrangement:
    left: Pages = field(default_factory=dict)
    right: Pages = field(default_factory=dict)
    lower_right: Pages = field(default_factory=dict)


class Spread(Horizontal):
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
            if pane.scroll_lines(direction * max(pane.size.height - 2, 1)):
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
