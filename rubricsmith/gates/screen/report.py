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
    return text[max(start - _MARGIN, 0) : end + _MARGIN][:_LONGEST_QUOTE].strip(" ")
