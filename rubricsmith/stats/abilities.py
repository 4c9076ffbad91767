"""How able each model is and how easy each item, when not every model has answered every item."""

import numpy as np
from numpy.typing import ArrayLike

from rubricsmith.stats.matrices import Floats, as_matrix, mean_present

_MAX_ROUNDS = 500


def model_abilities(scores: ArrayLike) -> Floats:
    """The mean that each model would have over all items; NaN for a model with no score.

    This is the least-squares fit of score = ability + easiness, so a model gains nothing by missing the hard items.
    """
    matrix = as_matrix(scores)
    abilities = mean_present(matrix, axis=1)
    if np.isnan(abilities).all() or not np.isnan(matrix).any():
        return abilities
    tolerance = 1e-9 * (np.nanmax(matrix) - np.nanmin(matrix))
    for _ in range(_MAX_ROUNDS):
        easiness = mean_present(matrix - abilities[:, None], axis=0)
        previous, abilities = abilities, mean_present(matrix - (easiness - mean_present(easiness)), axis=1)
        if np.nanmax(np.abs(abilities - previous)) <= tolerance:
            break
    return abilities


def item_means(scores: Floats, abilities: Floats) -> Floats:
    """The mean that each item would have over all models; NaN for an item with no score."""
    return mean_present(scores - (abilities - mean_present(abilities))[:, None], axis=0)
