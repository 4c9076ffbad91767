"""How well raters agree."""

import numpy as np
from numpy.typing import ArrayLike

from rubricsmith.domain.records import Record
from rubricsmith.stats.matrices import Floats, as_matrix, mean_present, number_or_none

FEWEST_ANSWERS = 30
"""With fewer, a correlation says next to nothing."""


class Agreement(Record):
    """Two raters, on the answers that both have scored."""

    pearson: float | None
    n: int
    mean_difference: float | None
    """Positive when the first is the more lenient."""
    mean_distance: float | None
    """The mean absolute difference."""


def krippendorff_alpha(ratings: ArrayLike) -> float | None:
    """Interval alpha of a raters × units matrix: 1 is full agreement and 0 is chance.

    None when no unit has two ratings, or when all ratings are the same.
    """
    matrix = as_matrix(ratings)
    counts = np.sum(~np.isnan(matrix), axis=0)
    matrix, counts = matrix[:, counts > 1], counts[counts > 1]
    values = matrix[~np.isnan(matrix)]
    if not values.size or not np.ptp(values):
        return None
    within = np.nansum((matrix - mean_present(matrix, axis=0)) ** 2, axis=0)
    observed = np.sum(within * counts / (counts - 1)) / values.size
    return float(1 - observed / values.var(ddof=1))


def measure_agreement(first: Floats, second: Floats) -> Agreement:
    both = ~np.isnan(first) & ~np.isnan(second)
    gaps = first[both] - second[both]
    return Agreement(
        pearson=pearson(first[both], second[both]),
        n=len(gaps),
        mean_difference=number_or_none(mean_present(gaps)),
        mean_distance=number_or_none(mean_present(np.abs(gaps))),
    )


def pearson(first: Floats, second: Floats) -> float | None:
    """The correlation, or None if either side is constant."""
    if not len(first) or not np.ptp(first.round(12)) or not np.ptp(second.round(12)):
        return None
    return float(np.corrcoef(first, second)[0, 1])
