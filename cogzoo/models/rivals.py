"""The models that the dissertation sets against AIAS: Max, Difference, the race, and the Bayesian observer."""

import math
from dataclasses import KW_ONLY, dataclass

import numpy as np

from cogzoo.compiled import Array, Record, inline, jit
from cogzoo.models.confidence import check_log_likelihoods
from cogzoo.models.normal import cdf
from cogzoo.models.observer import MAX_STEPS, Observer, Simulation
from cogzoo.models.parameters import parameter
from cogzoo.randomness import below, normal, uniform


@dataclass(frozen=True)
class Max(Observer):
    """Sees the posterior through Dirichlet noise. Confidence is its highest entry."""

    concentration: float = parameter(6.0, (1e-3, 1e6), (0.3, 300), log=True)

    def _decide(self, log_likelihoods: Array, rows: Array, out: Simulation) -> None:
        _dirichlet(log_likelihoods, rows, self.concentration, False, out)


@dataclass(frozen=True)
class Difference(Max):
    """As Max, but confidence is the gap between the two highest entries."""

    _: KW_ONLY
    b1: float = parameter(0.2, (0, 100))
    b2: float = parameter(0.5, (0, 100))
    b3: float = parameter(0.8, (0, 100))

    def _decide(self, log_likelihoods: Array, rows: Array, out: Simulation) -> None:
        _dirichlet(log_likelihoods, rows, self.concentration, True, out)


@dataclass(frozen=True)
class Race(Observer):
    """Accumulators that inhibit each other race from 0 to 1. Confidence is 1 over the number of steps."""

    drift: float = parameter(0.1, (0, 100), (0.02, 1.5), log=True)
    inhibition: float = parameter(0.05, (0, 100), (0.001, 2), log=True)
    drift_noise: float = parameter(0.05, (0, 100), (0.005, 1), log=True)
    _: KW_ONLY
    b1: float = parameter(0.045, (0, 100))
    b2: float = parameter(0.065, (0, 100))
    b3: float = parameter(0.085, (0, 100))

    def _decide(self, log_likelihoods: Array, rows: Array, out: Simulation) -> None:
        _race(log_likelihoods, rows, self.drift, self.inhibition, self.drift_noise, out)


@dataclass(frozen=True)
class Bayes(Observer):
    """The extended Bayesian observer: noise on the log posterior odds, whose size is its confidence.

    With more than two categories, the odds are those of the two that come out highest.
    """

    decision_noise: float = parameter(0.5, (0, 1e3), (0.02, 8), log=True)
    _: KW_ONLY
    b1: float = parameter(0.5, (0, 100))
    b2: float = parameter(1.2, (0, 100))
    b3: float = parameter(2.5, (0, 100))
    highest_boundary = 12.0

    def cumulative(self, log_likelihoods: Array, edges: Array, spread: Array | float = 0.0) -> Array:
        """Exactly, for two categories: (trials, choice, edge), the chance of that choice and no more confidence.

        `spread` is the SD of each trial's log odds around the value given, where they are not known.
        """
        values = check_log_likelihoods(log_likelihoods)
        odds = values[:, 0] - values[:, 1] + (self.bias[0] - self.bias[1] if self.bias else 0.0)
        noise = np.broadcast_to(np.hypot(spread, max(self.decision_noise, 1e-12)), len(odds))
        return _cumulative(odds, np.asarray(edges, float), noise.copy())

    def _decide(self, log_likelihoods: Array, rows: Array, out: Simulation) -> None:
        _noisy_odds(log_likelihoods, rows, self.decision_noise, out)


@inline
def _softmax(values: Array, trial: int, out: Array) -> None:
    highest, total = -math.inf, 0.0
    for i in range(len(out)):
        highest = max(highest, values[trial, i])
    for i in range(len(out)):
        out[i] = math.exp(values[trial, i] - highest)
        total += out[i]
    for i in range(len(out)):
        out[i] /= total


@inline
def _top_two(values: Array, random: Record) -> tuple[int, float]:
    """The highest value's index, with ties broken at random, and the second-highest value."""
    best, second, tied = 0, -math.inf, 1
    for i in range(1, len(values)):
        second = max(second, min(values[i], values[best]))
        if values[i] > values[best]:
            best, tied = i, 1
        elif values[i] == values[best]:
            tied += 1
            best = i if below(random, tied) == 0 else best
    return best, second


@inline
def _log_gamma_draw(random: Record, shape: float) -> float:
    """Marsaglia & Tsang (2000), in logs: a small shape gives draws too small for a float."""
    boost, d = math.log(uniform(random)) / shape, shape + 2 / 3
    while True:
        z = normal(random)
        cube, u = (1 + z / math.sqrt(9 * d)) ** 3, uniform(random)
        if cube > 0 and (u < 1 - 0.0331 * z**4 or math.log(u) < z * z / 2 + d * (1 - cube + math.log(cube))):
            return math.log(d * cube) + boost


@jit
def _dirichlet(log_likelihoods: Array, rows: Array, concentration: float, gap: bool, out: Simulation) -> None:
    count = log_likelihoods.shape[1]
    shares, draws = np.empty(count), np.empty((1, count))
    for trial in range(len(rows)):
        _softmax(log_likelihoods, trial, shares)
        for i in range(count):
            draws[0, i] = _log_gamma_draw(rows[trial], concentration * shares[i])
        _softmax(draws, 0, shares)
        best, second = _top_two(shares, rows[trial])
        out.choice[trial], out.confidence[trial] = best, shares[best] - second if gap else shares[best]


@jit
def _race(log_likelihoods: Array, rows: Array, drift: float, inhibition: float, noise: float, out: Simulation) -> None:
    count = log_likelihoods.shape[1]
    posterior, evidence = np.empty(count), np.empty(count)
    for trial in range(len(rows)):
        _softmax(log_likelihoods, trial, posterior)
        evidence[:] = 0.0
        steps, total, highest = 0, 0.0, 0.0
        while highest < 1 and steps < MAX_STEPS:
            before, total, steps = total, 0.0, steps + 1
            for i in range(count):
                change = drift * posterior[i] - inhibition * (before - evidence[i]) + noise * normal(rows[trial])
                evidence[i] = max(evidence[i] + change, 0.0)
                total, highest = total + evidence[i], max(highest, evidence[i])
        out.choice[trial], out.confidence[trial] = _top_two(evidence, rows[trial])[0], 1 / steps
        out.samples[trial] = steps


@jit
def _noisy_odds(log_likelihoods: Array, rows: Array, noise: float, out: Simulation) -> None:
    noisy = np.empty(log_likelihoods.shape[1])
    for trial in range(len(rows)):
        for i in range(len(noisy)):
            noisy[i] = log_likelihoods[trial, i] + noise * math.sqrt(0.5) * normal(rows[trial])
        best, second = _top_two(noisy, rows[trial])
        out.choice[trial], out.confidence[trial] = best, noisy[best] - second


@jit
def _cumulative(odds: Array, edges: Array, noises: Array) -> Array:
    table = np.empty((len(odds), 2, len(edges)))
    for trial in range(len(odds)):
        noise = noises[trial]
        for choice in range(2):
            lead = -odds[trial] if choice else odds[trial]
            other_way = cdf(-lead / noise)
            for index in range(len(edges)):
                table[trial, choice, index] = cdf((edges[index] - lead) * (1 / noise)) - other_way
    return table
