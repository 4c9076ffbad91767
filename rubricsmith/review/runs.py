"""How review went, run by run."""

import statistics
from collections import Counter, defaultdict

from rubricsmith.domain.records import Record
from rubricsmith.store import Connection, candidates, decisions, runs

# After a longer gap, the reviewer was away.
_BREAK_SECONDS = 600


class ReviewedRun(Record):
    run: str
    approved: int
    """With those that were retired later."""
    rejected: int
    waiting: int
    seconds: float | None
    """The median time from a reviewer's last decision to one on this run. Bulk decisions and breaks are left out."""

    @property
    def approval_rate(self) -> float | None:
        return self.approved / (self.approved + self.rejected) if self.approved or self.rejected else None


def reviewed_runs(connection: Connection) -> list[ReviewedRun]:
    """The runs whose candidates reached a person, newest first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (run, status), number in candidates.count(connection, candidates.Filter(), "run", "status").items():
        counts[run][{"retired": "approved", "ready": "waiting", "flagged": "waiting"}.get(status, status)] += number
    gaps: dict[str | None, list[float]] = defaultdict(list)
    last: dict[str, float] = {}
    for run, reviewer, action, together, at in decisions.timeline(connection):
        gap = at - last.get(reviewer.casefold(), 0)
        if action in ("approve", "reject") and together in (None, 1) and 0 <= gap <= _BREAK_SECONDS:
            gaps[run].append(gap)
        last[reviewer.casefold()] = at
    return [
        ReviewedRun(run=run.id, seconds=statistics.median(gaps[run.id]) if gaps[run.id] else None, **figures)
        for run in runs.listing(connection)
        if any((figures := {name: counts[run.id][name] for name in ("approved", "rejected", "waiting")}).values())
    ]
