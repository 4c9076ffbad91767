"""What a check says about a candidate."""

from typing import Literal

from rubricsmith.domain.records import Record

Severity = Literal["error", "warning", "note"]


class Finding(Record):
    """An error fails a gate, a warning flags the candidate for a person, and a note only informs."""

    check: str
    severity: Severity
    message: str
    quote: str = ""
    """The evidence: the words, or the scores, that the finding rests on."""
    field: str = ""
    """The field at fault, as named by `Content.texts`, or `score_rubric` for the rubric as a whole."""
