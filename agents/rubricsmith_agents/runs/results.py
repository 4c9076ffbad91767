"""What a run tells its caller: progress while it works, and a result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pydantic import Field

from rubricsmith.domain.candidates import Candidate, LogReport
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.records import Record


@dataclass(frozen=True)
class Progress:
    run: str
    done: int
    total: int
    counts: Mapping[str, int]
    """Candidates by status."""
    steps: Mapping[str, int]
    """Candidates in flight, by the step that they are at."""
    calls: int
    cost_usd: float | None
    seconds_left: float | None
    notice: str = ""
    """A word from the models, such as download progress or a rate limit."""
    finished: Candidate | None = None
    """Set on the event that follows a candidate's end."""


OnProgress = Callable[[Progress], None]


class AuditFinding(Finding):
    id: str


class TargetResult(Record):
    """How hard a run's candidates are for one model."""

    model: str
    first_score: float | None
    """Its mean score on the first drafts, before any was hardened or filtered."""
    confirmed_score: float | None
    """Its mean score on fresh answers to the candidates that reached review. Those answers decided nothing."""
    interval: tuple[float, float] | None = None
    """A 95% interval for `confirmed_score`."""
    candidates: int = 0
    """How many `confirmed_score` rests on."""


class Departure(Record):
    """An instance that was not localized in the way that was asked."""

    id: str
    """The original's."""
    language: str
    reason: str


class RunResult(Record):
    run: str | None
    counts: dict[str, int] = Field(default_factory=dict)
    calls: int = 0
    cost_usd: float | None = 0.0
    """None when a model's price is unknown."""
    reasons: dict[str, dict[str, int]] = Field(default_factory=dict)
    """For each status, how many candidates each check accounts for."""
    judge_alpha: float | None = None
    """Krippendorff's alpha over the answers that several jurors scored."""
    shortfall: str | None = None
    """Why the run delivered less than was asked, and what to do; None if it did not."""
    warnings: tuple[str, ...] = ()
    findings: tuple[AuditFinding, ...] = ()
    """From an audit."""
    log: LogReport | None = Field(default=None, exclude_if=lambda log: log is None)
    """What was taken from the user's logs, if any were given."""
    target: TargetResult | None = Field(default=None, exclude_if=lambda target: target is None)
    """Of several targets, the one that scores highest."""
    targets: tuple[TargetResult, ...] = Field(default=(), exclude_if=lambda targets: not targets)
    saturated: tuple[str, ...] | None = Field(default=None, exclude_if=lambda ids: ids is None)
    """From `refresh`."""
    left_out: tuple[Departure, ...] | None = Field(default=None, exclude_if=lambda each: each is None)
    """From `localize`, as are the next two: those that have no equivalent in the language."""
    adapted: tuple[Departure, ...] | None = Field(default=None, exclude_if=lambda each: each is None)
    """Those that could not be translated, and were adapted."""
    updated: tuple[str, ...] | None = Field(default=None, exclude_if=lambda each: each is None)
    """The versions from earlier runs that it finished or brought up to date."""
