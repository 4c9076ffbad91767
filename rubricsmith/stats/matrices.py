"""Arithmetic on arrays in which NaN marks a missing score."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def as_matrix(scores: ArrayLike) -> Floats:
    """A two-dimensional copy, in which None and infinities are missing too."""
    matrix = np.array(scores, dtype=np.float64)
    if matrix.shape == (0,):
        return matrix.reshape(0, 0)
    if matrix.ndim != 2:
        raise ValueError(f"Scores must have two dimensions, not {matrix.ndim}.")
    matrix[np.isinf(matrix)] = np.nan
    return matrix


def divide(numerator: ArrayLike, denominator: ArrayLike, otherwise: float = np.nan) -> Floats:
    """The quotient where the denominator is positive."""
    top, bottom = np.broadcast_arrays(numerator, denominator)
    quotient: Floats = np.divide(top, bottom, out=np.full(top.shape, otherwise, np.float64), where=bottom > 0)
    return quotient


def mean_present(values: Floats, axis: int | None = None) -> Floats:
    """`np.nanmean` without its warning for a slice that is all missing."""
    return divide(np.nansum(values, axis), np.sum(~np.isnan(values), axis))


def to_unit_range(values: Floats) -> Floats:
    """The values moved and stretched to run from 0 to 1, or all 0 if they are equal."""
    if np.isnan(values).all():
        return values
    shifted: Floats = values - np.nanmin(values)
    return shifted / (float(np.nanmax(shifted)) or 1)


def number_or_none(value: float | Floats) -> float | None:
    """The value as JSON can hold it."""
    return float(value) if math.isfinite(value) else None
