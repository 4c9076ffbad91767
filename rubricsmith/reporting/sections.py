"""A report, laid out for people: its sections in order, and what each one says."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import get_args

from rubricsmith.domain.candidates import Status
from rubricsmith.domain.languages import language_name
from rubricsmith.domain.phrasing import counted, dollars
from rubricsmith.reporting.analysis_sections import describe_separability
from rubricsmith.reporting.change import Change
from rubricsmith.reporting.findings import lay_out_checks
from rubricsmith.reporting.grid import SCALE
from rubricsmith.reporting.hardness import lay_out_hardness
from rubricsmith.reporting.judge_sections import agreement, bias, corrected, turns, variation
from rubricsmith.reporting.languages import gap_tables
from rubricsmith.reporting.layout import MISSING, Cell, Column, Section, Table, cells, columns, figure, p_value, span
from rubricsmith.reporting.leaderboard import Breakdown, Comparison, Standing
from rubricsmith.reporting.making import Cost
from rubricsmith.reporting.report import Report
from rubricsmith.stats.comparisons import SIGNIFICANCE, Separability


def lay_out(report: Report, *, spending: bool = True) -> list[Section]:
    scored = []
    if report.leaderboard:
        scored = [
            leaderboard(report),
            *([corrected(report)] if report.corrected else []),
            paired_tests(report),
            capabilities(report),
            *([tasks(report)] if len(report.tasks) > len(report.capabilities) else []),
            languages(report),
            *([tags(report)] if report.tags else []),
            *lay_out_hardness(report.carry_over, report.weak_spots, [each.model for each in report.leaderboard]),
            *([variation(report)] if report.variation else []),
            *([turns(report)] if report.turns else []),
            separability(report),
            suspects(report),
        ]
    return [
        *scored,
        agreement(report),
        *([bias(report)] if scored and report.judges else []),
        funnel(report, spending),
        *lay_out_checks(report.checks),
        drafters(report, spending),
        *([change(report.change)] if report.change else []),
    ]


def describe_basis(report: Report) -> str:
    """What was scored, by whom, and how it adds up."""
    if not report.leaderboard:
        return "No model has been evaluated yet: run `rubricsmith evaluate --model NAME` to get a leaderboard."
    jury = (
        report.jury[0]
        if len(report.jury) == 1
        else f"the median of {len(report.jury)} judges ({', '.join(report.jury)})"
    )
    if report.verified:
        jury = f"verifiers ({report.verified:,} of them) or {jury}" if report.jury else "verifiers"
    return (
        f"{counted(len(report.leaderboard), 'model')} on {counted(report.instances, 'instance')}"
        f"{'' if report.release else ' outside any release'}, scored from 1 to 5 by {jury} under the "
        f"{report.protocol} protocol. A model's score is the mean of its "
        f"{'capability means' if report.mean_of_capabilities else 'scores'}."
    )


def headlines(report: Report) -> list[tuple[str, str]]:
    if not report.leaderboard:
        return []
    return [
        ("instances scored", f"{report.instances:,}"),
        ("of model pairs told apart", figure(report.separability.share, ".0%")),
        ("saturated instances", f"{len(report.saturated):,}"),
        ("inverted instances", f"{len(report.inverted):,}"),
        ("judge agreement (alpha)", figure(report.alpha)),
    ]


_MOST_PAIRED = 12
_COLUMNS_AT_ONCE = 10
_TAGS_SHOWN = 30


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
            Cell(figure(s.mean), strong=True, answers={"model": [s.model]}),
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
    return Section("Capabilities", summary, _heat_map(report, report.capabilities, "capability", _in_words))


def _in_words(name: str) -> str:
    return name.replace("_", " ")


def tasks(report: Report) -> Section:
    """There are more tasks than models, so here the models are the columns."""
    shaded, models = _shading(report.tasks, "task"), [standing.model for standing in report.leaderboard]
    tables = [
        Table(
            columns("Task", *shown),
            [
                [Cell(_in_words(part.name), counted(part.instances, "instance")), *(shaded(part, one) for one in shown)]
                for part in report.tasks
            ],
            grid=True,
        )
        for shown in (models[start : start + _COLUMNS_AT_ONCE] for start in range(0, len(models), _COLUMNS_AT_ONCE))
    ]
    return Section("Tasks", "A task has few instances, so read these means with their intervals.", tables)


def languages(report: Report) -> Section:
    if len(report.languages) == 1:
        return Section("Languages", f"Every instance is in {language_name(report.languages[0].name)}.")
    summary = "Each language has its own instances, so compare models within a column, not one column with another."
    tables = [*_heat_map(report, report.languages, "language", language_name), *gap_tables(report.language_gaps)]
    return Section("Languages", summary, tables)


def tags(report: Report) -> Section:
    summary = "An instance's tag counts its whole score. A checklist item's tag counts only the items that have it."
    if len(report.tags) > _TAGS_SHOWN:
        summary += f" These are the {_TAGS_SHOWN} commonest tags; --json has more."
    return Section("Tags", summary, _heat_map(report, report.tags[:_TAGS_SHOWN], "tag", str))


def _shading(parts: Sequence[Breakdown], kind: str) -> Callable[[Breakdown, str], Cell]:
    means = [score.mean for part in parts for score in part.scores.values() if score.mean is not None]
    lowest = min(means, default=0)
    # A range of at least a point keeps noise from looking like a pattern.
    extent = max(max(means, default=0) - lowest, 1)

    def shaded(part: Breakdown, model: str) -> Cell:
        score, behind = part.scores[model], {"model": [model], kind: [part.name]}
        if score.mean is None:
            return Cell(MISSING)
        interval = "" if score.low is None else f"{score.low:.1f}–{score.high:.1f}"
        return Cell(figure(score.mean), interval, strong=True, heat=(score.mean - lowest) / extent, answers=behind)

    return shaded


def _heat_map(report: Report, parts: Sequence[Breakdown], kind: str, label: Callable[[str], str]) -> list[Table]:
    shaded, tables = _shading(parts, kind), []
    at_once = math.ceil(len(parts) / math.ceil(len(parts) / _COLUMNS_AT_ONCE))
    for shown in (parts[start : start + at_once] for start in range(0, len(parts), at_once)):
        rows = [[Cell(s.model), *(shaded(part, s.model) for part in shown)] for s in report.leaderboard]
        rows.append(cells("Instances", *(f"{part.instances:,}" for part in shown)))
        tables.append(Table(columns("Model", *(label(part.name) for part in shown)), rows, grid=True))
    return tables


def _describe_lead(report: Report) -> str:
    ranked = [standing for standing in report.leaderboard if standing.best_rank]
    if not ranked:
        return "No answer has a score: the jury abstained on every one."
    first, *rest = ranked
    leads = rest and figure(rest[0].mean) != figure(first.mean)
    opening = f"{first.model} {'leads with' if leads else 'scores'} {figure(first.mean)}."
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
    return Cell(
        lead, p_value(pair.p_adjusted), strong=clear, heat=0.6 if clear else 0, answers={"model": [pair.a, pair.b]}
    )


_SHOWN = 15
_IDS_SHOWN = 3


def separability(report: Report) -> Section:
    parts = sorted(report.capabilities, key=lambda part: -(part.separability.share or 0))
    rows = [(part.name.replace("_", " "), part.instances, part.separability) for part in parts]
    table = _separability_table("Capability", rows)
    return Section("Separability", describe_separability(report.separability), [table] * bool(report.comparisons))


def suspects(report: Report) -> Section:
    title = "Saturated and inverted instances"
    if sum(standing.n > 0 for standing in report.leaderboard) < 2:
        return Section(title, "It takes two models with scores to find them.")
    summary = (
        f"Saturated, with a 5 for every model: {len(report.saturated):,} of {report.instances:,}. Inverted, with the "
        f"weakest third of the models well ahead of the strongest: {len(report.inverted):,}."
    )
    if report.inverted:
        summary += " An inversion may mean a wrong reference or rubric; with few models it is often chance."
    tasks = Counter((suspect.capability, suspect.task) for suspect in report.saturated)
    saturated = []
    for task, count in tasks.most_common(_SHOWN):
        ids = [suspect.id for suspect in report.saturated if (suspect.capability, suspect.task) == task]
        note = ", ".join(ids[:_IDS_SHOWN]) + ", …" * (count > _IDS_SHOWN)
        saturated.append([Cell("/".join(task), note), Cell(f"{count:,}", answers={"id": ids})])
    inverted = [
        [Cell(s.id, answers={"id": [s.id]}), *cells(figure(s.weakest), figure(s.strongest))]
        for s in report.inverted[:_SHOWN]
    ]
    tables = [
        Table(columns("Task", "Instances"), saturated, "Saturated", _more(len(tasks), "tasks")),
        Table(
            columns("Instance", "Weakest third", "Strongest third"),
            inverted,
            "Inverted",
            _more(len(report.inverted), "instances"),
        ),
    ]
    return Section(title, summary, [table for table in tables if table.rows])


def change(change: Change) -> Section:
    summary = (
        f"Since release {change.previous}: {change.added:,} added, {change.edited:,} edited, "
        f"{change.removed:,} removed and {change.unchanged:,} unchanged."
    )
    rows = [
        [
            *cells(shift.model, figure(shift.before), figure(shift.now)),
            Cell(figure(shift.now - shift.before, "+.2f"), "" if shift.p is None else p_value(shift.p)),
            Cell(f"{shift.n:,}"),
        ]
        for shift in change.shifts
    ]
    tables = []
    if rows:
        note = "The instances and the judging are the same, so a change comes from the model or from sampling."
        headings = columns("Model", change.previous, "Now", "Change", "Instances")
        tables.append(Table(headings, rows, "Scores on unchanged instances", note))
    else:
        summary += " No model was judged alike on unchanged instances in both releases."
    if change.linked and change.added + change.edited + change.removed:
        rows = [
            [Cell(each.model), Cell(figure(each.shared), strong=True), *cells(figure(each.before), figure(each.now))]
            for each in change.linked
        ]
        note = (
            f"Releases differ in difficulty, so compare models on the {change.linked_instances:,} shared instances "
            "that all of them were scored on. A model that was evaluated on both has its later score there."
        )
        headings = columns("Model", "Shared instances", f"All of {change.previous}", "All of this release")
        tables.append(Table(headings, rows, "Across the two releases", note))
    if change.separability_new.pairs:
        parts = [
            ("Unchanged", change.scored_unchanged, change.separability_unchanged),
            ("Added or edited", change.scored_new, change.separability_new),
            ("Together", change.scored_unchanged + change.scored_new, change.separability),
        ]
        tables.append(_separability_table("Set", parts, "Did the new instances help?"))
    return Section("Change from the previous release", summary, tables)


def _separability_table(label: str, parts: Sequence[tuple[str, int, Separability]], title: str = "") -> Table:
    rows = [
        [
            Cell(name),
            Cell(figure(result.share, ".0%"), strong=True),
            Cell(bar=result.share or 0),
            *cells(f"{result.separated:,} of {result.pairs:,}" if result.pairs else MISSING, f"{instances:,}"),
        ]
        for name, instances, result in parts
    ]
    return Table(columns(label, "Told apart", "", "Pairs", "Instances"), rows, title)


def _more(total: int, things: str) -> str:
    return f"The first {_SHOWN} of {total:,} {things}; --json has them all." if total > _SHOWN else ""


_STEP_NAMES = {"answer": "panel answers", "judge": "judging"}


def funnel(report: Report, spending: bool) -> Section:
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
    shown = [table for table in (tables if spending else tables[:1]) if table.rows]
    return Section("Funnel and cost" if spending else "Funnel", summary, shown)


def drafters(report: Report, spending: bool) -> Section:
    if not report.drafters:
        return Section("Drafters", "No candidate was drafted in this workspace.")
    rows = [
        [
            Cell(drafter.drafter),
            Cell(figure(drafter.approved_share, ".0%"), strong=True),
            *cells(f"{drafter.approved:,} of {drafter.candidates:,}", f"{drafter.undecided:,}"),
            *cells(*[dollars(drafter.cost_per_approved_usd)] * spending, figure(drafter.diversity)),
        ]
        for drafter in report.drafters
    ]
    note = "Diversity is 0 when a drafter's inputs for a task are all the same and 1 when they share no wording."
    note += " Cost covers drafting and testing all of its candidates, approved or not." * spending
    headings = columns("Drafter", "Yield", "Approved", "Undecided", *["Cost per approved"] * spending, "Diversity")
    return Section(
        "Drafters", "Yield is the share of its candidates that are approved.", [Table(headings, rows, note=note)]
    )


def _cost_row(name: str, cost: Cost, *, strong: bool = False) -> list[Cell]:
    texts = name, f"{cost.calls:,}", f"{cost.tokens:,}", dollars(cost.cost_usd)
    return [Cell(text, strong=strong) for text in texts]
