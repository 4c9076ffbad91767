"""The difference between two texts."""

import re
from difflib import SequenceMatcher

from rich.text import Text

from rubricsmith_tui.text import plain

_CONTEXT = 40
_MOST_WORDS_COMPARED = 4000


def word_diff(before: str, after: str) -> Text:
    """The brackets, which are git's, carry the meaning where there is no colour."""
    old, new = (re.findall(r"\w+\s*|\W\s*", text) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS_COMPARED:
        # Matching takes quadratic time, so long texts are compared by the line.
        old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    diff = Text()
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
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
