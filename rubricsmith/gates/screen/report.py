"""What comes out of the screen."""

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.records import Record

_MARGIN = 30
_LONGEST_QUOTE = 200


class Neighbour(Record):
    """The existing candidate whose input is most like this one's."""

    id: str
    similarity: float


class ScreenReport(Record):
    findings: tuple[Finding, ...] = ()
    nearest: Neighbour | None = None


def excerpt(text: str, start: int = 0, end: int = _LONGEST_QUOTE) -> str:
    """The evidence at `text[start:end]`, verbatim, with a little of what surrounds it."""
    first = max(start - _MARGIN, 0)
    last = min(end + _MARGIN, first + _LONGEST_QUOTE)
    # Where there are spaces, it begins and ends with a whole word.
    if first and (space := text.find(" ", first - 1, start)) >= 0:
        first = space
    if last < len(text) and (space := text.rfind(" ", max(last - _MARGIN, start + 1), last + 1)) >= 0:
        last = space
    return text[first:last].strip(" ")
