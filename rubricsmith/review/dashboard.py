"""The state of the whole workspace: what each gate made of the candidates, and the rest of a reviewer's dashboard."""

from collections import Counter
from dataclasses import dataclass

from rubricsmith.domain.candidates import GateName, Status
from rubricsmith.domain.records import Record
from rubricsmith.gates.decide import FOR_TARGETS, GATES
from rubricsmith.review.blind import agreement_with_people
from rubricsmith.review.choices import commonest
from rubricsmith.review.coverage import Cell
from rubricsmith.review.runs import ReviewedRun, reviewed_runs
from rubricsmith.stats.agreement import Agreement
from rubricsmith.store import blind_scores, candidates, decisions, revisions, spending
from rubricsmith.store.database import Database
from rubricsmith.store.spending import Spending


class Stage(Record):
    gate: GateName
    passed: int
    flagged: int
    failed: int
    missing: int
    """Those that reached the gate and lack its evidence."""

    @property
    def reached(self) -> int:
        return self.passed + self.flagged + self.failed + self.missing


def funnel(database: Database) -> list[Stage]:
    """Each candidate counts at its latest revision, and not at a gate that was off or that it never reached."""
    with database.snapshot() as connection:
        counts = Counter(pair for each in revisions.latest_assessments(connection) for pair in each.gates.items())
    return [
        Stage(
            gate=gate,
            passed=counts[gate, "passed"],
            flagged=counts[gate, "flagged"],
            failed=counts[gate, "failed"],
            missing=counts[gate, "missing"],
        )
        for gate in GATES
        if gate not in FOR_TARGETS or any(gate == met for met, _ in counts)
    ]


@dataclass(frozen=True)
class Dashboard:
    statuses: dict[Status, int]
    coverage: list[Cell]
    runs: list[ReviewedRun]
    funnel: list[Stage]
    filtered_by: list[tuple[str, int]]
    """Checks, the commonest first."""
    rejected_for: list[tuple[str, int]]
    """Reviewers' reasons, the commonest first."""
    cost: Spending
    cost_by_model: dict[str, Spending]
    agreement: dict[str, Agreement]
    """Each judge's, with people's blind scores."""


def read_dashboard(database: Database, cells: list[Cell]) -> Dashboard:
    stages = funnel(database)
    with database.snapshot() as connection:
        filtered = candidates.count(connection, candidates.Filter(["filtered"]), "reason")
        return Dashboard(
            statuses=candidates.count_by_status(connection, candidates.Filter()),
            coverage=cells,
            runs=reviewed_runs(connection),
            funnel=stages,
            filtered_by=sorted(((str(check), n) for (check,), n in filtered.items()), key=lambda pair: -pair[1]),
            rejected_for=commonest(decisions.reasons_given(connection)),
            cost=spending.total(connection),
            cost_by_model={str(model): spent for (model,), spent in spending.grouped(connection, "model").items()},
            agreement=agreement_with_people(blind_scores.listing(connection)),
        )
