"""Thresholds of the free checks. They are keys of `[gates]`."""

from pydantic import Field

from rubricsmith.records import Settings


class ScreenSettings(Settings):
    duplicate_similarity: float = Field(default=0.45, gt=0, le=1)
    """An input at least this similar to an earlier one is a near-duplicate."""
