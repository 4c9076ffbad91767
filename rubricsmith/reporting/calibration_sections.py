"""A calibration of the judges, laid out for people."""

from rubricsmith.domain.phrasing import counted
from rubricsmith.reporting.layout import Cell, Column, Section, Table, cells, columns, figure, span
from rubricsmith.stats.agreement import FEWEST_ANSWERS
from rubricsmith.stats.calibration import Calibration, Correlation, JudgeAgreement, Jury


def lay_out_calibration(calibration: Calibration) -> list[Section]:
    priced = any(judge.cost_per_1000_usd is not None for judge in calibration.judges)
    rows = [_judge_row(judge) for judge in calibration.judges]
    if calibration.ceiling:
        rows.insert(0, _bound_row("People", "the ceiling", calibration.ceiling))
    if calibration.floor:
        rows.append(_bound_row("Word overlap", "the floor", calibration.floor))
    titles = columns("Judge", "Pearson", "Bias", "Answers", "Dollars for 1,000")
    note = "The smaller figures are 95% intervals. A positive bias means more generous than people."
    if not calibration.ceiling:
        note += " A second person's scores of the same answers would show how well people agree with each other."
    shown = len(titles) - (not priced)
    agreement = Section(
        "Agreement with people",
        f"{counted(calibration.answers, 'answer')} scored by {', '.join(calibration.people)}. {_advice(calibration)}",
        [Table(titles[:shown], [row[:shown] for row in rows], note=note)],
    )
    worst = [
        cells(judge.name, case.item, case.model, f"{case.judge:.3g}", f"{case.human:.3g}")
        for judge in calibration.judges
        for case in judge.worst
    ]
    names = [Column(title, numeric=False) for title in ("Judge", "Item", "Model")]
    table = Table([*names, Column("Its score"), Column("People")], worst)
    return [
        agreement,
        *[
            Section(
                "Worst disagreements",
                "Read these first. In a workspace, `rubricsmith show ITEM` gives the answers and the reasons.",
                [table],
            )
        ]
        * bool(worst),
    ]


def _judge_row(judge: JudgeAgreement) -> list[Cell]:
    return [
        Cell(judge.name, tags=["too few scores"] * (judge.n < FEWEST_ANSWERS)),
        Cell(figure(judge.pearson), span(judge.low, judge.high)),
        Cell(figure(judge.bias, "+.2f"), span(judge.bias_low, judge.bias_high, "+.2f")),
        *cells(f"{judge.n:,}", figure(judge.cost_per_1000_usd)),
    ]


def _bound_row(name: str, role: str, bound: Correlation) -> list[Cell]:
    correlation = Cell(figure(bound.pearson), span(bound.low, bound.high))
    return [Cell(name, role), correlation, *cells("", f"{bound.n:,}", "")]


def _advice(calibration: Calibration) -> str:
    chosen, best = calibration.recommended, calibration.best
    if not chosen or not best:
        return "No judge can be recommended on these scores."
    if chosen.judges == best.judges:
        return f"Use {_named(chosen)}: nothing cheaper agrees as well."
    return f"Use {_named(chosen)}: it is the cheapest that does as well as the best, {_named(best)}."


def _named(jury: Jury) -> str:
    return f"{' + '.join(jury.judges)} ({figure(jury.pearson)})"
