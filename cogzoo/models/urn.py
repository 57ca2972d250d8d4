"""The ideal observer of the urn task (Campbell-Meiklejohn et al., 2017), computed exactly.

The likelihood is a polynomial in the urn's share of red, so Gauss-Legendre quadrature has no error.
Another person's response is one of four kinds, numbered 2 * chose_red + confident.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, expit, gammaln, log_expit, logsumexp, roots_legendre, xlog1py, xlogy

from cogzoo import checks
from cogzoo.compiled import Array, jit
from cogzoo.models.parameters import Model, parameter

MAX_SAMPLE_SIZE, MAX_OTHERS = 50, 100
K_RANGE = (0, 1000)
USES = ("all", "choices", "own")


@dataclass(frozen=True)
class UrnObserver(Model):
    """The ideal observer of the urn.

    `uses` gives the reduced forms: "choices" is blind to confidence, and "own" ignores the others.
    """

    sample_size: int = 8
    k_red: float = parameter(10.0, K_RANGE)
    k_conf: float = parameter(10.0, K_RANGE)
    uses: str = "all"
    # The choice rule is ours: a logistic function of the chance of red. Without noise it is the best choice.
    choice_noise: float = parameter(0.0, (0, 100), (0.002, 2), log=True)
    red_bias: float = parameter(0.0, (-0.5, 0.5), (-0.3, 0.3))
    lapse: float = parameter(0.0, (0, 1), (1e-4, 0.9))

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.whole("sample_size", self.sample_size, 1, MAX_SAMPLE_SIZE)
        checks.one_of("value of uses", self.uses, USES)

    def p_red(self, own_red: ArrayLike, chose_red: ArrayLike, confident: ArrayLike) -> Array:
        """The chance that the next marble is red, which is the posterior mean of the urn's share.

        The last axis of `chose_red` and `confident` runs over the others; leading axes are trials.
        """
        evidence, shape = self._evidence(own_red, chose_red, confident)
        return _posterior_means(evidence, self.table(int(evidence[:1, 1:].sum()))).reshape(shape)[()]

    def median(self, own_red: ArrayLike, chose_red: ArrayLike, confident: ArrayLike) -> Array:
        """The posterior median, which the source's figure plots."""
        from scipy.optimize import brentq

        evidence, shape = self._evidence(own_red, chose_red, confident)
        distinct, which = np.unique(evidence, axis=0, return_inverse=True)

        def median_of(row: Array) -> float:
            whole = self._log_mass(row, 1.0)
            return brentq(lambda share: math.exp(self._log_mass(row, share) - whole) - 0.5, 1e-9, 1, xtol=1e-12)

        return np.array([median_of(row) for row in distinct])[which.ravel()].reshape(shape)[()]

    def posterior(self, own_red: ArrayLike, chose_red: ArrayLike, confident: ArrayLike, shares: ArrayLike) -> Array:
        """The posterior density at these shares of red, which become the last axis."""
        evidence, shape = self._evidence(own_red, chose_red, confident)
        shares = np.asarray(shares, float)
        if not ((shares >= 0) & (shares <= 1)).all():
            raise ValueError("Shares of red must lie from 0 to 1.")
        terms = self._log_terms(shares.ravel())
        densities = [np.exp(self._log_likelihood(row, terms) - self._log_mass(row, 1.0)) for row in evidence]
        return np.reshape(densities, (*shape, *shares.shape))

    def chosen_value(
        self, own_red: ArrayLike, chose_red: ArrayLike, confident: ArrayLike, choice_is_red: ArrayLike
    ) -> Array:
        """The chance that the chosen colour is right: the source's fMRI regressor."""
        p_red = self.p_red(own_red, chose_red, confident)
        return np.where(_counts("choice_is_red", choice_is_red, 1), p_red, 1 - p_red)[()]

    def p_choose_red(self, p_red: Array) -> Array:
        advantage = np.round(p_red - 0.5 + self.red_bias, 12)  # so that a tie is one
        chosen = expit(advantage / self.choice_noise) if self.choice_noise else (np.sign(advantage) + 1) / 2
        return self.lapse / 2 + (1 - self.lapse) * chosen

    @cached_property
    def log_responses(self) -> Array:
        """(red marbles seen, kind of response): how another person responds."""
        red = np.arange(self.sample_size + 1)
        leaning = betainc(self.sample_size - red + 1, red + 1, 0.5) - 0.5
        choice = log_expit(np.outer(self.k_red * leaning, [-1, -1, 1, 1]))
        confidence = log_expit(np.outer(self.k_conf * (np.abs(leaning) - 0.25), [-1, 1, -1, 1]))
        return {"all": choice + confidence, "choices": choice, "own": 0 * choice}[self.uses]

    def table(self, n_others: int) -> Array:
        """For `posterior_mean`, at each node: the share, its log weight, and the rows of `_log_terms`."""
        if n_others not in self._tables:
            nodes, weights = roots_legendre((self.sample_size * (n_others + 1) + 1) // 2 + 1)
            shares = (nodes + 1) / 2
            self._tables[n_others] = np.vstack([shares, np.log(weights / 2), self._log_terms(shares)])
        return self._tables[n_others]

    @cached_property
    def _tables(self) -> dict[int, Array]:
        return {}

    def _log_terms(self, shares: Array) -> Array:
        """The log-probability of each kind of response, then of each count of red, at each share."""
        size, red = self.sample_size, np.arange(self.sample_size + 1)[:, None]
        ways = gammaln(size + 1) - gammaln(red + 1) - gammaln(size - red + 1)
        samples = ways + xlogy(red, shares) + xlog1py(size - red, -shares)
        return np.vstack([logsumexp(samples[:, None] + self.log_responses[:, :, None], axis=0), samples])

    @staticmethod
    def _log_likelihood(evidence: Array, terms: Array) -> Array:
        return terms[4 + evidence[0]] + evidence[1:] @ terms[:4]

    def _log_mass(self, evidence: Array, upto: float) -> float:
        table = self.table(int(evidence[1:].sum()))
        terms = table[2:] if upto == 1 else self._log_terms(table[0] * upto)
        return float(logsumexp(self._log_likelihood(evidence, terms) + table[1])) + math.log(upto)

    def _evidence(
        self, own_red: ArrayLike, chose_red: ArrayLike, confident: ArrayLike
    ) -> tuple[Array, tuple[int, ...]]:
        """For each trial, the own count of red and how many others gave each kind of response."""
        own, red = _counts("own_red", own_red, self.sample_size), _counts("chose_red", chose_red, 1)
        sure = _counts("confident", confident, 1)
        if red.shape != sure.shape or not red.ndim or red.shape[-1] > MAX_OTHERS:
            raise ValueError(
                f"chose_red and confident need one entry for each of up to {MAX_OTHERS} others, "
                f"not shapes {red.shape} and {sure.shape}."
            )
        shape = np.broadcast_shapes(own.shape, red.shape[:-1])
        evidence = np.empty((*shape, 5), np.int64)
        evidence[..., 0], evidence[..., 1:] = own, ((2 * red + sure)[..., None] == np.arange(4)).sum(-2)
        return evidence.reshape(-1, 5), shape


@dataclass(frozen=True)
class UrnChoices(UrnObserver):
    """Sees the others' choices, and is blind to their confidence."""

    uses: str = "choices"


@dataclass(frozen=True)
class UrnOwn(UrnObserver):
    """Ignores the others."""

    uses: str = "own"


def _counts(name: str, values: ArrayLike, highest: int) -> Array:
    array = np.asarray(values)
    valid = array.dtype.kind in "biuf" and (array >= 0) & (array <= highest) & (array % 1 == 0)
    if not np.all(valid):
        wrong = np.extract(~np.broadcast_to(valid, array.shape), array)[0]
        raise ValueError(f"{name} must hold whole numbers from 0 to {highest}, not {wrong}.")
    return array.astype(np.int64)


@jit
def posterior_mean(own_red: int, kinds: Array, table: Array) -> float:
    highest, mass, moment = -math.inf, 0.0, 0.0
    for node in range(table.shape[1]):
        log_weight = table[1, node] + table[6 + own_red, node]
        for kind in range(4):
            log_weight += kinds[kind] * table[2 + kind, node]
        if log_weight > highest:
            rescale, highest = math.exp(highest - log_weight), log_weight
            mass, moment = mass * rescale, moment * rescale
        weight = math.exp(log_weight - highest)
        mass, moment = mass + weight, moment + weight * table[0, node]
    return moment / mass


@jit
def _posterior_means(evidence: Array, table: Array) -> Array:
    means = np.empty(len(evidence))
    for trial in range(len(evidence)):
        means[trial] = posterior_mean(evidence[trial, 0], evidence[trial, 1:], table)
    return means
