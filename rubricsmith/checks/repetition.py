"""The loops that a model falls into."""

import re
from collections.abc import Iterator

from rubricsmith.checks.prose import CODE_BLOCK
from rubricsmith.checks.report import Subject, excerpt
from rubricsmith.findings import Finding

_PROBE = 16
_LONGEST_PHRASE = 600
_SHORTEST_LOOP = 100
# A looping model goes on numbering its list.
_NUMBERING = re.compile(r"^ *\d+[.)] ", re.MULTILINE)
_ASKS_FOR_REPEATS = re.compile(r"\brepeat\b.{0,80}\btimes\b", re.IGNORECASE)


def check_repetition(subject: Subject, repeats: int) -> Iterator[Finding]:
    content = subject.content
    if subject.task.answer_kind == "creative":
        repeats *= 2  # Verse has refrains.
    for field, text in content.texts().items():
        if field == "input" and "flawed_input" in subject.task.intended:
            continue
        if field == "reference_answer" and _ASKS_FOR_REPEATS.search(content.input):
            continue
        if phrase := _looping_phrase(_NUMBERING.sub("", CODE_BLOCK.sub("", text)), repeats):
            message = f"The same words come {repeats} or more times in a row, as when a model is stuck in a loop."
            yield Finding(check="repetition", severity="error", field=field, message=message, quote=excerpt(phrase))


def _looping_phrase(text: str, repeats: int) -> str | None:
    """Inside a loop, the distance to where a few characters next occur is the length of the phrase."""
    for start in range(0, len(text) - _SHORTEST_LOOP + 1, _PROBE):
        probe = text[start : start + _PROBE]
        again = text.find(probe, start + 1, start + _LONGEST_PHRASE + _PROBE)
        if again < 0:
            continue
        phrase = text[start:again]
        # The probe may have landed part of the way into the first of the repeats.
        loop = (phrase * max(repeats, _SHORTEST_LOOP // len(phrase) + 1))[:-_PROBE]
        if text.startswith(loop, start) and _is_words(phrase):
            return loop
    return None


def _is_words(phrase: str) -> bool:
    """Rules, grids and rows of a table repeat honestly."""
    letters = [character for character in phrase if character.isalpha()]
    return len(set(letters)) > 1 and len(letters) * 2 >= len(phrase) and not set(phrase) & set("|\t<")
