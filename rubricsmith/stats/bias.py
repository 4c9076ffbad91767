"""What sways a judge besides the quality of an answer. Every matrix is models × items."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from rubricsmith.domain.records import Record
from rubricsmith.stats.abilities import item_means, model_abilities
from rubricsmith.stats.comparisons import paired_test
from rubricsmith.stats.matrices import Floats, mean_present


class Effect(Record):
    points: float
    p: float
    n: int
    """Items."""


def length_effect(scores: Floats, lengths: Floats, sources: ArrayLike | None = None) -> Effect | None:
    """The score that comes with twice the length, among answers to one item and allowing for each model's level."""
    known = ~np.isnan(scores + lengths)
    known &= known.sum(axis=0) > 1
    doublings = _residuals(np.where(known, np.log2(np.maximum(lengths, 1)), np.nan))
    points = _residuals(np.where(known, scores, np.nan))
    products, squares = (np.nansum(doublings * other, axis=0) for other in (points, doublings))
    if squares.sum() < 1e-9:
        return None
    slope = products.sum() / squares.sum()
    # One value an item, whose mean is the slope: answers to the same item are not independent.
    used = known.any(axis=0)
    return _effect(np.where(used, slope + (products - slope * squares) / squares[used].mean(), np.nan), sources)


def own_family_effect(
    by_judge: Floats,
    judge: int,
    judge_families: Sequence[str],
    model_families: Sequence[str],
    sources: ArrayLike | None = None,
) -> Effect | None:
    """How much more than other families' judges one judge gives its own family, beyond its general leniency."""
    families = np.array(model_families)
    own = families == judge_families[judge]
    contrasts = []
    for other, family in enumerate(judge_families):
        if family != judge_families[judge]:
            # The other judge may favour its own family too, so models that belong to neither are the yardstick.
            neutral = ~own & (families != family)
            gaps = by_judge[judge] - by_judge[other]
            yardstick = gaps[neutral if neutral.any() else ~own]
            contrasts.append(mean_present(gaps[own], axis=0) - mean_present(yardstick, axis=0))
    return _effect(mean_present(np.array(contrasts), axis=0), sources) if contrasts else None


def _residuals(values: Floats) -> Floats:
    abilities = model_abilities(values)
    residuals: Floats = values - (abilities - mean_present(abilities))[:, None] - item_means(values, abilities)
    return residuals


def _effect(by_item: Floats, sources: ArrayLike | None) -> Effect | None:
    if (n := int(np.sum(~np.isnan(by_item)))) < 3:
        return None
    (points,), (p,) = paired_test(by_item[None], sources=sources)
    return Effect(points=points, p=p, n=n)
