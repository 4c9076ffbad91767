"""The queue: two lines a candidate at the side of a wide screen, and one at the top of a narrow one."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.content import Content
from textual.message import Message

from rubricsmith.domain import Entry, Queue
from rubricsmith_tui.review.widgets.lines import Lines
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.parts import STATUS_MARKS, in_words, one_line

_WIDE_ENOUGH_FOR_ONE_LINE = 56
_HOLDERS = {"review": "in review", "work": "checking"}


class QueueList(Lines):
    COMPONENT_CLASSES = {"queue--current"}  # noqa: RUF012

    @dataclass
    class Picked(Message):
        id: str

    def __init__(self) -> None:
        super().__init__()
        self._queue = Queue()
        self._current: int | None = None
        self._jobs: Mapping[str, str] = {}
        self._blind = False

    def show(self, queue: Queue, current: str | None, jobs: Mapping[str, str], *, blind: bool) -> None:
        before, self._current = self._current, queue.position(current)
        self._queue, self._jobs, self._blind = queue, jobs, blind
        self.border_title = Content.styled("Queue", "bold $foreground")
        self.border_subtitle = "" if self._current is None else f"{self._current + 1:,} of {queue.total:,}"
        self._fit(follow=before != self._current)

    def on_resize(self) -> None:
        self._fit(follow=True)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            index = (offset.y + self.scroll_offset.y) // self._row_height
            if index < len(self._queue.entries):
                self.post_message(self.Picked(self._queue.entries[index].id))

    def draw(self, index: int) -> list[Segment]:
        row, line = divmod(index, _lines_per_row(self.line_width))
        if row >= len(self._queue.entries):
            return []
        entry, current = self._queue.entries[row], row == self._current
        text = _row(entry, self._jobs.get(entry.id, ""), self._blind, self.line_width - 2)[line]
        segments = Text.assemble(("▌" if current else " ", "magenta"), text, " ").render(self.app.console)
        return list(Segment.apply_style(segments, self.get_component_rich_style("queue--current") if current else None))

    @property
    def _row_height(self) -> int:
        return _lines_per_row(self.scrollable_content_region.width)

    def _fit(self, *, follow: bool) -> None:
        height = self._row_height
        # The odd line lets the last screenful begin with a whole row too.
        self.set_length(len(self._queue.entries) * height + self.size.height % height)
        if follow and self._current is not None:
            # With neighbours on either side, one sees what comes next.
            rows = self.size.height // height
            margin = min(3, (rows - 1) // 2)
            top = max(min(self.scroll_offset.y // height, self._current - margin), self._current + margin + 1 - rows)
            self.scroll_to(y=max(top, 0) * height, animate=False, immediate=True, force=True)
        self.refresh()


def _lines_per_row(width: int) -> int:
    return 1 if width >= _WIDE_ENOUGH_FOR_ONE_LINE else 2


@lru_cache(maxsize=256)
def _row(entry: Entry, job: str, blind: bool, width: int) -> tuple[Text, ...]:
    mark, colour = ("○", "dim") if blind else STATUS_MARKS[entry.status]
    language = "" if entry.language == "en" else f" {entry.language}"
    name = Text.assemble((f"{mark} ", colour), one_line(entry.task), plain(language, "cyan"))
    title = plain(f"  {entry.title}", "dim")
    tag = _cut(_tag(entry, job, blind), width // 2, pad=False)
    if _lines_per_row(width + 2) == 1:
        return (_cut(_cut(name, 24) + title, width - tag.cell_len) + tag,)
    return _cut(name, width - tag.cell_len) + tag, _cut(title, width)


def _tag(entry: Entry, job: str, blind: bool) -> Text:
    if activity := job or _HOLDERS.get(entry.held):
        return Text(f" {activity}", "italic blue")
    if entry.disputed:
        return Text(" disputed", "magenta")
    if entry.skipped and entry.queued:
        return Text(" skipped", "italic dim")
    if blind or not entry.reason or not (entry.queued or entry.status == "filtered"):
        return Text()
    return plain(f" {in_words(entry.reason)}", "red" if entry.status == "filtered" else "yellow")


def _cut(text: Text, width: int, *, pad: bool = True) -> Text:
    # Without a wrapper, the text's own style would panes to whatever is added after it.
    line = Text.assemble(text)
    line.truncate(max(width, 1), overflow="ellipsis", pad=pad)
    return line
