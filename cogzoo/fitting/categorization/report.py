"""The confidence boundaries and lapse rate that best explain people's reports, given a table of responses."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from cogzoo.compiled import Array, jit
from cogzoo.fitting.likelihood import Score
from cogzoo.models.observer import LEVELS, Observer, boundary_names
from cogzoo.models.parameters import Parameters, Span

_MOVES = np.array([0, *np.outer([1, 2, 3, 5, 8, 13, 21], [-1, 1]).ravel()])
_LAPSES = Observer.bounds()["lapse"].search or (0, 1)
_FACTORS_PER_LOG = 32  # a product of so many probabilities cannot underflow, if none is below _LEAST
_LEAST = 1e-9
A_TIE = 4 / 63  # a share of the runs between two neighbouring edges, where edges are at least 63 quantiles
NO_LIMIT = Observer.bounds()["b3"].valid[1]


class Report(NamedTuple):
    cost: float  # the negative log-likelihood
    cuts: Array  # columns of the table: the first, the boundaries, and the last
    lapse: float

    def parameters(self, edges: Array) -> Parameters:
        boundaries = np.minimum(np.r_[0, edges, NO_LIMIT][self.cuts[1:-1]], NO_LIMIT).tolist()
        return dict(zip(boundary_names(len(boundaries) + 1), boundaries, strict=True)) | {"lapse": self.lapse}


def best_report(cdf: Array, levels: Array, chance: float, count: int = LEVELS, lapses: Span = _LAPSES) -> Report:
    """By coordinate descent. `cdf` is as `ResponseTables.cdf` gives it, and `levels` run from 0 to below `count`."""
    shares, overall = np.bincount(levels, minlength=count).cumsum()[:-1] / len(levels), cdf.sum(0)
    quantiles = np.searchsorted(overall, shares * overall[-1]).clip(0, len(overall) - 1)
    # Boundaries that start together on the wrong side of many equal confidences cannot cross them one at a time.
    in_a_tie = np.diff(overall, prepend=0)[quantiles] > A_TIE * overall[-1]
    starts = [quantiles, quantiles - in_a_tie] if in_a_tie.any() else [quantiles]
    return min((_descend(cdf, levels, each, chance, lapses) for each in starts), key=lambda report: report.cost)


def _descend(cdf: Array, levels: Array, boundaries: Array, chance: float, lapses: Span) -> Report:
    trials, cuts, lapse = np.arange(len(levels)), np.r_[0, boundaries, cdf.shape[1] - 1], 0.05
    for _ in range(30):
        before, previous = cuts.copy(), lapse
        for level in range(1, len(cuts) - 1):
            tries = np.clip(cuts[level] + _MOVES, cuts[level - 1], cuts[level + 1])
            cuts[level] = tries[
                _try_boundary(
                    cdf, levels, cuts, level, tries, np.clip(lapse / max(1 - lapse, _LEAST) * chance, _LEAST, 1e6)
                ).argmax()
            ]
        p = np.maximum(cdf[trials, cuts[levels + 1]] - cdf[trials, cuts[levels]], 0).astype(float)
        lapse = best_lapse(p, chance, lapses)
        if (cuts == before).all() and abs(lapse - previous) < 0.01:
            break
    return Report(-float(_log_likelihood(p, lapse, chance)), cuts, lapse)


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
    if low == high or slope(max(low, _LEAST)) <= 0:
        return low
    return high if slope(high) >= 0 else brentq(slope, max(low, _LEAST), high, xtol=1e-6)


def _log_likelihood(p: Array, lapse: float, chance: float) -> Array:
    return np.log(np.maximum((1 - lapse) * p + lapse * chance, _LEAST)).sum(-1)


def score_of(replicates: Array, lapse: float, chance: float) -> Score:
    """From (simulations, trials), by the jackknife, which corrects the bias of a logarithm. A single row is exact."""
    count, whole = len(replicates), _log_likelihood(replicates.mean(0), lapse, chance)
    if count == 1:
        return Score(float(whole), 0.0)
    without_one = _log_likelihood(np.maximum(replicates.sum(0) - replicates, 0) / (count - 1), lapse, chance)
    return Score(float(count * whole - (count - 1) * without_one.mean()), float(without_one.std() * (count - 1) ** 0.5))
