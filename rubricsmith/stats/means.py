"""Means over items, with bootstrap intervals.

With `groups`, one label an item, a mean is the mean of group means. Items with one label in `sources`, such as the
translations of an instance, rise and fall together, so they count as one draw.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rubricsmith.domain.records import Record
from rubricsmith.stats.matrices import Floats, Indices, divide, mean_present, number_or_none

CONFIDENCE = 0.95
_RESAMPLES = 4000
_ITEMS_AT_ONCE = 500


class Estimate(Record):
    """A mean, with its 95% interval."""

    mean: float | None
    low: float | None
    high: float | None
    n: int


@dataclass(frozen=True)
class Means:
    """One mean for each row of a matrix, and what its uncertainty follows from."""

    value: Floats
    influence: Floats
    """Rows × sources. The squares of a row add up to the variance of its mean."""
    freedom: Floats
    """That variance's degrees of freedom, by Welch and Satterthwaite."""
    effective_size: Floats
    """How many items of equal weight would be worth as much; 0 for a row with no score."""
    totals: Floats
    """Rows × sources: the sum of each source's scores."""


def estimate_with_intervals(
    scores: Floats, scale: tuple[float, float], groups: ArrayLike | None = None, sources: ArrayLike | None = None
) -> list[Estimate]:
    means = estimate_means(scores, groups, sources)
    rows = zip(means.value, bootstrap_intervals(means, scale), np.sum(~np.isnan(scores), axis=1), strict=True)
    return [
        Estimate(mean=number_or_none(mean), low=number_or_none(low), high=number_or_none(high), n=int(n))
        for mean, (low, high), n in rows
    ]


def estimate_means(scores: Floats, groups: ArrayLike | None = None, sources: ArrayLike | None = None) -> Means:
    labels = np.zeros(scores.shape[1]) if groups is None else np.asarray(groups)
    names, group = np.unique(labels, return_inverse=True)
    present = ~np.isnan(scores)
    totals, counts = np.where(present, scores, 0), present.astype(np.float64)
    if sources is not None:
        source = np.unique(np.asarray(sources), return_inverse=True)[1]
        _, first, draw = np.unique(source * len(names) + group, return_index=True, return_inverse=True)
        if len(first) < len(group):
            totals, counts, group = _sum_by(totals, draw), _sum_by(counts, draw), group[first]
    membership = (group[:, None] == np.arange(len(names))).astype(np.float64)
    sizes, draws = counts @ membership, (counts > 0) @ membership
    group_count = np.count_nonzero(sizes, axis=1)[:, None]
    group_means = divide(totals @ membership, sizes)
    value = mean_present(group_means, axis=1)

    # A group of one shows no spread of its own. Its distance from the overall mean errs on the wide side.
    alone = draws == 1
    centres = np.where(alone, value[:, None], group_means)
    corrections = np.where(alone, divide(group_count, group_count - 1, 0), divide(draws, draws - 1, 0))
    weights = divide(np.sqrt(corrections), group_count * sizes, 0)
    influence = np.where(counts > 0, (totals - counts * centres[:, group]) * weights[:, group], 0)

    # Kish's effective size: sources of unequal size are worth fewer than their number.
    worth = divide(sizes**2, counts**2 @ membership, 0)
    variances = influence**2 @ membership
    freedom = divide(variances.sum(axis=1) ** 2, np.sum(variances**2 / np.maximum(worth - 1, 1), axis=1), 1)
    effective_size = divide(group_count[:, 0] ** 2, divide(1, worth, 0).sum(axis=1), 0)
    return Means(value, influence, np.minimum(freedom, np.maximum(draws.sum(axis=1) - 1, 1)), effective_size, totals)


def _sum_by(values: Floats, places: Indices) -> Floats:
    sums = np.zeros((len(values), places.max() + 1))
    np.add.at(sums.T, places, values.T)
    return sums


def bootstrap_intervals(means: Means, scale: tuple[float, float], seed: int = 0) -> Floats:
    """Rows × 2: each mean's 95% interval on a scale with these ends, or NaN where there are fewer than two sources."""
    random = np.random.default_rng(seed)
    # Each source is drawn a Poisson number of times, so that one product resamples every row, whatever it is missing.
    errors = np.zeros((len(means.value), _RESAMPLES))
    for start in range(0, means.influence.shape[1], _ITEMS_AT_ONCE):
        influence = means.influence[:, start : start + _ITEMS_AT_ONCE]
        errors += influence @ (random.poisson(size=(influence.shape[1], _RESAMPLES)) - 1.0)
    # Half a score at each end stands for what a small sample has not seen, or twenty 1s would prove a mean of 1.
    unseen = random.gamma(0.5, size=(2, _RESAMPLES))
    unseen_total, unseen_weight = np.array(scale) @ unseen, unseen.sum(axis=0)
    intervals = np.full((len(errors), 2), np.nan)
    for row in np.flatnonzero(means.effective_size > 1):
        # Every row gets the same draws, so that equal scores have equal intervals.
        draws = np.random.default_rng(seed + 1)
        value, freedom = means.value[row], means.freedom[row]
        # The spread is an estimate too, which widens the interval as Student's t does.
        resampled = value + errors[row] * np.sqrt(freedom / draws.chisquare(freedom, _RESAMPLES))
        seen = draws.gamma(means.effective_size[row], size=_RESAMPLES)
        mixed = (seen * resampled + unseen_total) / (seen + unseen_weight)
        low, high = np.quantile(mixed, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).clip(*scale)
        intervals[row] = min(low, value), max(high, value)
    return intervals
