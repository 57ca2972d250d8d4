"""The confidence boundaries and lapse rate that best explain people's reports, given a table of responses."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from cogzoo.compiled import Array, jit
from cogzoo.models.observer import LEVELS, Observer

_MOVES = np.array([0, *np.outer([1, 2, 3, 5, 8, 13, 21], [-1, 1]).ravel()])
_LAPSES = Observer.bounds()["lapse"].search or (0, 1)
_FACTORS_PER_LOG = 32  # a product of so many probabilities cannot underflow, given the lowest lapse rate


class Report(NamedTuple):
    cost: float  # the negative log-likelihood
    cuts: Array  # columns of the table: the first, the three boundaries, and the last
    lapse: float


def best_report(cdf: Array, levels: Array, chance: float) -> Report:
    """By coordinate descent. `cdf` is as `ResponseTables.cdf` gives it, and `levels` count from 0."""
    trials, last = np.arange(len(levels)), cdf.shape[1] - 1
    shares, overall = np.bincount(levels, minlength=LEVELS).cumsum()[:-1] / len(levels), cdf.sum(0)
    cuts, lapse = np.r_[0, np.searchsorted(overall, shares * overall[-1]), last].clip(0, last), 0.05
    for _ in range(30):
        before, previous = cuts.copy(), lapse
        for level in range(1, LEVELS):
            tries = np.clip(cuts[level] + _MOVES, cuts[level - 1], cuts[level + 1])
            cuts[level] = tries[_try_boundary(cdf, levels, cuts, level, tries, lapse / (1 - lapse) * chance).argmax()]
        p = np.maximum(cdf[trials, cuts[levels + 1]] - cdf[trials, cuts[levels]], 0).astype(float)
        lapse = best_lapse(p, chance)
        if (cuts == before).all() and abs(lapse - previous) < 0.01:
            break
    return Report(-float(np.log((1 - lapse) * p + lapse * chance).sum()), cuts, lapse)


@jit
def _try_boundary(cdf: Array, levels: Array, cuts: Array, level: int, tries: Array, floor: float) -> Array:
    """For each try, the log-likelihood of the trials on either side of this boundary, up to a constant."""
    totals, products, factors = np.zeros(len(tries)), np.ones(len(tries)), 0
    for trial in range(len(levels)):
        if levels[trial] == level - 1 or levels[trial] == level:
            far_end = cdf[trial, cuts[level - 1] if levels[trial] < level else cuts[level + 1]]
            for index in range(len(tries)):
                products[index] *= abs(cdf[trial, tries[index]] - far_end) + floor
            factors += 1
        if factors == _FACTORS_PER_LOG or trial == len(levels) - 1:
            for index in range(len(tries)):
                totals[index] += np.log(products[index])
                products[index] = 1.0
            factors = 0
    return totals


def best_lapse(p: Array, chance: float, limits: tuple[float, float] = _LAPSES) -> float:
    """The lapse rate that best explains responses of probability `p`. The log-likelihood is concave in it."""

    def slope(lapse: float) -> float:
        return ((chance - p) / (p + lapse * (chance - p))).sum()

    low, high = limits
    if slope(low) <= 0:
        return low
    return high if slope(high) >= 0 else brentq(slope, low, high, xtol=1e-6)
