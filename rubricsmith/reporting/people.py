"""What people's scores add to a report: each model's corrected score, and each judge's agreement with them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from rubricsmith.domain.records import Record
from rubricsmith.evaluation.people import Rated, as_ratings
from rubricsmith.evaluation.stored import answer_key
from rubricsmith.reporting.grid import SCALE, Grid
from rubricsmith.stats.agreement import Agreement, measure_agreement
from rubricsmith.stats.matrices import divide, mean_present

FEWEST_TO_CORRECT = 10


class Corrected(Record):
    """The score that people would give a model, on the instances behind its place on the leaderboard."""

    model: str
    mean: float | None
    low: float | None
    high: float | None
    """All three are None with too few human scores."""
    human_scores: int


class ReviewerAgreement(Agreement):
    """The judge is the first rater, and the mean of people's scores the second."""

    judge: str


def compare_with_people(rated: Sequence[Rated]) -> list[ReviewerAgreement]:
    if not rated:
        return []
    ratings = as_ratings(rated)
    human = mean_present(np.array(list(ratings.people.values())), axis=0)
    return [
        ReviewerAgreement(judge=name, **dict(measure_agreement(own, human))) for name, own in ratings.judges.items()
    ]


def correct_scores(grid: Grid, people: Mapping[tuple[str, str, str], Mapping[str, float]]) -> list[Corrected]:
    """For each model that has a human score."""
    human = np.full(grid.by_answer.shape, np.nan)
    met: dict[str, set[tuple[str, str, str]]] = defaultdict(set)
    for score in grid.stored if people else ():
        # One score of an answer that the model gave twice is still one score.
        if (key := answer_key(score)) in people and key not in met[score.model]:
            met[score.model].add(key)
            human[grid.place_of(score)] = fmean(people[key].values())
    counted = ~np.isnan(grid.on_shared()[0])
    return [_correct(grid, row, counted[row], human[row]) for row, model in enumerate(grid.models) if met[model]]


def _correct(grid: Grid, row: int, instances: np.ndarray, human: np.ndarray) -> Corrected:
    from rubricsmith.stats.correction import corrected_mean  # It brings SciPy.

    answers = grid.answered[row] & instances[:, None]
    judged, human = grid.by_answer[row][answers], human[answers]
    n = int(np.sum(~np.isnan(human)))
    if n < FEWEST_TO_CORRECT:
        return Corrected(model=grid.models[row], mean=None, low=None, high=None, human_scores=n)
    # The leaderboard weighs instances alike, or capabilities alike, however many answers each has.
    groups = np.unique(grid.groups, return_inverse=True)[1]
    shares = divide(1, answers.sum(axis=1) * np.bincount(groups, instances)[groups], 0)
    weights = np.broadcast_to(shares[:, None], answers.shape)[answers]
    weights, centre = weights / weights.mean(), np.nanmean(judged)
    judged, human = (centre + weights * (given - centre) for given in (judged, human))
    mean, low, high = corrected_mean(judged, human, SCALE)
    return Corrected(model=grid.models[row], mean=mean, low=low, high=high, human_scores=n)
