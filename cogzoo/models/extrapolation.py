"""BLE's triple integral, by deterministic quadrature.

Given the noise variance, intercept and slope are conjugate Gaussians. So the variance takes an even grid in its
logarithm, and at each point that matters a small Gauss-Legendre rule covers the line.
`prior` is the slope's mean and SD, the intercept's mean and SD, and the variance's shape and scale.
"""

import math

import numpy as np

from cogzoo.compiled import inline, jit
from cogzoo.models.normal import cdf, gauss_legendre, pdf_over_cdf

_REACH = 3.9  # SDs
_RULE = gauss_legendre(6)
_NEGLIGIBLE = 8.0  # log units below the most probable variance


@jit
def chance_of_a_win(prior: tuple, attempts: int, sums: tuple, trials_left: int) -> float:
    """`sums` are of the margins so far, of each times its index, and of their squares."""
    if trials_left == 0:
        return 0.0
    slope, _, intercept, _, shape, scale = prior
    n = float(attempts)
    sum_i = attempts * (attempts - 1) / 2
    sum_ii = attempts * (attempts - 1) * (2 * attempts - 1) / 6
    # The same sums, for the residuals about the prior's line.
    total, moment = sums[0] - intercept * n - slope * sum_i, sums[1] - intercept * sum_i - slope * sum_ii
    squares = max(sums[2] - intercept * (sums[0] + total) - slope * (sums[1] + moment), 0.0)
    data = (n, sum_i, sum_ii, total, moment, squares)

    sharpness = shape + n / 2
    spacing = min(0.8, 1.1 / math.sqrt(sharpness))
    lowest = math.log(scale / (sharpness + 5 * math.sqrt(sharpness) + 8))
    highest = math.log((scale + squares / 2) / shape) + 5 / math.sqrt(shape) + _NEGLIGIBLE / shape
    log_weights = np.empty(int((highest - lowest) / spacing) + 1)
    for node in range(len(log_weights)):
        log_variance = lowest + node * spacing
        variance = math.exp(log_variance)
        log_weights[node] = _condition(prior, data, variance)[0] - sharpness * log_variance - scale / variance
    best, mass, failing = log_weights.max(), 0.0, 0.0
    for node in range(len(log_weights)):
        # Fading out, not cutting off, keeps the result continuous in the parameters for an optimiser.
        weight = math.exp(log_weights[node] - best) * min(log_weights[node] - best + _NEGLIGIBLE, 1.0)
        if weight > 0:
            variance = math.exp(lowest + node * spacing)
            failing += weight * _all_fail(_condition(prior, data, variance)[1], math.sqrt(variance), n, trials_left)
            mass += weight
    return min(max(1 - failing / mass, 0.0), 1.0)


@inline
def _condition(prior: tuple, data: tuple, variance: float) -> tuple[float, tuple]:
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


@jit
def _all_fail(line: tuple, noise: float, first: float, count: int) -> float:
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
        for node in range(len(_RULE)):
            w, weight = _normal_node(low, high, node)
            mass, failing = mass + weight, failing + weight * _given_w(m + q * w, dm + dq * w, p, dp, count)
        total += failing / mass * (cdf(kink) if low < kink else cdf(-kink))
    return total


@inline
def _normal_node(low: float, high: float, node: int) -> tuple[float, float]:
    z = low + (high - low) * _RULE[node, 0]
    return z, _RULE[node, 1] * cdf(z) * pdf_over_cdf(z)


@inline
def _given_w(m: float, dm: float, p: float, dp: float, count: int) -> float:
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
        for node in range(len(_RULE)):
            u, weight = _normal_node(start, end, node)
            mass, level, rise = mass + weight, m + p * u, dm + dp * u
            for i in range(count):
                weight *= cdf(level + rise * i)
            failing += weight
        total += failing / mass * (cdf(end) - cdf(start))
    return total
