"""Which items tell models apart. docs/statistics.md explains the rule and docs/benchmarks/selection.md measures it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rubricsmith.stats.abilities import item_means, model_abilities
from rubricsmith.stats.matrices import Floats, Indices, as_matrix, divide, mean_present, to_unit_range

# An item's noise is pooled with the batch's, which counts as this many degrees of freedom.
_PRIOR_FREEDOM = 3
# What the chosen set pays, in standard deviations of merit, for sharing a quirk and for drifting in difficulty.
_QUIRK_WEIGHT = 16
_DIFFICULTY_WEIGHT = 0.5
# A small set cannot cancel its quirks, and would give up its best items trying.
_SMALLEST_BALANCED_SET = 32
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class _Lines:
    """Each item's scores regressed on ability."""

    slope: Floats
    noise: Floats
    """The shrunken variance around the line."""
    residuals: Floats
    """Models × items, and 0 where a score is missing."""
    leverage: Floats
    """The sum of squared ability, about its mean, of the models that have a score."""
    level: Floats
    """The item's mean score."""

    @property
    def discrimination(self) -> Floats:
        return divide(self.slope * np.sqrt(self.leverage), np.sqrt(self.noise))


def item_discrimination(scores: ArrayLike, abilities: ArrayLike | None = None) -> Floats:
    """Each item's slope on ability, divided by its shrunken standard error.

    Higher is better, 0 is no evidence, and a negative value means that weaker models score higher. `abilities` has
    one number a model, on any scale; left out, they are estimated from `scores`.
    """
    return _fit_lines(as_matrix(scores), abilities).discrimination


def select_items(scores: ArrayLike, keep: int, abilities: ArrayLike | None = None) -> Indices:
    """The indices, in rising order, of the `keep` items that together best tell models apart.

    `scores` is models × items, with NaN for missing, and `abilities` is as for `item_discrimination`. An item whose
    scores do not rise with ability is kept only when the others run out.
    """
    if keep < 0:
        raise ValueError(f"keep must not be negative, but is {keep}.")
    matrix = as_matrix(scores)
    if not 0 < keep < matrix.shape[1]:
        return np.arange(min(keep, matrix.shape[1]))
    lines = _fit_lines(matrix, abilities)
    traits = _traits(lines) / np.sqrt(max(keep, _SMALLEST_BALANCED_SET))
    gain = _merit(lines, keep) - np.sum(traits**2, axis=0) / 2
    chosen: list[int] = []
    scored = ~np.isnan(lines.level)
    for tier in (lines.slope > 0, scored & (lines.slope <= 0), ~scored):
        for _ in range(min(keep - len(chosen), int(tier.sum()))):
            # Rounding lets the first of equal items win, whatever the scale.
            best = int(np.where(tier, gain.round(9), -np.inf).argmax())
            chosen.append(best)
            tier[best] = False
            gain -= traits[:, best] @ traits
    return np.sort(chosen)


def _fit_lines(matrix: Floats, abilities: ArrayLike | None) -> _Lines:
    matrix = to_unit_range(matrix)
    if abilities is None:
        ability = model_abilities(matrix)
    elif np.shape(abilities) == matrix.shape[:1]:
        ability = to_unit_range(as_matrix(np.atleast_2d(abilities)))[0]
    else:
        raise ValueError(f"Abilities must have one value for each of the {len(matrix)} models.")
    x = np.where(np.isnan(matrix), np.nan, ability[:, None])
    y = np.where(np.isnan(x), np.nan, matrix)
    freedom = np.maximum(np.sum(~np.isnan(y), axis=0) - 2, 0)
    x, y = np.nan_to_num(x - mean_present(x, axis=0)), np.nan_to_num(y - mean_present(y, axis=0))
    leverage, covariation = np.sum(x * x, axis=0), np.sum(x * y, axis=0)
    slope = divide(np.where(np.abs(covariation) > _NEGLIGIBLE, covariation, 0), leverage, 0)
    residuals = (y - slope * x).round(12)
    squares = np.sum(residuals**2, axis=0)
    typical = float(divide(squares.sum(), freedom.sum(), 0))
    # A line through two models leaves no residual, so the scores' whole spread stands in for the noise.
    prior = typical if typical > _NEGLIGIBLE else float(divide(np.sum(y * y), np.count_nonzero(y), 0)) + _NEGLIGIBLE
    noise = (squares + _PRIOR_FREEDOM * prior) / (freedom + _PRIOR_FREEDOM)
    return _Lines(slope, noise, residuals, leverage, item_means(matrix, ability))


def _merit(lines: _Lines, keep: int) -> Floats:
    """What an item adds to the set's Σ slope / √(Σ noise), to which a paired test's z is proportional."""
    # A slope through a few models of like ability can be wild, so it counts by its share of the evidence.
    share = divide(lines.leverage, lines.leverage.max(), 0)
    slope = share * lines.slope + (1 - share) * np.median(lines.slope)
    likely = np.argsort(-lines.discrimination, kind="stable")[:keep]
    price_of_noise = max(slope[likely].sum(), 0) / lines.noise[likely].sum() / 2
    return _standardise(slope - price_of_noise * lines.noise)


def _traits(lines: _Lines) -> Floats:
    """What should add up to nothing over the chosen items: each model's residuals, and difficulty."""
    quirks = divide(lines.residuals, np.sqrt(np.sum(lines.residuals**2, axis=0).mean()), 0)
    return np.vstack([np.sqrt(_QUIRK_WEIGHT) * quirks, np.sqrt(_DIFFICULTY_WEIGHT) * _standardise(lines.level)])


def _standardise(values: Floats) -> Floats:
    centred = np.nan_to_num(values - mean_present(values)).round(12)
    return divide(centred, centred.std(), 0)
