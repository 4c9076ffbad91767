"""A judge's mean, corrected by the few answers that people have scored (prediction-powered inference)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from rubricsmith.stats.matrices import Floats, divide
from rubricsmith.stats.means import CONFIDENCE

# With fewer human scores, a fitted slope adds more noise than it removes.
_FEWEST_FOR_SLOPE = 10
# A small sample may have met none of the judge's rare, large misses. This much of one stands in for them.
_UNSEEN_MISS = 0.2
# People who gave one score to all n answers may still differ on 3 in n others (the rule of three).
_UNSEEN_SCORES = 3


def corrected_mean(
    judge: ArrayLike, human: ArrayLike, scale: tuple[float, float] | None = None
) -> tuple[float, float, float]:
    """The mean that people would give, and the ends of its 95% interval.

    `judge` and `human` have one entry for each answer, and `human` is NaN where nobody scored. The answers that people
    scored must be a random sample. A judge's NaN is an abstention. With a single human score, the ends are NaN.
    All three stay within `scale`, if it is given.
    """
    judged, given = np.asarray(judge, dtype=np.float64), np.asarray(human, dtype=np.float64)
    if judged.ndim != 1 or judged.shape != given.shape:
        raise ValueError(f"judge and human must be equally long lists, not of shapes {judged.shape} and {given.shape}.")
    scored, verdicts = np.isfinite(given), np.isfinite(judged)
    scores, n = given[scored], int(scored.sum())
    if not n:
        raise ValueError("No answer has a human score.")
    if n == 1:
        return float(scores[0]), np.nan, np.nan
    # An abstention says nothing either way, so it stands at the judge's mean.
    lean = np.where(verdicts, judged - judged[verdicts].mean(), 0) if verdicts.any() else np.zeros(len(judged))
    estimate, slope, left_out = _fit(lean[scored], scores)

    # The jackknife counts the noise in the slope, which the usual formula leaves out.
    influence = left_out.mean() - left_out
    variance = (n - 1) * influence.var() + slope**2 * lean.var() / len(lean)
    width = float(scale[1] - scale[0] if scale else np.ptp(scores) or np.ptp(lean))
    error = np.sqrt(variance + _UNSEEN_MISS * (width / n) ** 2)
    t = float(stdtrit(n - 1, (1 + CONFIDENCE) / 2))
    margin = t * error if np.ptp(scores) else max(t * error, _UNSEEN_SCORES * width / n)
    # Where the misses have a long tail on one side, the Edgeworth expansion of t both widens and shifts the interval.
    skew = float(divide(np.mean(influence**3), influence.var().round(18) ** 1.5, 0))
    margin *= min(1 + skew**2 / n, 1.2)
    shift = np.clip(skew * (2 * t**2 + 1) / (6 * np.sqrt(n)) * error, -margin / 8, margin / 8)
    ends = np.array([estimate, estimate + shift - margin, estimate + shift + margin])
    estimate, low, high = (ends.clip(*scale) if scale else ends).tolist()
    return estimate, low, high


def _fit(lean: Floats, scores: Floats) -> tuple[float, float, Floats]:
    """The line through the human scores: its height at the judge's mean, its slope, and the height without each."""
    n = len(scores)
    x, y = lean - lean.mean(), scores - scores.mean()
    slope, slopes = 0.0, np.zeros(n)
    if n >= _FEWEST_FOR_SLOPE:
        slope = max(float(divide(x @ y, (x @ x).round(12), 0)), 0)
        share = n / (n - 1)
        slopes = np.maximum(divide(x @ y - share * x * y, (x @ x - share * x * x).round(12), 0), 0)
    heights = scores.mean() - y / (n - 1) - slopes * (lean.mean() - x / (n - 1))
    return float(scores.mean() - slope * lean.mean()), slope, heights
