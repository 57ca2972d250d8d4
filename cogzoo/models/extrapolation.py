"""BLE's triple integral, by deterministic quadrature.

Given the noise variance, intercept and slope are conjugate Gaussians. So the variance takes an even grid in its
logarithm, and at each point that matters a small Gauss-Legendre rule covers the line.
`prior` is the slope's mean and SD, the intercept's mean and SD, and the variance's shape and scale.
"""

import math

import numpy as np

from cogzoo.compiled import Array, inline, jit, template
from cogzoo.models.normal import cdf, gauss_legendre, pdf

_REACH = 3.9  # SDs
_FINE_RULE, _ROUGH_RULE = gauss_legendre(6), gauss_legendre(3)
type Numbers = tuple[float, ...]


@jit
def chance_of_a_win(prior: Numbers, attempts: int, sums: Numbers, trials_left: int) -> float:
    """`sums` are of the margins so far, of each times its index, and of their squares."""
    return _integrate(prior, attempts, sums, trials_left, _FINE_RULE, 1.0, 8.0)


@jit
def rough_chance_of_a_win(prior: Numbers, attempts: int, sums: Numbers, trials_left: int) -> float:
    """The same on coarser grids, for searching."""
    return _integrate(prior, attempts, sums, trials_left, _ROUGH_RULE, 2.0, 3.5)


@template
def _integrate(
    prior: Numbers, attempts: int, sums: Numbers, trials_left: int, rule: Array, stride: float, negligible: float
) -> float:
    """Variances that are `negligible` log units below the most probable one are left out."""
    if trials_left == 0:
        return 0.0
    data, shape, scale = _residual_sums(prior, attempts, sums), prior[4], prior[5]
    sharpness = shape + attempts / 2
    spacing = stride * min(0.8, 1.1 / math.sqrt(sharpness))
    lowest = math.log(scale / (sharpness + 5 * math.sqrt(sharpness) + 8))
    highest = math.log((scale + data[5] / 2) / shape) + 5 / math.sqrt(shape) + negligible / shape
    log_weights = np.empty(int((highest - lowest) / spacing) + 1)
    for node in range(len(log_weights)):
        log_variance = lowest + node * spacing
        variance = math.exp(log_variance)
        log_weights[node] = _condition(prior, data, variance)[0] - sharpness * log_variance - scale / variance
    best, mass, failing = log_weights.max(), 0.0, 0.0
    for node in range(len(log_weights)):
        # Fading out, not cutting off, keeps the result continuous in the parameters for an optimiser.
        weight = math.exp(log_weights[node] - best) * min(log_weights[node] - best + negligible, 1.0)
        if weight > 0:
            variance = math.exp(lowest + node * spacing)
            line = _condition(prior, data, variance)[1]
            failing += weight * _all_fail(line, math.sqrt(variance), attempts, trials_left, rule)
            mass += weight
    return min(max(1 - failing / mass, 0.0), 1.0)


@inline
def _residual_sums(prior: Numbers, attempts: int, sums: Numbers) -> Numbers:
    """The count, the sums of the indices and their squares, and `sums` for the residuals about the prior's line."""
    slope, intercept, n = prior[0], prior[2], float(attempts)
    sum_i, sum_ii = n * (n - 1) / 2, n * (n - 1) * (2 * n - 1) / 6
    total, moment = sums[0] - intercept * n - slope * sum_i, sums[1] - intercept * sum_i - slope * sum_ii
    squares = max(sums[2] - intercept * (sums[0] + total) - slope * (sums[1] + moment), 0.0)
    return n, sum_i, sum_ii, total, moment, squares


@inline
def _condition(prior: Numbers, data: Numbers, variance: float) -> tuple[float, Numbers]:
    """The log evidence (less its power of the variance), and the line's means and Cholesky factor."""
    slope, slope_sd, intercept, intercept_sd, _, _ = prior
    n, sum_i, sum_ii, total, moment, squares = data
    of_intercept, of_slope = intercept_sd**-2 + n / variance, slope_sd**-2 + sum_ii / variance
    joint = sum_i / variance
    determinant = of_intercept * of_slope - joint**2
    intercept_shift = (of_slope * total - joint * moment) / (variance * determinant)
    slope_shift = (of_intercept * moment - joint * total) / (variance * determinant)
    unexplained = squares - total * intercept_shift - moment * slope_shift
    slope_spread = math.sqrt(of_intercept / determinant)
    line = (intercept + intercept_shift, slope + slope_shift, of_intercept**-0.5, -joint / of_intercept, slope_spread)
    return -0.5 * (math.log(determinant) + unexplained / variance), line


@inline
def _all_fail(line: Numbers, noise: float, first: float, count: int, rule: Array) -> float:
    """The chance that `count` margins from attempt `first` on are all above 0.

    In units of the noise, the mean of margin i is m + p u + q w, each coefficient linear in i, with u and w
    standard normal. The axes are turned so that u raises the first and the last margin alike.
    """
    intercept, slope, free, tilt, spread = line
    start, end = (first + tilt) * spread, (first + count - 1 + tilt) * spread
    angle = (math.atan2(start, free) + math.atan2(end, free)) / 2
    cos, sin = math.cos(angle) / noise, math.sin(angle) / noise
    m, dm = (intercept + slope * first) / noise, slope / noise
    p, dp, q, dq = free * cos + start * sin, spread * sin, start * cos - free * sin, spread * cos
    # The integrand has a kink where the first and the last margin trade places as the one at risk.
    kink = (m * dp - dm * p) / (dq * p - q * dp) if count > 1 else 0.0
    kink, total = min(max(kink, -1.5), 1.5), 0.0
    for low, high in ((-_REACH, kink), (kink, _REACH)):
        mass, failing = 0.0, 0.0
        for node in range(len(rule)):
            w, weight = _normal_node(low, high, rule, node)
            mass, failing = mass + weight, failing + weight * _given_w(m + q * w, dm + dq * w, p, dp, count, rule)
        total += failing / mass * (cdf(kink) if low < kink else cdf(-kink))
    return total


@inline
def _normal_node(low: float, high: float, rule: Array, node: int) -> tuple[float, float]:
    z = low + (high - low) * rule[node, 0]
    return z, rule[node, 1] * pdf(z)


@inline
def _given_w(m: float, dm: float, p: float, dp: float, count: int, rule: Array) -> float:
    """Integrates over u where the product of CDFs climbs from 0 to 1, and adds the tail above."""
    last_m, last_p = m + dm * (count - 1), p + dp * (count - 1)
    low = max((-3.2 - m) / p, (-3.2 - last_m) / last_p, -_REACH)
    first_done, last_done = (3.6 - m) / p, (3.6 - last_m) / last_p
    high = min(max(first_done, last_done), _REACH)
    total = cdf(-max(low, high)) if high > -_REACH else 1.0
    if high <= low:
        return total
    middle = (low + high) / 2
    if low + (high - low) / 50 < last_done < middle:
        middle = last_done
    for start, end in ((low, middle), (middle, high)):
        mass, failing = 0.0, 0.0
        for node in range(len(rule)):
            u, weight = _normal_node(start, end, rule, node)
            mass, level, rise = mass + weight, m + p * u, dm + dp * u
            for i in range(count):
                weight *= cdf(level + rise * i)
            failing += weight
        total += failing / mass * (cdf(end) - cdf(start))
    return total
