"""What a judge says of one answer."""

from rubricsmith.records import Record


class Verdict(Record):
    score: float | None = None
    """From 1 to 5, or None when the judge abstained."""
    feedback: str = ""
    abstention: str = ""
    """Why there is no score."""
