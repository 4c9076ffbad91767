"""What goes into the screen, and what comes out."""

from dataclasses import dataclass

from rubricsmith.findings import Finding
from rubricsmith.instances import Content
from rubricsmith.records import Record
from rubricsmith.tasks import TaskSpec

_MARGIN = 30
_LONGEST_QUOTE = 200


@dataclass(frozen=True)
class Subject:
    """One candidate, as a check sees it."""

    id: str
    task: TaskSpec
    language: str
    content: Content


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
