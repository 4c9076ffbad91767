"""How `release diff` looks."""

import json
from collections.abc import Iterator

from rich.console import Group
from rich.padding import Padding
from rich.text import Text

from rubricsmith.releases import Changes, FieldChange
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.word_diff import word_diff


def diff_view(changes: Changes, edits: list[tuple[str, list[FieldChange]]]) -> Group:
    counts = f"{len(changes.added):,} added, {len(changes.edited):,} edited, {len(changes.removed):,} removed"
    summary = "No difference." if changes.level == "none" else f"A {changes.level} change: {counts}."
    return Group(*_lines(changes, edits), plain(summary, "bold"))


def _lines(changes: Changes, edits: list[tuple[str, list[FieldChange]]]) -> Iterator[Text | Padding]:
    yield from (plain(f"+ {id}", "green") for id in changes.added)
    yield from (plain(f"- {id}", "red") for id in changes.removed)
    for id, fields in [*edits, *([("[benchmark]", changes.metadata)] if changes.metadata else [])]:
        yield plain(f"~ {id}", "yellow")
        for change in fields:
            yield plain(f"  {change.field}", "bold")
            yield Padding(word_diff(_as_text(change.before), _as_text(change.after)), (0, 0, 0, 4), expand=False)
    if changes.provenance:
        yield plain(f"Same text, with a newer record of testing or review: {len(changes.provenance):,}", "dim")


def _as_text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
