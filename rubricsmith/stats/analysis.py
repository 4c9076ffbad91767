"""What a table of scores says about its items, its models and its judges."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from rubricsmith.domain.records import Record
from rubricsmith.stats.abilities import item_means, model_abilities
from rubricsmith.stats.agreement import Agreement, krippendorff_alpha, measure_agreement
from rubricsmith.stats.comparisons import Separability, compare_models, shared_items
from rubricsmith.stats.matrices import Floats, divide, mean_present, number_or_none
from rubricsmith.stats.means import Estimate, estimate_with_intervals
from rubricsmith.stats.selection import item_discrimination

# A judge that gave this much more of one model's scores than of another's can move their difference.
_UNEVEN_SHARE = 0.2
EVENED_OUT = "On each instance, only the judges that scored every model count."


class Scale(Record):
    lowest: float
    highest: float
    source: str
    """`declared` by the file, `observed` in its scores, or `rescaled` to 0-1 because it declares several."""


class RowCounts(Record):
    total: int
    used: int
    blank: int
    out_of_range: int
    repeated: int
    """Used rows that repeat an item, model and judge; they are averaged."""


@dataclass(frozen=True)
class ScoreTable:
    judges: list[str]
    models: list[str]
    items: list[str]
    scores: Floats
    """Judges × models × items."""
    scale: Scale
    rows: RowCounts
    people: dict[str, Floats] = field(default_factory=dict)
    """By the name of a column of human scores: models × items."""


class ItemSummary(Record):
    item: str
    n: int
    """Models with a score."""
    mean: float | None
    difficulty: float | None
    """0 if every model gets the top of the scale and 1 if every model gets the bottom."""
    discrimination: float


class ModelSummary(Estimate):
    model: str
    ability: float | None
    """The mean that it would have over all items. Missing the hard ones raises its mean, but not this."""
    ranked: bool
    """False when it has too few of the others' items and judges."""


class JudgePair(Agreement):
    a: str
    b: str


class Analysis(Record):
    rows: RowCounts
    scale: Scale
    separability: Separability
    alpha: float | None
    """Krippendorff's alpha over all judges."""
    judge_pairs: list[JudgePair]
    models: list[ModelSummary]
    """Best first."""
    items: list[ItemSummary]
    warnings: list[str]


def analyze(table: ScoreTable) -> Analysis:
    scores = mean_present(table.scores, axis=0)
    ratings = table.scores.reshape(len(table.judges), -1)
    uneven = uneven_judging(table.judges, table.models, table.scores)
    # Judges differ in leniency, so where models had different ones, they are compared only within a judge.
    comparable = table.scores if uneven else scores[None]
    return Analysis(
        rows=table.rows,
        scale=table.scale,
        separability=compare_models(comparable).separability,
        alpha=krippendorff_alpha(ratings),
        judge_pairs=compare_judges(table.judges, ratings),
        models=_summarise_models(table, scores, np.hstack(list(comparable))),
        items=_summarise_items(table, scores),
        warnings=[
            *_row_warnings(table.rows),
            *_name_warnings(table),
            *(f"The {name} column is not analyzed here; `rubricsmith calibrate` uses it." for name in table.people),
            *uneven_coverage(scores),
            *(f"{warning} The order and the tests compare them only within a judge." for warning in uneven),
        ],
    )


def compare_judges(judges: list[str], ratings: Floats) -> list[JudgePair]:
    """Every pair of rows of a judges × answers matrix that has scored an answer in common."""
    pairs = [
        JudgePair(a=judges[a], b=judges[b], **dict(measure_agreement(ratings[a], ratings[b])))
        for a, b in combinations(range(len(judges)), 2)
    ]
    return [pair for pair in pairs if pair.n]


def uneven_judging(judges: list[str], models: list[str], scores: Floats) -> list[str]:
    """A warning for each judge that had more say over some models than others, in judges × models × items."""
    counts = np.sum(~np.isnan(scores), axis=2)
    scored = np.flatnonzero(counts.any(axis=0))
    shares = counts[:, scored] / counts[:, scored].sum(axis=0)
    return [
        f"Models were scored by different judges: {judge} gave "
        f"{share.max():.0%} of the scores of {models[scored[share.argmax()]]} "
        f"and {share.min():.0%} of those of {models[scored[share.argmin()]]}."
        for judge, share in zip(judges, shares, strict=True)
        if len(share) and (np.ptp(share) > _UNEVEN_SHARE or share.min() == 0 < share.max())
    ]


def counted_for_all(scores: Floats) -> NDArray[np.bool_]:
    """Judges × items: where a judge scored every model that any judge scored.

    A harsh judge that abstains on one model would lift it, so under uneven judging only these verdicts count.
    """
    present = ~np.isnan(scores)
    return np.asarray((present == present.any(axis=0)).all(axis=1))


def uneven_coverage(scores: Floats) -> list[str]:
    present = ~np.isnan(scores)
    partial = int(np.sum(present.sum(axis=1) < present.any(axis=0).sum()))
    if not partial:
        return []
    return [
        f"Models that lack some scores: {partial:,} of {len(scores):,}. "
        "A mean covers what the model was scored on, and a paired test what both were. The order allows for that."
    ]


def _summarise_models(table: ScoreTable, scores: Floats, comparable: Floats) -> list[ModelSummary]:
    estimates = estimate_with_intervals(scores, (table.scale.lowest, table.scale.highest))
    ranked, _ = shared_items(~np.isnan(comparable))
    models = [
        ModelSummary(model=model, ability=number_or_none(ability), ranked=bool(fits), **dict(own))
        for model, own, ability, fits in zip(table.models, estimates, model_abilities(comparable), ranked, strict=True)
    ]
    return sorted(models, key=lambda model: (not model.ranked, np.inf if model.ability is None else -model.ability))


def _summarise_items(table: ScoreTable, scores: Floats) -> list[ItemSummary]:
    abilities = model_abilities(scores)
    shortfall = table.scale.highest - item_means(scores, abilities)
    difficulty = divide(shortfall, table.scale.highest - table.scale.lowest).clip(0, 1)
    discrimination = item_discrimination(scores, abilities)
    means, counts = mean_present(scores, axis=0), np.sum(~np.isnan(scores), axis=0)
    return [
        ItemSummary(
            item=item,
            n=int(counts[column]),
            mean=number_or_none(means[column]),
            difficulty=number_or_none(difficulty[column]),
            discrimination=float(discrimination[column]),
        )
        for column, item in enumerate(table.items)
    ]


def _row_warnings(rows: RowCounts) -> list[str]:
    notes = {
        "Blank scores, left out": rows.blank,
        "Scores outside their scale, left out": rows.out_of_range,
        "Rows that repeat an item, model and judge, averaged": rows.repeated,
    }
    return [f"{note}: {count:,} of {rows.total:,}." for note, count in notes.items() if count]


def _name_warnings(table: ScoreTable) -> Iterator[str]:
    for kind, names in (("Judges", table.judges), ("Models", table.models), ("Items", table.items)):
        seen: dict[str, str] = {}
        for name in names:
            if (twin := seen.setdefault(name.casefold().rstrip(".,;"), name)) != name:
                yield f"{kind} {twin!r} and {name!r} look alike but are counted apart."
                break
