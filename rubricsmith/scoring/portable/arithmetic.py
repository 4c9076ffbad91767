"""From yes and no, and from the scores of turns, to one score from 1 to 5."""

from __future__ import annotations

import math
from collections.abc import Sequence

CAP = 2.0
"""The best score that a rubric or a checklist can give an answer that fails a verifier."""


def checklist_fraction(weights: Sequence[float], met: Sequence[bool]) -> float:
    """The points earned over the sum of the positive weights. Faults can take it below 0."""
    earned = math.fsum(weight for weight, is_met in zip(weights, met, strict=True) if is_met)
    return earned / math.fsum(weight for weight in weights if weight > 0)


def verifier_fraction(passed: Sequence[bool]) -> float:
    return sum(passed) / len(passed)


def score_of(fraction: float) -> float:
    return round(1 + 4 * min(max(fraction, 0.0), 1.0), 6)


def score_of_turns(scores: Sequence[float]) -> float:
    return round(math.fsum(scores) / len(scores), 6)


def capped(score: float, passed: Sequence[bool]) -> float:
    """A judge's score, given what the verifiers found."""
    return score if all(passed) else min(score, CAP)
