"""Dynamic programming over beliefs. Only the gaps between the means and the numbers of samples matter."""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from cogzoo.compiled import Array, jit, record_type
from cogzoo.models.confidence import belief_fields, most_confident

_POINTS_FOR_TWO = 1500  # on each side of a gap of 0
_POINTS_FOR_THREE = 28
_DEPTH = 16  # samples of one category that the table for three looks ahead


class Problem(NamedTuple):
    sigma: float
    prior_sd: float
    cost: float
    max_samples: int

    def variance(self, samples: int) -> float:
        """Of a belief, after the opening sample and this many more."""
        return 1 / (self.prior_sd**-2 + (1 + samples) * self.sigma**-2)

    def shift(self, samples: int) -> float:
        """The SD by which one more sample moves that belief's mean."""
        return self.variance(samples) / math.sqrt(self.variance(samples) + self.sigma**2)


def _kernel(sd: float) -> Array:
    """A normal distribution on the whole numbers, with the right variance even when it is narrow."""
    if sd < 0.7:
        return np.array([sd**2 / 2, 1 - sd**2, sd**2 / 2])
    weights = np.exp(-0.5 * (np.arange(-math.ceil(4.5 * sd), math.ceil(4.5 * sd) + 1) / sd) ** 2)
    return weights / weights.sum()


class TwoCategories(NamedTuple):
    thresholds: Array  # by samples taken: sample again while the gap is below this
    value: float  # the expected return


@lru_cache(maxsize=16)
def solve_two(problem: Problem) -> TwoCategories:
    """Sampling the less certain category is always best here, since it tells more about the gap."""
    spacing = 8 * math.sqrt(2 * problem.variance(0)) / _POINTS_FOR_TWO
    gaps = np.arange(-_POINTS_FOR_TWO, _POINTS_FOR_TWO + 1) * spacing
    thresholds, value = np.zeros(problem.max_samples + 1), None
    for taken in range(problem.max_samples, -1, -1):
        stop = ndtr(np.abs(gaps) / math.sqrt(problem.variance(taken // 2) + problem.variance((taken + 1) // 2)))
        if value is None:
            value = stop
            continue
        kernel = _kernel(problem.shift(taken // 2) / spacing)
        sample = np.convolve(np.pad(value, len(kernel) // 2, "edge"), kernel, "valid") - problem.cost
        thresholds[taken] = np.count_nonzero(sample > stop + 1e-12) * spacing / 2
        value = np.maximum(sample, stop)
    opening_sd = math.sqrt(2 * problem.prior_sd**4 / (problem.prior_sd**2 + problem.sigma**2))
    weights = np.diff(ndtr(np.r_[-np.inf, gaps[1:] - spacing / 2, np.inf] / opening_sd))
    return TwoCategories(thresholds, float(weights @ value))


class ThreeCategories(NamedTuple):
    problem: Problem
    spacing: float
    actions: Array  # by the three numbers of samples and two gaps; 3 is stop

    def choose(self, means: Array, sds: Array) -> Array:
        """Rows of three beliefs, highest mean first."""
        samples = (sds**-2 - self.problem.prior_sd**-2) * self.problem.sigma**2 - 1
        # Past the table's depth the last entries that still sample stand in, if the budget allows more.
        depth = len(self.actions) - 1
        samples = np.clip(np.rint(samples), 0, depth - (depth < self.problem.max_samples)).astype(int)
        gaps = np.maximum(np.rint((means[:, 1:] - means[:, :1]) / self.spacing) + _POINTS_FOR_THREE, 0).astype(int)
        return self.actions[(*samples.T, *gaps.T)].astype(np.int64)


@lru_cache(maxsize=4)
def solve_three(problem: Problem) -> ThreeCategories:
    depth = min(_DEPTH, problem.max_samples)
    spacing = 3.2 * math.sqrt(problem.variance(0)) / _POINTS_FOR_THREE
    gaps = np.arange(-_POINTS_FOR_THREE, _POINTS_FOR_THREE + 1) * spacing
    kernels = [_kernel(problem.shift(samples) / spacing) for samples in range(depth)]
    values = np.zeros((*[depth + 1] * 3, len(gaps), len(gaps)), np.float32)
    actions = np.full(values.shape, 3, np.int8)
    belief = np.zeros(1, record_type(belief_fields(3)))
    for counts in product(range(depth, -1, -1), repeat=3):
        if sum(counts) > problem.max_samples:
            continue
        if counts[1] < counts[2]:  # the mirror image is done
            mirror = (counts[0], counts[2], counts[1])
            values[counts], actions[counts] = values[mirror].T, np.array([0, 2, 1, 3])[actions[mirror].T]
            continue
        belief["n"], belief["variance"] = 3, [problem.variance(count) for count in counts]
        _stop_values(belief, gaps, values[counts])
        for category, direction in enumerate([(1, 1), (1, 0), (0, 1)]):
            if counts[category] < depth and sum(counts) < problem.max_samples:
                after = values[tuple(count + (index == category) for index, count in enumerate(counts))]
                kernel = kernels[counts[category]]
                _try_sample(after, kernel, direction, problem.cost, category, values[counts], actions[counts])
    half = slice(_POINTS_FOR_THREE + 1)
    return ThreeCategories(problem, spacing, actions[..., half, half].copy())


@jit
def _stop_values(beliefs: Array, gaps: Array, out: Array) -> None:
    belief = beliefs[0]
    for i in range(len(gaps)):
        for j in range(len(gaps)):
            belief.mean[1], belief.mean[2] = gaps[i], gaps[j]
            out[i, j] = most_confident(belief)[1]


@jit
def _try_sample(
    after: Array, kernel: Array, direction: tuple[int, int], cost: float, action: int, values: Array, actions: Array
) -> None:
    last, middle = len(after) - 1, len(kernel) // 2
    for i in range(len(after)):
        for j in range(len(after)):
            expected = -cost
            for tap in range(len(kernel)):
                row, column = i + (tap - middle) * direction[0], j + (tap - middle) * direction[1]
                expected += kernel[tap] * after[min(max(row, 0), last), min(max(column, 0), last)]
            if expected > values[i, j] + 1e-6:
                values[i, j], actions[i, j] = expected, action
