"""The state of the whole workspace, as a reviewer's dashboard shows it."""

from dataclasses import dataclass

from rubricsmith.candidates import Status
from rubricsmith.coverage import Cell, coverage
from rubricsmith.review.blind import agreement_with_people
from rubricsmith.review.choices import commonest
from rubricsmith.review.funnel import Stage, funnel
from rubricsmith.stats.agreement import Agreement
from rubricsmith.store import blind_scores, candidates, review_figures, spending
from rubricsmith.store.spending import Spending
from rubricsmith.workspace import Workspace


@dataclass(frozen=True)
class Dashboard:
    statuses: dict[Status, int]
    coverage: list[Cell]
    funnel: list[Stage]
    filtered_by: list[tuple[str, int]]
    """Checks, the commonest first."""
    rejected_for: list[tuple[str, int]]
    """Reviewers' reasons, the commonest first."""
    cost: Spending
    cost_by_model: dict[str, Spending]
    agreement: dict[str, Agreement]
    """Each judge's, with people's blind scores."""


def dashboard(workspace: Workspace) -> Dashboard:
    cells, stages = coverage(workspace), funnel(workspace)
    with workspace.database.snapshot() as connection:
        filtered = candidates.count(connection, candidates.Filter(["filtered"]), "reason")
        return Dashboard(
            statuses=candidates.count_by_status(connection, candidates.Filter()),
            coverage=cells,
            funnel=stages,
            filtered_by=sorted(((str(check), n) for (check,), n in filtered.items()), key=lambda pair: -pair[1]),
            rejected_for=commonest(review_figures.reasons_given(connection)),
            cost=spending.total(connection),
            cost_by_model={str(model): spent for (model,), spent in spending.grouped(connection, "model").items()},
            agreement=agreement_with_people(blind_scores.listing(connection)),
        )
