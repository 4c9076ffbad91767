"""The sections of a report that say how far its scores can be trusted."""

from rubricsmith.reporting.analysis_sections import agreement_table, describe_alpha
from rubricsmith.reporting.layout import MISSING, Cell, Section, Table, cells, columns, figure, p_value, span
from rubricsmith.reporting.people import FEWEST_TO_CORRECT
from rubricsmith.reporting.report import Report
from rubricsmith.stats.bias import Effect
from rubricsmith.stats.comparisons import SIGNIFICANCE

_FEEDBACK = {"none": "unaided", "checklist": "told what it missed"}


def corrected(report: Report) -> Section:
    by_model = {one.model: one for one in report.corrected}
    rows = [
        [
            Cell(s.model),
            Cell(figure(own.mean), strong=True, answers={"model": [s.model], "people": ["yes"]}),
            *cells(span(own.low, own.high), figure(s.mean), f"{own.human_scores:,}"),
        ]
        for s in report.leaderboard
        if (own := by_model.get(s.model))
    ]
    note = f"It takes {FEWEST_TO_CORRECT} human scores for a model, and their answers must have been chosen at random."
    return Section(
        "Scores corrected by people",
        "The score that people would give, estimated from the judges' scores and their errors on the answers that "
        "people scored too. Unlike the leaderboard's intervals, these cover the judges' bias.",
        [Table(columns("Model", "Corrected", "95% interval", "By the judges", "Human scores"), rows, note=note)],
    )


def variation(report: Report) -> Section:
    rows = [
        [
            Cell(one.model),
            Cell(figure(one.deviation), strong=True, answers={"model": [one.model]}),
            *cells(figure(one.unstable_share, ".0%"), figure(one.worst), figure(one.best), f"{one.samples:.3g}"),
        ]
        for one in report.variation
    ]
    headings = columns(
        "Model", "Standard deviation", "A point or more apart", "Worst answers", "Best answers", "Samples"
    )
    summary = "How a model's scores differ between its answers to one instance. The judges' noise is part of that."
    return Section("Variation between samples", summary, [Table(headings, rows)])


def turns(report: Report) -> Section:
    most = max(len(one.scores) for one in report.turns)
    rows = [
        [
            Cell(one.model, _FEEDBACK[one.feedback]),
            *(Cell(figure(s.mean), span(s.low, s.high, ".1f"), answers={"model": [one.model]}) for s in one.scores),
            *cells(*[MISSING] * (most - len(one.scores))),
            Cell(
                figure((one.scores[-1].mean or 0) - (one.scores[0].mean or 0), "+.2f"),
                "" if one.p is None else p_value(one.p),
                strong=one.p is not None and one.p < SIGNIFICANCE,
            ),
        ]
        for one in report.turns
    ]
    headings = columns("Model", "First answer", *(f"Turn {turn}" for turn in range(1, most)), "Gain")
    summary = "Each model's score after each further try. Only the first answer counts on the leaderboard."
    return Section("Score by turn", summary, [Table(headings, rows)])


def agreement(report: Report) -> Section:
    summary = describe_alpha(report.alpha) if report.leaderboard else "Judges are compared on evaluated answers."
    if not report.reviewer_agreement:
        summary += " Nobody has scored any answers, so agreement with people is unknown."
    with_reviewers = [(row.judge, row) for row in report.reviewer_agreement]
    behind = {row.judge: {"judge": [row.judge], "people": ["yes"]} for row in report.reviewer_agreement}
    tables = [
        agreement_table([(f"{pair.a} and {pair.b}", pair) for pair in report.judge_pairs], "With each other"),
        agreement_table(with_reviewers, "With people", "Judge − people", behind if report.corrected else None),
    ]
    return Section("Judge agreement", summary, [table for table in tables if table.rows])


def bias(report: Report) -> Section:
    rows = [
        [
            Cell(judge.judge, tags=[] if judge.judge in report.jury else ["not in the jury"]),
            _effect(judge.length_bias),
            _effect(judge.own_family_bias),
            Cell(figure(judge.mean), answers={"judge": [judge.judge]}),
            Cell(f"{judge.abstentions:,} of {judge.verdicts:,}"),
        ]
        for judge in report.judges
    ]
    note = (
        "Length: the points that come with twice the length, among answers to one instance and allowing for each "
        "model's level; longer answers may truly be better. Own family: the points that a judge adds for its own "
        "family, against judges of other families; it takes two families of judges and of models. Bold where p < 0.05."
    )
    headings = columns("Judge", "Twice the length", "Own family", "Mean score", "Abstentions")
    return Section("Judge bias", "What sways each judge, in points of score.", [Table(headings, rows, note=note)])


def _effect(effect: Effect | None) -> Cell:
    if effect is None:
        return Cell(MISSING)
    return Cell(figure(effect.points, "+.2f"), p_value(effect.p), strong=effect.p < SIGNIFICANCE)
