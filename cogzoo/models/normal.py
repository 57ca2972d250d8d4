"""The standard normal distribution from tables, for inner loops. Absolute errors are below 1e-6."""

import math

import numpy as np
from numpy.polynomial.legendre import leggauss

from cogzoo.compiled import Array, inline

_REACH, _PER_UNIT = 8.5, 256
_POINTS = np.arange(-_REACH * _PER_UNIT, _REACH * _PER_UNIT + 2) / _PER_UNIT
_CDF = np.array([0.5 * math.erfc(-z / math.sqrt(2)) for z in _POINTS])
_PDF_OVER_CDF = np.exp(-0.5 * _POINTS**2) / math.sqrt(2 * math.pi) / _CDF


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
def pdf_over_cdf(z: float) -> float:
    below, above, part = _locate(z)
    return _PDF_OVER_CDF[below] + part * (_PDF_OVER_CDF[above] - _PDF_OVER_CDF[below])
