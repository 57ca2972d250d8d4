"""Random-effects model selection: Stephan et al. (2009), with the protection of Rigoux et al. (2014)."""

from typing import NamedTuple

import numpy as np
from scipy.special import digamma, expit, gammaln, logsumexp, softmax

from cogzoo.compiled import Array

_DRAWS = 200_000


class Selection(NamedTuple):
    """Each has one value for each model."""

    frequency: Array  # the expected share of people who follow it
    exceedance: Array  # the probability that it is the most frequent
    protected_exceedance: Array  # the same, allowing that all may be equally frequent


def select(log_evidence: Array, seed: int) -> Selection:
    """From (participants, models), by variational Bayes, with a flat Dirichlet prior on the models' frequencies."""
    models = log_evidence.shape[1]
    counts = np.ones(models)
    for _ in range(10_000):
        before, counts = counts, 1 + softmax(log_evidence + digamma(counts), axis=1).sum(0)
        if np.abs(counts - before).max() < 1e-8:
            break
    log_frequency = digamma(counts) - digamma(counts.sum())
    divergence = gammaln(counts.sum()) - gammaln(counts).sum() - gammaln(models) + (counts - 1) @ log_frequency
    if_they_differ = logsumexp(log_evidence + log_frequency, axis=1).sum() - divergence
    if_all_equal = logsumexp(log_evidence - np.log(models), axis=1).sum()
    all_equal = expit(if_all_equal - if_they_differ)  # the Bayesian omnibus risk
    winners = np.random.default_rng(seed).dirichlet(counts, _DRAWS).argmax(1)
    exceedance = np.bincount(winners, minlength=models) / _DRAWS
    return Selection(counts / counts.sum(), exceedance, (1 - all_equal) * exceedance + all_equal / models)
