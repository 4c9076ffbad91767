"""A localized instance beside the one that it was made from, field by field."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.styled import Styled
from rich.table import Table
from rich.text import Text

from rubricsmith.domain import Draft, Finding, Original, language_name
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.instance import exchange_sections, rubric_sections
from rubricsmith_tui.views.parts import dotted, spaced

_WIDTH_FOR_TWO = 72
_HOW = {"translate": "Translated from", "adapt": "Adapted from", None: "Localized from"}


def compared_view(content: Draft, faults: Sequence[Finding] = (), *, original: Original) -> Group:
    return spaced(
        [compared_exchange(content, faults, original=original), compared_rubric(content, faults, original=original)]
    )


def compared_exchange(content: Draft, faults: Sequence[Finding] = (), *, original: Original) -> Group:
    edited = None if original.is_current else Text("edited since: `rubricsmith localize` updates this", "yellow")
    lead = dotted(f"{_HOW[content.localization]} {original.id} ({language_name(original.language)})", edited)
    theirs = exchange_sections(original.content)
    theirs.pop("labels", None)
    return spaced([lead, *_paired(exchange_sections(content, faults), theirs, content, original)])


def compared_rubric(content: Draft, faults: Sequence[Finding] = (), *, original: Original) -> Group:
    return spaced(_paired(rubric_sections(content, faults), rubric_sections(original.content), content, original))


def _paired(
    ours: dict[str, Group], theirs: dict[str, Group], content: Draft, original: Original
) -> list[RenderableType]:
    def is_same(name: str) -> bool:
        field = name.partition(".")[0]
        return bool(getattr(content, field) == getattr(original.content, field))

    parts: list[RenderableType] = []
    for name in ours | theirs:
        if name == "labels":
            parts.append(ours[name])
        elif is_same(name):
            parts.append(Group(ours[name], Text("The same as in the original.", "dim")))
        else:
            absent = Group(Text("(none)", "dim"))
            parts.append(_Beside(theirs.get(name, absent), ours.get(name, absent), original.language))
    return parts


@dataclass(frozen=True)
class _Beside:
    """The original on the right or, where there is no room, indented beneath."""

    original: Group
    version: Group
    language: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        title, *body = self.original.renderables
        marked = Group(plain(f"ORIGINAL ({self.language})", "dim"), *(body or [title]))
        if options.max_width < _WIDTH_FOR_TWO:
            yield Group(self.version, Padding(Styled(marked, "dim"), (0, 0, 0, 2)))
            return
        table = Table.grid(padding=(0, 3), expand=True)
        for _ in range(2):
            table.add_column(ratio=1, overflow="fold")
        table.add_row(self.version, marked)
        yield table
