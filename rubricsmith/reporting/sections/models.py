"""The sections on how the models stand."""

import math
from collections.abc import Callable, Sequence

from rubricsmith.languages import language_name
from rubricsmith.phrasing import counted
from rubricsmith.reporting.grid import SCALE
from rubricsmith.reporting.layout import MISSING, Cell, Column, Section, Table, cells, columns, figure, p_value, span
from rubricsmith.reporting.leaderboard import Breakdown, Comparison, Standing
from rubricsmith.reporting.report import Report
from rubricsmith.stats.comparisons import SIGNIFICANCE
from rubricsmith.stats.means import Estimate

_MOST_PAIRED = 12
_COLUMNS_AT_ONCE = 10


def leaderboard(report: Report) -> Section:
    ends = [end for s in report.leaderboard for end in (s.low, s.mean, s.high) if end is not None] or list(SCALE)
    left = min(math.floor(min(ends)), int(SCALE[1]) - 1)
    right = max(math.ceil(max(ends)), left + 1)

    def plot(standing: Standing) -> Cell:
        if standing.mean is None or standing.low is None or standing.high is None:
            return Cell()
        low, mean, high = ((end - left) / (right - left) for end in (standing.low, standing.mean, standing.high))
        return Cell(interval=(low, mean, high))

    counts = {
        "No answer": [s.failed for s in report.leaderboard],
        "Abstained": [s.abstained for s in report.leaderboard],
    }
    counts = {title: own for title, own in counts.items() if any(own)}
    rows = [
        [
            Cell(s.model, tags=_marks(s)),
            Cell(figure(s.mean), strong=True),
            plot(s),
            *cells(span(s.low, s.high), _ranks(s), f"{s.n:,}", *(f"{own[row]:,}" for own in counts.values())),
        ]
        for row, s in enumerate(report.leaderboard)
    ]
    axis = Column("", ticks=[str(tick) for tick in range(left, right + 1)])
    headings = [
        *columns("Model", "Score"),
        axis,
        *map(Column, ("95% interval", "Rank", "Instances", *counts)),
    ]
    note = (
        "Ranked models are scored on the instances that they share. Rank spans the places that the paired tests leave "
        "open. Giving no answer scores 1; answers on which the jury abstained are in no mean."
    )
    if any(map(_marks, report.leaderboard)):
        note += (
            " A model that drafted instances, or tested them as a critic, panel model or judge, helped to shape its "
            "own test. The marks count those instances."
        )
    tables = [Table(headings, rows, note=note)]
    if report.set_aside:
        rows = [cells(s.model, ", ".join(s.judges), figure(s.mean), f"{s.n:,}") for s in report.set_aside]
        note = "These scores cannot be compared with those above or with each other. Evaluate the models again."
        tables.append(Table(columns("Model", "Judges", "Score", "Instances"), rows, "Judged differently", note))
    return Section("Leaderboard", _describe_lead(report), tables)


def paired_tests(report: Report) -> Section:
    if not report.comparisons:
        return Section("Paired tests", "No two models share enough scores to be compared.")
    names = [standing.model for standing in report.leaderboard[:_MOST_PAIRED]]
    pairs = {frozenset((pair.a, pair.b)): pair for pair in report.comparisons}
    rows = [
        [
            Cell(model),
            *(
                _lead(model, pairs.get(frozenset((model, other)))) if place >= row else Cell()
                for place, other in enumerate(names[1:])
            ),
        ]
        for row, model in enumerate(names[:-1])
    ]
    note = "The row's lead over the column, on the instances that both have a score for. Bold where p < 0.05."
    if len(report.leaderboard) > _MOST_PAIRED:
        note += f" These are the first {_MOST_PAIRED} models; --json has every pair."
    clear = sum(pair.p_adjusted < SIGNIFICANCE for pair in report.comparisons)
    summary = f"Differences that hold after Holm's correction for testing every pair: {clear:,} of {len(pairs):,}."
    return Section("Paired tests", summary, [Table(columns("Model", *names[1:]), rows, note=note, grid=True)])


def capabilities(report: Report) -> Section:
    summary = "Each model's mean score on each capability, with its 95% interval."
    return Section("Capabilities", summary, _heat_map(report, report.capabilities, lambda name: name.replace("_", " ")))


def languages(report: Report) -> Section:
    if len(report.languages) == 1:
        return Section("Languages", f"Every instance is in {language_name(report.languages[0].name)}.")
    summary = "Each language has its own instances, so compare models within a column, not one column with another."
    return Section("Languages", summary, _heat_map(report, report.languages, language_name))


def _heat_map(report: Report, parts: Sequence[Breakdown], label: Callable[[str], str]) -> list[Table]:
    means = [score.mean for part in parts for score in part.scores.values() if score.mean is not None]
    lowest = min(means, default=0)
    # A range of at least a point keeps noise from looking like a pattern.
    extent = max(max(means, default=0) - lowest, 1)

    def shaded(score: Estimate) -> Cell:
        if score.mean is None:
            return Cell(MISSING)
        interval = "" if score.low is None else f"{score.low:.1f}–{score.high:.1f}"
        return Cell(figure(score.mean), interval, strong=True, heat=(score.mean - lowest) / extent)

    tables = []
    at_once = math.ceil(len(parts) / math.ceil(len(parts) / _COLUMNS_AT_ONCE))
    for shown in (parts[start : start + at_once] for start in range(0, len(parts), at_once)):
        rows = [[Cell(s.model), *(shaded(part.scores[s.model]) for part in shown)] for s in report.leaderboard]
        rows.append(cells("Instances", *(f"{part.instances:,}" for part in shown)))
        tables.append(Table(columns("Model", *(label(part.name) for part in shown)), rows, grid=True))
    return tables


def _describe_lead(report: Report) -> str:
    ranked = [standing for standing in report.leaderboard if standing.best_rank]
    if not ranked:
        return "No answer has a score: the jury abstained on every one."
    first, *rest = ranked
    opening = f"{first.model} {'leads with' if rest else 'scores'} {figure(first.mean)}."
    if unranked := len(report.leaderboard) - len(ranked):
        opening = f"{counted(unranked, 'model')} cannot be ranked, for lack of scores on the same instances. {opening}"
    beaten = {pair.b for pair in report.comparisons if pair.a == first.model and pair.p_adjusted < SIGNIFICANCE}
    rivals = [standing.model for standing in rest if standing.model not in beaten]
    if rivals:
        named = ", ".join(rivals) if len(rivals) <= 4 else f"{len(rivals)} of the others"
        return f"{opening} These instances do not show it to be better than {named}."
    return f"{opening} Its lead over every other ranked model is beyond chance." if beaten else opening


def _marks(standing: Standing) -> list[str]:
    counts = {"drafted": standing.drafted, "tested": standing.filtered}
    return [f"{role} {count:,}" for role, count in counts.items() if count]


def _ranks(standing: Standing) -> str:
    best, worst = standing.best_rank, standing.worst_rank
    if best is None:
        return "unranked"
    return str(best) if best == worst else f"{best}–{worst}"


def _lead(model: str, pair: Comparison | None) -> Cell:
    if pair is None:
        return Cell(MISSING)
    clear = pair.p_adjusted < SIGNIFICANCE
    lead = figure(pair.difference if pair.a == model else -pair.difference, "+.2f")
    return Cell(lead, p_value(pair.p_adjusted), strong=clear, heat=0.6 if clear else 0)
