"""The sections on what it took to make the benchmark."""

from typing import get_args

from rubricsmith.candidates import Status
from rubricsmith.phrasing import counted, dollars
from rubricsmith.reporting.layout import Cell, Section, Table, cells, columns, figure
from rubricsmith.reporting.making import Cost
from rubricsmith.reporting.report import Report

_STEP_NAMES = {"answer": "panel answers", "judge": "judging"}


def funnel(report: Report) -> Section:
    funnel = report.funnel
    candidates = sum(funnel.statuses.values())
    statuses = ", ".join(f"{funnel.statuses[name]:,} {name}" for name in get_args(Status) if name in funnel.statuses)
    summary = f"The workspace holds {counted(candidates, 'candidate')}{f': {statuses}' if statuses else ''}."
    widest = max(stage.reached for stage in funnel.gates)
    gates = [
        [
            *cells(stage.gate, f"{stage.reached:,}"),
            Cell(bar=stage.reached / widest),
            *cells(*(f"{count:,}" for count in (stage.passed, stage.flagged, stage.failed, stage.missing))),
        ]
        for stage in funnel.gates
        if widest
    ]
    costs = {_STEP_NAMES.get(step, step): cost for step, cost in funnel.steps.items()}
    spent = [_cost_row(step, cost) for step, cost in costs.items()]
    spent += [_cost_row("All candidates", funnel.total, strong=True)] if spent else []
    spent += [_cost_row("Evaluating models", funnel.evaluation, strong=True)] if funnel.evaluation.calls else []
    unpriced = funnel.total.cost_usd is None or funnel.evaluation.cost_usd is None
    tables = [
        Table(
            columns("Gate", "Reached", "", "Passed", "Flagged", "Failed", "Unfinished"),
            gates,
            "Gates",
            "Each candidate counts at its latest revision.",
        ),
        Table(
            columns("Step", "Calls", "Tokens", "Cost"),
            spent,
            "Cost",
            "A cost is unknown where a model has no price." if unpriced else "",
        ),
    ]
    return Section("Funnel and cost", summary, [table for table in tables if table.rows])


def drafters(report: Report) -> Section:
    if not report.drafters:
        return Section("Drafters", "No candidate was drafted in this workspace.")
    rows = [
        [
            Cell(drafter.drafter),
            Cell(figure(drafter.approved_share, ".0%"), strong=True),
            *cells(f"{drafter.approved:,} of {drafter.candidates:,}", f"{drafter.undecided:,}"),
            *cells(dollars(drafter.cost_per_approved_usd), figure(drafter.diversity)),
        ]
        for drafter in report.drafters
    ]
    note = (
        "Cost covers drafting and testing all of a drafter's candidates, approved or not. Diversity is 0 when its "
        "inputs for a task are all the same and 1 when they share no wording."
    )
    headings = columns("Drafter", "Yield", "Approved", "Undecided", "Cost per approved", "Diversity")
    return Section(
        "Drafters", "Yield is the share of its candidates that are approved.", [Table(headings, rows, note=note)]
    )


def _cost_row(name: str, cost: Cost, *, strong: bool = False) -> list[Cell]:
    texts = name, f"{cost.calls:,}", f"{cost.tokens:,}", dollars(cost.cost_usd)
    return [Cell(text, strong=strong) for text in texts]
