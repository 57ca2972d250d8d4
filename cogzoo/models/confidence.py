"""Comparative confidence: the chance that a category's log-likelihood is the highest, under normal beliefs.

Kernels take a record with the fields of `belief_fields`.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from cogzoo.compiled import Array, Field, Record, inline, jit, kernel, record_type
from cogzoo.models.normal import cdf, gauss_legendre
from cogzoo.models.quadrature import REACH, integrate_all

MAX_CATEGORIES = 32
MAX_LOG_LIKELIHOOD = 1e6
_RULE_3, _RULE_8 = map(gauss_legendre, (3, 8))


def capacity(n_categories: int) -> int:
    """The length of a record's arrays. Two sizes keep small tasks compact, and compile only twice."""
    return 3 if n_categories <= 3 else MAX_CATEGORIES


def belief_fields(n_categories: int) -> list[Field]:
    return [("n", "i8"), *((name, "f8", capacity(n_categories)) for name in ("mean", "variance", "confidence"))]


def comparative_confidence(means: ArrayLike, sds: ArrayLike) -> Array:
    """Every category's confidence. The last axis of `means` and `sds` is the category."""
    means, sds = np.broadcast_arrays(np.asarray(means, float), np.asarray(sds, float))
    check_log_likelihoods(means.reshape(-1, *means.shape[-1:]), "means")
    if not ((sds >= 1e-100) & (sds <= 1e100)).all():
        raise ValueError("Every SD must be positive and finite.")
    count = means.shape[-1]
    belief = np.zeros(1, record_type(belief_fields(count)))
    return _confidences(belief, means.reshape(-1, count), sds.reshape(-1, count)).reshape(means.shape)


def check_log_likelihoods(values: ArrayLike, name: str = "log_likelihoods") -> Array:
    array = np.ascontiguousarray(values, float)
    if array.ndim != 2 or not 2 <= array.shape[1] <= MAX_CATEGORIES:
        raise ValueError(f"{name} must have shape (trials, 2 to {MAX_CATEGORIES} categories), not {array.shape}.")
    if array.size and not -MAX_LOG_LIKELIHOOD <= array.min() <= array.max() <= MAX_LOG_LIKELIHOOD:
        trial, category = np.argwhere(~(np.abs(array) <= MAX_LOG_LIKELIHOOD))[0]
        raise ValueError(
            f"{name}[{trial}, {category}] is {array[trial, category]}. Values cannot be NaN or infinite, "
            f"and must lie within {MAX_LOG_LIKELIHOOD:g} of 0."
        )
    return array


@jit
def _confidences(beliefs: Array, means: Array, sds: Array) -> Array:
    belief, out = beliefs[0], np.empty(means.shape)
    belief.n = means.shape[1]
    for row in range(len(means)):
        for i in range(belief.n):
            belief.mean[i], belief.variance[i] = means[row, i], sds[row, i] ** 2
        if belief.n > 3:
            integrate_all(belief)
        for i in range(belief.n):
            out[row, i] = belief.confidence[i] if belief.n > 3 else _closed_form(belief, i)
    return out


@inline
def most_confident(belief: Record) -> tuple[int, float]:
    """The category of highest confidence, and that confidence."""
    if belief.n > 2:
        return _most_confident_of_many(belief)
    lead = _lead(belief, 0, 1)
    return int(lead < 0), cdf(abs(lead))


@kernel
def _most_confident_of_many(belief: Record) -> tuple[int, float]:
    best = highest_of(belief.mean, belief.n)
    if belief.n > 3:
        integrate_all(belief)
        best = highest_of(belief.confidence, belief.n)
        return best, belief.confidence[best]
    leader, highest = best, _closed_form(belief, best)
    if highest < 0.5:
        for rival in range(belief.n):
            if _could_beat(belief, rival, leader, highest):
                confidence = _closed_form(belief, rival)
                if confidence > highest:
                    best, highest = rival, confidence
    return best, highest


@inline
def best_choice(belief: Record) -> int:
    """The category of highest confidence, without the integral where a bound settles it."""
    leader = highest_of(belief.mean, belief.n)
    at_least = 1.0
    for rival in range(belief.n):
        at_least -= cdf(_lead(belief, rival, leader)) * (rival != leader)
    for rival in range(belief.n):
        if _could_beat(belief, rival, leader, at_least):
            return most_confident(belief)[0]
    return leader


@inline
def highest_of(values: Array, count: int) -> int:
    best = 0
    for i in range(1, count):
        best = i if values[i] > values[best] else best
    return best


@inline
def _lead(belief: Record, i: int, j: int) -> float:
    return (belief.mean[i] - belief.mean[j]) / math.sqrt(belief.variance[i] + belief.variance[j])


@inline
def _could_beat(belief: Record, rival: int, leader: int, confidence: float) -> bool:
    """A rival with a lower mean needs the wider belief, and a good enough chance against the leader alone."""
    return belief.variance[rival] > belief.variance[leader] and cdf(_lead(belief, rival, leader)) > confidence


@inline
def _closed_form(belief: Record, i: int) -> float:
    if belief.n == 2:
        return cdf(_lead(belief, i, 1 - i))
    one = 1 if i == 0 else 0
    other = 1 if i == 2 else 2
    scale_one = 1 / math.sqrt(belief.variance[i] + belief.variance[one])
    scale_other = 1 / math.sqrt(belief.variance[i] + belief.variance[other])
    h = (belief.mean[i] - belief.mean[one]) * scale_one
    k = (belief.mean[i] - belief.mean[other]) * scale_other
    correlation = belief.variance[i] * scale_one * scale_other
    independent = cdf(h) * cdf(k)
    if max(abs(h), abs(k)) > REACH:
        return independent
    if correlation <= 0.6:
        return independent + _dependence(h, k, correlation, _RULE_3)
    if correlation <= 0.95:
        return independent + _dependence(h, k, correlation, _RULE_8)
    integrate_all(belief)
    return belief.confidence[i]


@inline
def _dependence(h: float, k: float, correlation: float, rule: Array) -> float:
    """What correlation adds to a bivariate normal CDF: Sheppard's integral, over the half-angle's tangent."""
    end, total = correlation / (1 + math.sqrt(1 - correlation**2)), 0.0
    for node in range(len(rule)):
        t = end * rule[node, 0]
        plus, minus = 1 + t * t, 1 - t * t
        total += rule[node, 1] / plus * math.exp(plus * (2 * h * k * t - (h * h + k * k) / 2 * plus) / minus**2)
    return total * end / math.pi
