"""The models that a candidate is made hard for, and how they did on it."""

from statistics import fmean

from pydantic import Field

from rubricsmith.domain.records import Record

DEFAULT_MAX_SCORE = 3.0
TARGET_PASSED = "target_passed"
"""The check that a candidate fails while a target still answers it well."""
TARGET_GONE = "target_gone"


class Aim(Record):
    """What one candidate has to achieve: each target scores `max_score` or less."""

    targets: dict[str, str]
    """Each model's label, by its name in the config."""
    max_score: float = DEFAULT_MAX_SCORE
    weak_spot: str = ""
    """Where a target has lost points before, for the drafter to build on."""


class Failure(Record):
    """What a target got wrong."""

    kind: str
    """A few words that would fit the same mistake in another instance."""
    topic: str = ""
    explanation: str
    quote: str
    """From its answer."""


class TargetScores(Record):
    """One target's scores on one text. Only `fresh` is free of selection bias."""

    label: str
    first: float
    repeats: tuple[float, ...] = ()
    """Of the answers that decided whether the failure recurs."""
    fresh: tuple[float, ...] = ()
    """Of answers that were asked for last, and decide nothing."""
    failure: Failure | None = Field(default=None, exclude_if=lambda failure: failure is None)

    @property
    def confirmed(self) -> float | None:
        return fmean(self.fresh) if self.fresh else None
