"""What it took to make the benchmark: the funnel, its cost, and each drafter's share."""

import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from rubricsmith.domain.candidates import REACHES_A_PERSON, Candidate
from rubricsmith.domain.records import Record
from rubricsmith.gates.screen.shingles import Folded, distinct, jaccard
from rubricsmith.review.dashboard import Stage
from rubricsmith.store import Connection, revisions, runs, spending
from rubricsmith.store.database import Database
from rubricsmith.store.spending import Spending

_INPUTS_PER_TASK = 12
_SHINGLE = 5
_STEPS = ("plan", "draft", "screen", "verify", "probe", "answer", "judge", "revise")


class Cost(Record):
    calls: int
    tokens: int
    cost_usd: float | None
    """None if any call has no price."""


class Funnel(Record):
    """The whole workspace as it stands, whichever release is reported on."""

    statuses: dict[str, int]
    gates: list[Stage]
    steps: dict[str, Cost]
    """The calls made for candidates, by their purpose."""
    total: Cost
    evaluation: Cost
    """The calls made by `evaluate`, which are not in the total."""


class Drafter(Record):
    drafter: str
    candidates: int
    approved: int
    undecided: int
    """Still being tested, or waiting for a person."""
    approved_share: float
    cost_usd: float | None
    """Of drafting and testing all its candidates, approved or not."""
    cost_per_approved_usd: float | None
    diversity: float | None
    """One less the mean overlap between two of its inputs for the same task and language."""


def measure_making(
    database: Database, candidates: Sequence[Candidate], stages: list[Stage]
) -> tuple[Funnel, list[Drafter]]:
    drafted = defaultdict(list)
    for candidate in candidates:
        if candidate.origin.drafter and candidate.origin.kind != "imported":
            drafted[candidate.origin.drafter].append(candidate)
    by_step, by_candidate, evaluating = defaultdict(list), defaultdict(list), []
    with database.snapshot() as connection:
        evaluations = {run.id for run in runs.listing(connection) if run.command == "evaluate"}
        for (run, id, purpose), spent in spending.grouped(connection, "run", "candidate", "purpose").items():
            if run in evaluations:
                evaluating.append(spent)
            elif id:
                by_step[str(purpose)].append(spent)
                by_candidate[id].append(spent)
        drafters = [
            _summarise(connection, name, own, _add_up(spent for each in own for spent in by_candidate[each.id]))
            for name, own in drafted.items()
        ]
    overall = Funnel(
        statuses=Counter(candidate.status for candidate in candidates),
        gates=stages,
        steps={step: _add_up(by_step[step]) for step in (*_STEPS, *sorted(by_step)) if step in by_step},
        total=_add_up(spent for step in by_step.values() for spent in step),
        evaluation=_add_up(evaluating),
    )
    return overall, sorted(drafters, key=lambda drafter: (-drafter.approved_share, drafter.drafter))


def _add_up(spendings: Iterable[Spending]) -> Cost:
    parts = list(spendings)
    return Cost(
        calls=sum(part.calls for part in parts),
        tokens=sum(part.usage.input_tokens + part.usage.output_tokens for part in parts),
        cost_usd=None if any(part.unpriced_calls for part in parts) else sum(part.known_cost_usd for part in parts),
    )


def _summarise(connection: Connection, name: str, own: Sequence[Candidate], cost: Cost) -> Drafter:
    statuses = Counter(candidate.status for candidate in own)
    approved = statuses["approved"]
    return Drafter(
        drafter=name,
        candidates=len(own),
        approved=approved,
        undecided=sum(statuses[status] for status in ("running", "incomplete", *REACHES_A_PERSON)),
        approved_share=approved / len(own),
        cost_usd=cost.cost_usd,
        cost_per_approved_usd=cost.cost_usd / approved if approved and cost.cost_usd is not None else None,
        diversity=_diversity(connection, own),
    )


def _diversity(connection: Connection, own: Sequence[Candidate]) -> float | None:
    """A mean over pairs, unlike the distance to the nearest, does not fall as a drafter writes more."""
    by_task = defaultdict(list)
    for candidate in own:
        if candidate.revision:
            by_task[candidate.capability, candidate.task, candidate.language].append(candidate)
    overlaps = []
    for alike in (alike for alike in by_task.values() if len(alike) > 1):
        sample = random.Random(0).sample(alike, min(len(alike), _INPUTS_PER_TASK))
        # The first revision is the drafter's own; later ones may be a reviewer's.
        inputs = [revisions.one(connection, candidate.id, 1).content.input for candidate in sample]
        shingles = [distinct(Folded(text).shingles(_SHINGLE)) for text in inputs]
        overlaps.append(statistics.fmean(jaccard(*pair) for pair in combinations(shingles, 2)))
    return 1 - statistics.fmean(overlaps) if overlaps else None
