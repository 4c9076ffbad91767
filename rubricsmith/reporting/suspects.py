"""Instances that tell no models apart, or that put them in the wrong order."""

from collections.abc import Sequence

import numpy as np

from rubricsmith.records import Record
from rubricsmith.reporting.grid import SCALE, Grid
from rubricsmith.stats import model_abilities
from rubricsmith.stats.matrices import mean_present


class Suspect(Record):
    id: str
    capability: str
    task: str
    weakest: float
    """The mean score of the weakest third of the models."""
    strongest: float


def find_saturated(grid: Grid) -> list[Suspect]:
    """Those on which every model has the top score. One model is not enough to tell."""
    scores = grid.scores[~np.isnan(grid.scores).all(axis=1)]
    if len(scores) < 2:
        return []
    return [_suspect(grid, column, SCALE[1], SCALE[1]) for column in np.flatnonzero((scores == SCALE[1]).all(axis=0))]


def find_inverted(grid: Grid, margin: float) -> list[Suspect]:
    """Those on which the weakest third of the models leads the strongest by `margin`, worst first."""
    abilities = model_abilities(grid.scores)
    order = [model for model in np.argsort(abilities, kind="stable") if not np.isnan(abilities[model])]
    third = max(len(order) // 3, 1)
    if len(order) < 2 or np.isclose(abilities[order[0]], abilities[order[-1]]):
        return []
    weakest, strongest = (mean_present(grid.scores[models], axis=0) for models in (order[:third], order[-third:]))
    lead = (weakest - strongest).round(9)
    columns: Sequence[np.intp] = sorted(np.flatnonzero(lead >= margin), key=lambda column: -lead[column])
    return [_suspect(grid, column, weakest[column], strongest[column]) for column in columns]


def _suspect(grid: Grid, column: np.intp, weakest: float, strongest: float) -> Suspect:
    instance = grid.instances[column]
    place = {"id": instance.instance_id, "capability": instance.capability, "task": instance.task}
    return Suspect(**place, weakest=weakest, strongest=strongest)
