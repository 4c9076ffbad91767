"""An analysis of a scores file, laid out for people."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from rubricsmith.domain.phrasing import counted
from rubricsmith.reporting.layout import Cell, Section, Table, cells, columns, figure, span
from rubricsmith.stats.agreement import FEWEST_ANSWERS, Agreement
from rubricsmith.stats.analysis import Analysis
from rubricsmith.stats.comparisons import Separability

T = TypeVar("T")

_SHOWN = 20
_SCALES = {
    "declared": "as the file declares",
    "observed": "the lowest and highest in the file",
    "rescaled": "rescaled from the file's several scales",
}


def lay_out_analysis(analysis: Analysis, *, every_row: bool) -> list[Section]:
    def ends(ranked: Sequence[T]) -> tuple[Sequence[T], str]:
        if every_row or len(ranked) <= _SHOWN:
            return ranked, ""
        half = _SHOWN // 2
        return [*ranked[:half], *ranked[-half:]], f"The first and last {half} of {len(ranked):,}; --all shows the rest."

    models, models_note = ends(analysis.models)
    items, items_note = ends(sorted(analysis.items, key=lambda item: -item.discrimination))
    model_rows = [
        [
            Cell(m.model, tags=[] if m.ranked else ["unranked"]),
            *cells(figure(m.mean, ".3f"), span(m.low, m.high, ".3f"), f"{m.n:,}", figure(m.ability, ".3f")),
        ]
        for m in models
    ]
    item_rows = [cells(i.item, figure(i.discrimination), figure(i.difficulty), f"{i.n:,}") for i in items]
    judges = [(f"{pair.a} and {pair.b}", pair) for pair in analysis.judge_pairs]
    scale = analysis.scale
    return [
        Section(
            "Models",
            f"{counted(analysis.rows.used, 'score')} from {scale.lowest:g} to {scale.highest:g}, "
            f"{_SCALES[scale.source]}. {describe_separability(analysis.separability)}",
            [Table(columns("Model", "Mean", "95% interval", "Items", "Expected on all"), model_rows, note=models_note)],
        ),
        Section(
            "Items",
            "Discrimination is how surely scores rise with ability: about 2 or more is clear, and below 0 weaker "
            "models do better. Difficulty runs from 0 to 1.",
            [Table(columns("Item", "Discrimination", "Difficulty", "Models"), item_rows, note=items_note)],
        ),
        Section("Judges", describe_alpha(analysis.alpha), [agreement_table(judges)] if judges else []),
    ]


def describe_separability(separability: Separability) -> str:
    if not separability.pairs:
        return "No two models share enough scores to be compared."
    return (
        f"A paired test tells apart {separability.separated:,} of {counted(separability.pairs, 'pair')} of models "
        f"({separability.share:.0%}), each pair taken on its own at p < 0.05."
    )


def describe_alpha(alpha: float | None) -> str:
    if alpha is None:
        return "Agreement between judges is unknown: it takes two judges on the same answers, and scores that vary."
    return f"Krippendorff's alpha between the judges is {figure(alpha)}, where 1 is full agreement and 0 is chance."


def agreement_table(
    pairs: Sequence[tuple[str, Agreement]],
    title: str = "",
    lean: str = "First − second",
    behind: Mapping[str, Mapping[str, Sequence[str]]] | None = None,
) -> Table:
    rows = [
        [
            Cell(name, tags=["too few scores"] * (a.n < FEWEST_ANSWERS)),
            Cell(figure(a.pearson if a.n > 2 else None), answers=behind.get(name) if behind else None),
            *cells(figure(a.mean_difference, "+.2f"), figure(a.mean_distance), f"{a.n:,}"),
        ]
        for name, a in pairs
    ]
    return Table(columns("Judge", "Pearson", lean, "Mean distance", "Answers"), rows, title)
