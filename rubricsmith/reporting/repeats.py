"""What asking a model more than once shows: how its samples vary, and what later tries gain."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rubricsmith.domain.records import Record
from rubricsmith.reporting.grid import SCALE, Grid
from rubricsmith.stats.comparisons import paired_test
from rubricsmith.stats.matrices import mean_present
from rubricsmith.stats.means import Estimate, estimate_with_intervals
from rubricsmith.store.evaluated import Feedback, Refinement


class Variation(Record):
    """One model, on the instances where it has several scored answers."""

    model: str
    instances: int
    samples: float
    """The mean number of answers to an instance."""
    deviation: float
    """The standard deviation of the scores of answers to one instance, pooled over the instances."""
    unstable_share: float
    """The share of instances whose answers differ by a point or more."""
    worst: float
    best: float
    """The mean of each instance's worst answer, and of its best."""


class Turns(Record):
    model: str
    feedback: Feedback
    scores: list[Estimate]
    """Of the first answer and then of each later try, on the instances with a score in every turn."""
    p: float | None
    """Of the paired test between the first turn and the last."""


def measure_variation(grid: Grid) -> list[Variation]:
    found = []
    for model, answers in zip(grid.models, grid.by_answer, strict=True):
        counts = np.sum(~np.isnan(answers), axis=1)
        answers, counts = answers[counts > 1], counts[counts > 1]
        if len(answers):
            squares = np.nansum((answers - mean_present(answers, axis=1)[:, None]) ** 2)
            worst, best = np.nanmin(answers, axis=1), np.nanmax(answers, axis=1)
            found.append(
                Variation(
                    model=model,
                    instances=len(answers),
                    samples=counts.mean(),
                    deviation=np.sqrt(squares / np.sum(counts - 1)),
                    unstable_share=np.mean(best - worst >= 1),
                    worst=worst.mean(),
                    best=best.mean(),
                )
            )
    return found


def current_tries(grid: Grid, tries: Sequence[Refinement]) -> list[tuple[int, int, Refinement]]:
    """Those that start from an answer in the report, each with its model's row and its instance's column."""
    places = {
        (score.name, score.model_setup, score.instance_id, score.answer_hash): grid.place_of(score)[:2]
        for score in (grid.stored if tries else ())
        if not score.attempt
    }
    keys = ((one.model, one.model_setup, one.instance_id, one.first_answer_hash) for one in tries)
    return [(*places[key], one) for key, one in zip(keys, tries, strict=True) if key in places]


def score_turns(grid: Grid, tries: Sequence[Refinement]) -> list[Turns]:
    by_model = defaultdict(list)
    for row, column, one in current_tries(grid, tries):
        by_model[row, one.feedback].append((column, one))
    found = []
    for (row, feedback), own in sorted(by_model.items()):
        scores = np.full((max(one.turn for _, one in own) + 1, len(grid.instances)), np.nan)
        for column, one in own:
            scores[one.turn, column] = np.nan if one.score is None else one.score
        whole = ~np.isnan(scores).any(axis=0)
        if whole.any():
            scores, groups, sources = scores[:, whole], grid.groups[whole], grid.sources[whole]
            p = paired_test(scores[-1:] - scores[:1], groups, sources)[1][0] if whole.sum() > 1 else None
            by_turn = estimate_with_intervals(scores, SCALE, groups, sources)
            found.append(Turns(model=grid.models[row], feedback=feedback, scores=by_turn, p=p))
    return found
