"""Paired tests between models."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rubricsmith.domain.records import Record
from rubricsmith.stats.matrices import Floats, Indices, divide, mean_present
from rubricsmith.stats.means import estimate_means

SIGNIFICANCE = 0.05
# A model with less of the others' items is left unranked, or it would shrink the set that all are ranked on.
_LEAST_COVERAGE = 0.75


class Separability(Record):
    """How many pairs of models a paired test tells apart, each pair taken on its own."""

    pairs: int
    separated: int
    share: float | None


@dataclass(frozen=True)
class PairedTests:
    """One entry for each pair of models that shares at least two items."""

    first: Indices
    second: Indices
    difference: Floats
    """The first model's mean less the second's, on the items that both have."""
    p: Floats
    shared: Indices

    @property
    def separability(self) -> Separability:
        pairs, separated = len(self.p), int(np.sum(self.p < SIGNIFICANCE))
        return Separability(pairs=pairs, separated=separated, share=separated / pairs if pairs else None)


def shared_items(present: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """From which model has a score on which item: the models that can be ranked, and the items that they all have."""
    counts = present.sum(axis=1)
    ranked, shared = np.zeros(len(present), dtype=bool), np.zeros(present.shape[1], dtype=bool)
    for model in np.argsort(-counts, kind="stable"):
        both = shared & present[model] if ranked.any() else present[model]
        if counts[model] >= max(_LEAST_COVERAGE * counts.max(), 1) and both.sum() >= _LEAST_COVERAGE * shared.sum():
            ranked[model], shared = True, both
    return ranked, shared


def compare_models(scores: Floats, groups: ArrayLike | None = None, sources: ArrayLike | None = None) -> PairedTests:
    """`scores` is models × items, or judges × models × items to take each difference within a judge."""
    by_judge = scores if scores.ndim == 3 else scores[None]
    _, models, items = by_judge.shape
    labels = np.zeros(items) if groups is None else np.asarray(groups)
    first, second = np.triu_indices(models, 1)
    results = np.empty((3, len(first)))
    for model in range(models - 1):
        scored = ~np.isnan(by_judge[:, model]).all(axis=0)
        gaps = by_judge[:, model : model + 1, scored] - by_judge[:, model + 1 :, scored]
        differences = mean_present(gaps, axis=0) if len(gaps) > 1 else gaps[0]
        results[:2, first == model] = paired_test(
            differences, labels[scored], None if sources is None else np.asarray(sources)[scored]
        )
        results[2, first == model] = np.sum(~np.isnan(differences), axis=1)
    tested = results[2] > 1
    difference, p, shared = results[:, tested]
    return PairedTests(first[tested], second[tested], difference, p, shared.astype(np.intp))


def paired_test(
    differences: Floats, groups: ArrayLike | None = None, sources: ArrayLike | None = None
) -> tuple[Floats, Floats]:
    """Each row's mean, and the two-sided p of a t test that it is 0."""
    from scipy.special import stdtr  # It would slow the start of every command that ranks models.

    means = estimate_means(differences, groups, sources)
    error = np.linalg.norm(means.influence, axis=1)
    t = np.where(means.value == 0, 0, divide(np.abs(means.value), error, np.inf))
    # Three wins of one point each have no variance, but a coin gives such a run one time in four.
    sign_test_limit = 2.0 ** (1 - np.sum(np.abs(means.totals) > 1e-12, axis=1))
    return means.value, np.minimum(np.maximum(2 * stdtr(means.freedom, -t), sign_test_limit), 1)


def holm(p: Floats) -> Floats:
    """P-values adjusted so that the chance of any false finding among them is at most the level tested at."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
