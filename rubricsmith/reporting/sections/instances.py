"""The sections on what the instances can tell apart."""

from collections import Counter
from collections.abc import Sequence

from rubricsmith.reporting.change import Change
from rubricsmith.reporting.layout import MISSING, Cell, Section, Table, cells, columns, figure, p_value
from rubricsmith.reporting.report import Report
from rubricsmith.reporting.sections.analysis import describe_separability
from rubricsmith.stats.comparisons import Separability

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
        saturated.append([Cell("/".join(task), note), Cell(f"{count:,}")])
    inverted = [cells(s.id, figure(s.weakest), figure(s.strongest)) for s in report.inverted[:_SHOWN]]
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
