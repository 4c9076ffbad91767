"""The dashboard's pages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.text import Text

from rubricsmith.domain import counted, language_name, shortened
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.evidence import Pages
from rubricsmith_tui.views.parts import (
    STATUS_MARKS,
    columns,
    hanging,
    heading,
    in_words,
    one_line,
    section,
    spaced,
)

if TYPE_CHECKING:
    from rubricsmith.review import Cell, Dashboard

_BAR = 16
_MOST_REASONS = _MOST_RUNS = 10
_COVERAGE = ("approved", "queued", "target")


def dashboard_pages(figures: Dashboard) -> tuple[Pages, Pages]:
    """Those for the left of a wide screen, and those for its right."""
    return {"Overview": partial(_overview, figures)}, {"Coverage": partial(_coverage, figures.coverage)}


def _overview(figures: Dashboard) -> Group:
    statuses = Text("   ").join(
        Text.assemble((f"{mark}\N{NO-BREAK SPACE}{figures.statuses[status]:,}", f"bold {style}"), f" {status}")
        for status, (mark, style) in STATUS_MARKS.items()
        if status in figures.statuses
    )
    filtered = [(in_words(check), number) for check, number in figures.filtered_by]
    return spaced(
        [
            section("Candidates", statuses or _nothing("There are none yet.")),
            section("Review", _runs(figures), remark="by run, newest first") if figures.runs else None,
            section("Funnel", _funnel(figures), remark="by gate"),
            section("Filtered by", _ranked(filtered)) if filtered else None,
            section("Reasons for rejection", _ranked(figures.rejected_for)),
            _cost(figures),
            section("Judges against people", _agreement(figures), remark="on blind scores"),
        ]
    )


def _runs(figures: Dashboard) -> RenderableType:
    headers = ("decided", "approved", "seconds each", "waiting")
    table = columns("run", *headers, numeric=headers)
    for each in figures.runs[:_MOST_RUNS]:
        rate = "–" if each.approval_rate is None else f"{each.approval_rate:.0%}"
        seconds = "–" if each.seconds is None else f"{each.seconds:.0f}"
        table.add_row(
            plain(each.run), f"{each.approved + each.rejected:,}", rate, seconds, _number(each.waiting, "blue")
        )
    return table


def _funnel(figures: Dashboard) -> RenderableType:
    widest = max(stage.reached for stage in figures.funnel)
    if not widest:
        return _nothing("No candidate has been through the gates.")
    headers = ("passed", "flagged", "failed", "missing")
    table = columns("gate", "", *headers, numeric=headers)
    for stage in figures.funnel:
        counts = [(stage.passed, "green"), (stage.flagged, "yellow"), (stage.failed, "red"), (stage.missing, "blue")]
        table.add_row(stage.gate, _bar(counts, widest), *(_number(*count) for count in counts))
    return table


def _ranked(reasons: Sequence[tuple[str, int]]) -> RenderableType:
    if not reasons:
        return _nothing("Nothing has been rejected.")
    rows = [(number, plain(shortened(one_line(reason), 120))) for reason, number in reasons[:_MOST_REASONS]]
    if rest := reasons[_MOST_REASONS:]:
        rows.append((sum(number for _, number in rest), _nothing(counted(len(rest), "other reason"))))
    return hanging((Text(f"{number:>5,}", "bold"), reason) for number, reason in rows)


def _cost(figures: Dashboard) -> Group:
    if not figures.cost_by_model:
        return section("Cost", _nothing("No model has been called."))
    table = columns("model", "calls", "USD", numeric=("calls", "USD"))
    for model, spent in [*figures.cost_by_model.items(), ("all", figures.cost)]:
        known = f"{spent.known_cost_usd:,.4f}"
        cost = known if spent.cost_usd is not None else f"over {known}" if spent.known_cost_usd else "no price"
        table.add_row(plain(model), f"{spent.calls:,}", cost, style="bold" if spent is figures.cost else "")
    return section("Cost", table)


def _agreement(figures: Dashboard) -> RenderableType:
    if not figures.agreement:
        return _nothing("Press b in the queue to score answers before you see the judges.")
    from rubricsmith.stats import FEWEST_ANSWERS  # It brings NumPy, which would slow the screen's start.

    headers = ("answers", "Pearson", "leniency", "distance")
    table = columns("judge", *headers, numeric=headers)
    for judge, each in figures.agreement.items():
        measures = (
            (each.pearson if each.n >= FEWEST_ANSWERS else None, ".2f"),
            (each.mean_difference, "+.2f"),
            (each.mean_distance, ".2f"),
        )
        table.add_row(plain(judge), f"{each.n:,}", *("–" if x is None else format(x, form) for x, form in measures))
    if any(each.n < FEWEST_ANSWERS for each in figures.agreement.values()):
        table.caption = f"A correlation needs at least {FEWEST_ANSWERS} answers."
    return table


def _coverage(cells: Sequence[Cell]) -> RenderableType:
    if not cells:
        return _nothing("There is nothing to cover yet.")
    table = columns("", "", *_COVERAGE, numeric=_COVERAGE)
    capabilities = _grouped(cells, lambda cell: cell.capability)
    for title, groups in (
        ("By capability", capabilities),
        ("By language", _grouped(cells, lambda cell: language_name(cell.language))),
        *((capability, _grouped(group, lambda cell: cell.task)) for capability, group in capabilities.items()),
    ):
        if table.rows:
            table.add_row()
        table.add_row(heading(title))
        largest = max(sum(cell.approved + cell.queued for cell in group) for group in groups.values())
        for name, group in groups.items():
            approved, queued, target = (sum(getattr(cell, figure) for cell in group) for figure in _COVERAGE)
            bar = _bar([(approved, "green"), (queued, "blue")], max(target or largest, approved + queued, 1))
            table.add_row(
                plain(name), bar, _number(approved, "green"), _number(queued, "blue"), f"{target:,}" if target else "–"
            )
    return table


def _grouped(cells: Sequence[Cell], name_of: Callable[[Cell], str]) -> dict[str, list[Cell]]:
    return {name: list(group) for name, group in groupby(sorted(cells, key=name_of), name_of)}


def _bar(parts: Sequence[tuple[int, str]], whole: int) -> Text:
    bar, running = Text(no_wrap=True, overflow="crop"), 0
    for number, style in parts:
        running += number
        bar.append("■" * (round(_BAR * running / whole) - len(bar)), style)
    return bar.append("·" * (_BAR - len(bar)), "dim")


def _number(number: int, style: str) -> Text:
    return Text(f"{number:,}", style if number else "dim")


def _nothing(sentence: str) -> Text:
    return Text(sentence, "dim")
