"""One score and its interval from several training runs, each on many episodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import trim_mean

from cogzoo.agents.loop import Outcome
from cogzoo.compiled import Array

_RESAMPLES = 2000
_GROUPS = 100  # episodes are pooled into this many groups before resampling


class Resampled(NamedTuple):
    score: float
    draws: Array


def grouped(outcome: Outcome, metric: str) -> Array:
    """(groups, 2): the metric's total and count in each group of episodes. Unanswered episodes add to neither."""
    count = len(outcome.returns)
    if metric == "return":
        episodes = np.flatnonzero(~np.isnan(outcome.returns))
        values = outcome.returns[episodes]
    else:
        episodes, values = outcome.trials["episode"], outcome.trials[metric]
    size = min(_GROUPS, count)
    groups = episodes * size // count
    return np.column_stack([np.bincount(groups, values, size), np.bincount(groups, minlength=size)])


def resampled(runs: Sequence[Array], seed: int) -> Resampled:
    """The interquartile mean over runs of their scores, and its bootstrap over both runs and episodes.

    The same seed resamples the same episodes for every agent, so that comparisons stay paired. SciPy's bootstrap
    has neither that nor two levels.
    """
    random, parts = np.random.default_rng(seed), np.array(runs)
    draws = random.multinomial(parts.shape[1], [1 / parts.shape[1]] * parts.shape[1], _RESAMPLES)
    with np.errstate(invalid="ignore"):  # where no episode was answered
        scores = (draws @ parts[:, :, 0].T) / (draws @ parts[:, :, 1].T)
        score = trim_mean(parts[:, :, 0].sum(1) / parts[:, :, 1].sum(1), 0.25)
    scores = np.take_along_axis(scores, random.integers(len(parts), size=scores.shape), 1)
    return Resampled(float(score), trim_mean(scores, 0.25, axis=1))
