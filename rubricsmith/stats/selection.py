"""Which items tell models apart."""

import numpy as np
from numpy.typing import ArrayLike

from rubricsmith.stats.abilities import item_means, model_abilities
from rubricsmith.stats.matrices import Floats, Indices, as_matrix, divide, mean_present


def item_discrimination(scores: ArrayLike, abilities: ArrayLike | None = None) -> Floats:
    """Each item's slope on ability, divided by its shrunken standard error. Higher is better; 0 is no evidence."""
    matrix = as_matrix(scores)
    ability = model_abilities(matrix) if abilities is None else np.asarray(abilities, dtype=np.float64)
    x = np.where(np.isnan(matrix), np.nan, ability[:, None])
    y = np.where(np.isnan(x), np.nan, matrix)
    x, y = x - mean_present(x, axis=0), y - mean_present(y, axis=0)
    spread = np.nansum(x * x, axis=0)
    slope = divide(np.nansum(x * y, axis=0), spread, 0)
    residual = np.nansum((y - slope * x) ** 2, axis=0)
    freedom = np.maximum(np.sum(~np.isnan(x), axis=0) - 2, 0)
    prior = float(divide(residual.sum(), freedom.sum(), 0)) or float(mean_present(y * y))
    return divide(slope * np.sqrt(spread), np.sqrt((residual + prior) / (freedom + 1)), 0)


def select_items(scores: ArrayLike, keep: int, abilities: ArrayLike | None = None) -> Indices:
    """The indices, in rising order, of the `keep` items to hold on to."""
    matrix = as_matrix(scores)
    ability = model_abilities(matrix) if abilities is None else np.asarray(abilities, dtype=np.float64)
    merit = item_discrimination(matrix, ability)
    place = np.zeros(len(merit))
    for band in np.array_split(np.argsort(item_means(matrix, ability), kind="stable"), 3):
        place[band[np.argsort(-merit[band], kind="stable")]] = np.arange(len(band))
    return np.sort(np.lexsort((-merit, place))[:keep])
