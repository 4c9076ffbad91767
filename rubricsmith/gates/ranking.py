"""Compares candidates, and models, by the panel's scores."""

import math
from collections.abc import Mapping, Sequence
from statistics import median

import numpy as np
from numpy.typing import NDArray

from rubricsmith.domain.candidates import Assessment
from rubricsmith.domain.findings import LACK_OF_EVIDENCE
from rubricsmith.stats import item_discrimination, krippendorff_alpha, model_abilities, select_items

ENOUGH_SCORES = 30
_READY_FIRST = 1000.0


def priorities(batch: Sequence[Assessment], abilities: Mapping[str, float]) -> list[float]:
    """Errors come first, then sound candidates, then flagged ones. Faults go by rank, and then by discrimination."""
    scores, known = _matrix(batch, abilities)
    discrimination = item_discrimination(scores, known) if scores.size else np.zeros(len(batch))
    return [_priority(assessment, float(d)) for assessment, d in zip(batch, discrimination, strict=True)]


def _priority(assessment: Assessment, discrimination: float) -> float:
    fault = next(iter(assessment.faults), None)
    if fault is None or fault.check in LACK_OF_EVIDENCE:
        return _READY_FIRST * (assessment.status == "ready") + discrimination
    *_, certainty, harm = fault.rank
    return 2 * _READY_FIRST * (fault.severity == "error") + 900 - 200 * certainty - 3 * harm + math.tanh(discrimination)


def most_discriminating(batch: Sequence[Assessment], keep: int, abilities: Mapping[str, float]) -> set[int]:
    """The positions of the `keep` candidates to hold on to."""
    scores, known = _matrix(batch, abilities)
    return set(map(int, select_items(scores, keep, known))) if scores.size else set(range(keep))


def abilities_from(batch: Sequence[Assessment]) -> dict[str, float]:
    """By model identity, for the models that have enough scores."""
    scores, _ = _matrix(batch, {})
    if not scores.size:
        return {}
    rows = zip(_models(batch), model_abilities(scores), np.isfinite(scores).sum(axis=1), strict=True)
    return {model: float(ability) for model, ability, count in rows if count >= ENOUGH_SCORES}


def jury_agreement(batch: Sequence[Assessment]) -> float | None:
    """Krippendorff's alpha over the answers that several jurors scored."""
    units = [scores for assessment in batch for scores in assessment.panel_scores.values() if len(scores) > 1]
    if not units:
        return None
    jurors = max(map(len, units))
    return krippendorff_alpha(np.array([[*scores, *[np.nan] * (jurors - len(scores))] for scores in units]).T)


def _models(batch: Sequence[Assessment]) -> list[str]:
    return list(dict.fromkeys(model for assessment in batch for model in assessment.panel_scores))


def _matrix(
    batch: Sequence[Assessment], abilities: Mapping[str, float]
) -> tuple[NDArray[np.float64], list[float] | None]:
    models = _models(batch)
    rows = [[median(a.panel_scores.get(model, (np.nan,))) for a in batch] for model in models]
    if all(model in abilities for model in models):
        return np.array(rows), [abilities[model] for model in models]
    # A few candidates say less about the models than the order in which the panel is listed.
    return np.array(rows), None if len(batch) >= ENOUGH_SCORES else [float(rank) for rank in range(len(models))]
