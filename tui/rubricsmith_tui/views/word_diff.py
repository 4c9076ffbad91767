"""The difference between two texts."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from rich.text import Text

from rubricsmith_tui.text import plain

_CONTEXT = 40
_CLASHES_WITH_MARKS = re.compile(r"[{}\[\]\\]")
_MOST_WORDS_COMPARED = 4000
_FEWEST_WORDS_REWRITTEN, _LEAST_IN_COMMON = 20, 0.5


def word_diff(before: str, after: str) -> Text:
    """The brackets, which are git's, carry the meaning where there is no colour."""
    old, new = (re.findall(r"\w+\s*|\W\s*", text) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS_COMPARED:
        # Matching takes quadratic time, so long texts are compared by the line.
        old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    diff, matcher = Text(), SequenceMatcher(None, old, new)
    if min(len(old), len(new)) > _FEWEST_WORDS_REWRITTEN and matcher.ratio() < _LEAST_IN_COMMON:
        # Marks between the few words that two different texts share would make both unreadable.
        return Text("\n").join([plain(f"- {before}", "red"), plain(f"+ {after}", "green")])
    hunks = list(matcher.get_grouped_opcodes(_CONTEXT // 4))
    near = (old[hunk[0][1] : hunk[-1][2]] + new[hunk[0][3] : hunk[-1][4]] for hunk in hunks)
    if any(_CLASHES_WITH_MARKS.search(word) for words in near for word in words):
        return Text("\n").join(line for hunk in hunks for line in _before_and_after(old, new, hunk))
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        if kind == "equal":
            long = len(added) > 3 * _CONTEXT
            diff.append_text(plain(f"{added[:_CONTEXT]} … {added[-_CONTEXT:]}" if long else added, "dim"))
        else:
            gap = " " if all(part.endswith(" ") and part.strip() for part in (removed, added) if part) else ""
            diff.append_text(plain(f"[-{removed.removesuffix(gap)}-]" if removed else "", "red strike"))
            diff.append_text(plain(f"{{+{added.removesuffix(gap)}+}}" if added else "", "green"))
            diff.append(gap)
    return diff


def _before_and_after(old: list[str], new: list[str], hunk: Sequence[tuple[str, int, int, int, int]]) -> list[Text]:
    """In a formula or in code, marks would pass for part of the text, so each version gets a line of its own."""
    lines = []
    for sign, colour, words, spans in (
        ("-", "red", old, [(kind, start, end) for kind, start, end, _, _ in hunk]),
        ("+", "green", new, [(kind, start, end) for kind, _, _, start, end in hunk]),
    ):
        line = Text.assemble((f"{sign} ", colour), ("…" * (spans[0][1] > 0), "dim"))
        for kind, start, end in spans:
            line.append_text(plain("".join(words[start:end]), "" if kind == "equal" else f"bold underline {colour}"))
        line.rstrip()
        lines.append(line.append("…" * (spans[-1][2] < len(words)), "dim"))
    return lines
