"""The standard normal distribution, for inner loops. Absolute errors are below 2e-6."""

import math

import numpy as np
from numpy.polynomial.legendre import leggauss

from cogzoo.compiled import Array, inline

_REACH, _PER_UNIT = 8.5, 256
_POINTS = np.arange(-_REACH * _PER_UNIT, _REACH * _PER_UNIT + 2) / _PER_UNIT
_CDF = np.array([0.5 * math.erfc(-z / math.sqrt(2)) for z in _POINTS])
_PDF = np.exp(-0.5 * _POINTS**2) / math.sqrt(2 * math.pi)
_COEFFICIENTS = (0.0000053830, 0.0000488906, 0.0000380036, 0.0032776263, 0.0211410061, 0.0498673470, 1.0)


def gauss_legendre(count: int) -> Array:
    """(node, weight) rows of a rule on (0, 1)."""
    nodes, weights = leggauss(count)
    return np.column_stack([(nodes + 1) / 2, weights / 2])


@inline
def _locate(z: float) -> tuple[np.uint64, np.uint64, float]:
    position = (min(z, _REACH) + _REACH) * _PER_UNIT if z > -_REACH else 0.0  # NaN too stays inside the table
    cell = np.int64(position)
    return np.uint64(cell), np.uint64(cell + 1), position - cell


@inline
def cdf(z: float) -> float:
    below, above, part = _locate(z)
    return _CDF[below] + part * (_CDF[above] - _CDF[below])


@inline
def pdf(z: float) -> float:
    below, above, part = _locate(z)
    return _PDF[below] + part * (_PDF[above] - _PDF[below])


@inline
def cdf_and_pdf(z: float) -> tuple[float, float]:
    """By arithmetic alone, which a loop can do for several values at once (Abramowitz & Stegun, 26.2.19)."""
    size = min(abs(z), _REACH)
    value = slope = 0.0
    for coefficient in _COEFFICIENTS:
        value, slope = value * size + coefficient, slope * size + value
    inverse = 1 / value
    tail = 0.5 * inverse**16
    return 1 - tail if z > 0 else tail, 16 * tail * slope * inverse if size < _REACH else 0.0
