"""How `release diff` looks."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from rich.console import Group
from rich.padding import Padding
from rich.text import Text

from rubricsmith.releases.changes import Changes, FieldChange
from rubricsmith_tui.text import plain

_CONTEXT = 60
# Matching word by word takes time that grows with the square of the length.
_MOST_WORDS = 5_000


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
            yield Padding(_marked(change), (0, 0, 0, 4), expand=False)
    yield from (plain(f"~ {id} (its manifest entry only)", "dim") for id in changes.provenance)


def _marked(change: FieldChange) -> Text:
    """The marks are git's, so that the difference shows without colour too."""
    before, after = (_words(value) for value in (change.before, change.after))
    if max(len(before), len(after)) > _MOST_WORDS:
        before, after = ("".join(words).splitlines(keepends=True) for words in (before, after))
    text = Text()
    for action, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        old, new = "".join(before[start:end]), "".join(after[new_start:new_end])
        if action == "equal":
            text.append(plain(f"{old[:_CONTEXT]} … {old[-_CONTEXT:]}" if len(old) > 3 * _CONTEXT else old))
        else:
            text.append(plain(f"[-{old}-]" if old else "", "red")).append(plain(f"{{+{new}+}}" if new else "", "green"))
    return text


def _words(value: object) -> list[str]:
    return re.findall(r"\s*\S+|\s+", value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
