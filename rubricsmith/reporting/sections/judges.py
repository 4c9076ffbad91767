"""The sections on how far the judges can be trusted."""

from rubricsmith.reporting.layout import MISSING, Cell, Section, Table, cells, columns, figure, p_value
from rubricsmith.reporting.report import Report
from rubricsmith.reporting.sections.analysis import agreement_table, describe_alpha
from rubricsmith.stats.bias import Effect
from rubricsmith.stats.comparisons import SIGNIFICANCE


def agreement(report: Report) -> Section:
    summary = describe_alpha(report.alpha) if report.leaderboard else "Judges are compared on evaluated answers."
    if not report.reviewer_agreement:
        summary += " No reviewer has scored answers blind, so agreement with people is unknown."
    with_reviewers = [(row.judge, row) for row in report.reviewer_agreement]
    tables = [
        agreement_table([(f"{pair.a} and {pair.b}", pair) for pair in report.judge_pairs], "With each other"),
        agreement_table(with_reviewers, "With reviewers' blind scores", lean="Judge − reviewer"),
    ]
    return Section("Judge agreement", summary, [table for table in tables if table.rows])


def bias(report: Report) -> Section:
    rows = [
        [
            Cell(judge.judge, tags=[] if judge.judge in report.jury else ["not in the jury"]),
            _effect(judge.length_bias),
            _effect(judge.own_family_bias),
            *cells(figure(judge.mean), f"{judge.abstentions:,} of {judge.verdicts:,}"),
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
