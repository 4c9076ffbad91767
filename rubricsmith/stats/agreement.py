"""How well raters agree."""

import numpy as np
from numpy.typing import ArrayLike

from rubricsmith.stats.matrices import Floats, as_matrix, mean_present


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


def pearson(first: Floats, second: Floats) -> float | None:
    """The correlation over the places where both have a value; None if either is constant there."""
    both = ~np.isnan(first) & ~np.isnan(second)
    if not both.any() or not np.ptp(first[both]) or not np.ptp(second[both]):
        return None
    return float(np.corrcoef(first[both], second[both])[0, 1])
