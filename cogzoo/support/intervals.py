"""95% confidence intervals. One value has none."""

import numpy as np
from numpy.typing import NDArray
from scipy import stats

type Interval = tuple[float, float] | tuple[None, None]
_RESAMPLES = 10_000


def interval_of_mean(values: NDArray) -> Interval:
    """Wilson's for wins and losses, and Student's otherwise."""
    if np.isin(values, (0, 1)).all():
        low, high = stats.binomtest(int(values.sum()), len(values)).proportion_ci(method="wilson")
    elif len(values) < 2:
        return None, None
    elif np.ptp(values) == 0:
        low = high = values[0]
    else:
        low, high = stats.t.interval(0.95, len(values) - 1, values.mean(), stats.sem(values))
    return float(low), float(high)


def bootstrap_sum(values: NDArray, seed: int) -> Interval:
    if len(values) < 2:
        return None, None
    if np.ptp(values) == 0:
        return float(values.sum()), float(values.sum())
    result = stats.bootstrap([values], np.sum, n_resamples=_RESAMPLES, batch=1000, method="percentile", rng=seed)
    return float(result.confidence_interval.low), float(result.confidence_interval.high)
