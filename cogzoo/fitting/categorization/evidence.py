"""What an observer's log-likelihoods are on a participant's trials, for each of the three things that data can hold."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from cogzoo.compiled import Array, jit
from cogzoo.envs.categorization.stimuli import empirical_prior, gaussian_cells, log_likelihoods, simplex
from cogzoo.fitting.categorization.response_tables import column_of, normal_masses, tally
from cogzoo.fitting.categorization.strengths import Strengths
from cogzoo.fitting.space import Further
from cogzoo.models.confidence import MAX_LOG_LIKELIHOOD
from cogzoo.models.observer import SensoryNoise, Simulation
from cogzoo.models.parameters import Parameters

_RUNS_A_TRIAL = 20  # in a simulation of size 1
_PRIMES = [number for number in range(2, 128) if all(number % each for each in range(2, number))]


class Draws(NamedTuple):
    log_likelihoods: Array  # (runs, categories)
    nodes: Array  # each run's place in the table that trials lean on


class Evidence(ABC):
    """Trials with the same evidence form a group.

    Attributes:
        further: The parameters of perception, beside the model's own.
        groups: Each trial's.
    """

    further: dict[str, Further]
    groups: Array

    def __init__(self, trials: pd.DataFrame) -> None:
        self.n_categories, count = int(trials["n_categories"].iloc[0]), len(trials)
        self.runs = _RUNS_A_TRIAL * min(count, (4000 * count) ** 0.5)  # past that, the data outweigh the noise

    def guess(self, right: Array, counted: Array) -> Parameters:
        """Where a search starts, from whether each trial's choice was right."""
        return {}

    def weaker(self, parameters: Parameters) -> Parameters | None:
        """These parameters with less of the evidence, if it is strong."""
        return None

    def log_odds(self, parameters: Parameters) -> tuple[Array, Array] | None:
        """With two categories, each group's mean and SD of the log odds for the first, if those are Gaussian."""
        return None

    @abstractmethod
    def prior(self, parameters: Parameters) -> tuple[float, float]:
        """The mean and SD of the log-likelihoods."""

    @abstractmethod
    def sample(self, parameters: Parameters, trials: Array, rng: np.random.Generator) -> Array:
        """Log-likelihoods that an observer might have had on each of these trials."""

    @abstractmethod
    def draw(self, parameters: Parameters, size: float, seed: int) -> Draws:
        """The inputs of one simulation, which change smoothly with the parameters."""

    @abstractmethod
    def table(
        self, parameters: Parameters, draws: Draws, runs: Simulation, edges: Array, groups: Array, choices: Array
    ) -> Array:
        """For each pair of group and choice, the chance of that choice with confidence up to each edge."""


class HiddenEvidence(Evidence):
    """Only the true category is known. Categories are unit Gaussians whose means are all d apart."""

    def __init__(self, trials: pd.DataFrame, knots: int) -> None:
        super().__init__(trials)
        self.strengths = strengths = Strengths("d", trials, 1.5, (0.02, 8), power=1)
        self.further, self.categories = strengths.further, trials["category"].to_numpy()
        self.groups, self.knots = strengths.of_trial * self.n_categories + self.categories, strengths.knots(knots)
        # Each level leans on the knots on either side of it.
        self.leaning = np.column_stack(
            [np.interp(strengths.levels, self.knots, one) for one in np.eye(len(self.knots))]
        )
        self.level_shares = np.bincount(strengths.of_trial) / len(trials)
        self.shares = 0.75 * self.level_shares @ self.leaning + 0.25 / len(self.knots)
        self.runs = max(self.runs, 2000 * min(len(strengths.levels), 5), 200 * self.n_categories)
        self._drawn: dict[tuple[float, int], tuple[Array, ...]] = {}

    def d(self, parameters: Parameters) -> Array:
        """At each level."""
        return self.strengths.at(parameters, self.strengths.levels)

    def guess(self, right: Array, counted: Array) -> Parameters:
        levels = self.strengths.of_trial * (not self.strengths.is_law)
        accuracy = (np.bincount(levels, right & counted) + 1) / (np.bincount(levels, counted) + 2)
        d = np.maximum(2 * (ndtri(accuracy) - ndtri(1 / self.n_categories)), 0.2)
        return dict(zip(self.strengths.names, d.tolist(), strict=True))

    def weaker(self, parameters: Parameters) -> Parameters | None:
        strong = {name: 0.75 * parameters[name] for name in self.strengths.names if parameters.get(name, 0) > 2.5}
        return parameters | strong if strong else None

    def log_odds(self, parameters: Parameters) -> tuple[Array, Array]:
        d = self.d(parameters)
        return np.outer(d**2 / 2, [1, -1]).ravel(), d.repeat(2)

    def prior(self, parameters: Parameters) -> tuple[float, float]:
        """As `empirical_prior`, with each level counted as often as it came."""
        squares, dimensions, wrong = self.d(parameters) ** 2, self.n_categories - 1, 1 - 1 / self.n_categories
        square, fourth = self.level_shares @ squares, self.level_shares @ squares**2
        mean = -(dimensions * math.log(2 * math.pi * math.e) + wrong * square) / 2
        return mean, math.sqrt(dimensions / 2 + wrong * square + (wrong * fourth - (wrong * square) ** 2) / 4)

    def _terms(self, categories: Array, noise: Array) -> tuple[Array, Array, Array]:
        """The log-likelihoods are the first, plus d times the second, plus d squared times the third."""
        along = noise @ simplex(self.n_categories).T
        constant = -((noise**2).sum(1, keepdims=True) + noise.shape[1] * math.log(2 * math.pi)) / 2
        is_wrong = categories[:, None] != np.arange(self.n_categories)
        return constant, along - np.take_along_axis(along, categories[:, None], 1), -0.5 * is_wrong

    def sample(self, parameters: Parameters, trials: Array, rng: np.random.Generator) -> Array:
        terms = self._terms(self.categories[trials], rng.normal(size=(len(trials), self.n_categories - 1)))
        return _polynomial(self.d(parameters), self.strengths.of_trial[trials], *terms)

    def draw(self, parameters: Parameters, size: float, seed: int) -> Draws:
        if (size, seed) not in self._drawn:
            each = np.ceil(size * self.runs * self.shares / self.n_categories).astype(int).repeat(self.n_categories)
            nodes, categories = np.divmod(np.arange(len(each)).repeat(each), self.n_categories)
            noise = ndtri(_evenly(len(nodes), self.n_categories - 1, seed))
            self._drawn = {key: terms for key, terms in self._drawn.items() if key[1] == seed}
            self._drawn[size, seed] = nodes, *self._terms(categories, noise)
        nodes, *terms = self._drawn[size, seed]
        return Draws(_polynomial(self.strengths.at(parameters, self.knots), nodes, *terms), nodes)

    def table(
        self, parameters: Parameters, draws: Draws, runs: Simulation, edges: Array, groups: Array, choices: Array
    ) -> Array:
        counts = np.zeros((len(self.knots), self.n_categories, self.n_categories, len(edges) + 2))
        _tally_by_posterior(draws, runs, edges, counts)
        levels, categories = np.divmod(groups, self.n_categories)
        weights = self.leaning[levels] / counts.sum((2, 3)).T[categories]
        return np.einsum("rk,kre->re", weights, counts[:, categories, choices]).cumsum(1)


class StimulusEvidence(Evidence):
    """The stimulus is known, and the observer measures it with noise. Trials share simulations on a grid."""

    _CUTS = np.sinh(np.linspace(-2.4, 2.4, 65)) * (4.2 / np.sinh(2.4))  # in SDs, closer near the middle
    _DENSITY = np.diff(_CUTS) * np.exp(-0.3 * ((_CUTS[1:] + _CUTS[:-1]) / 2) ** 2)

    def __init__(self, trials: pd.DataFrame) -> None:
        super().__init__(trials)
        self.x, self.groups, self.has_contrasts = trials["x"].to_numpy(), np.arange(len(trials)), "contrast" in trials
        means, sds = (trials[[f"{name}_{k}" for k in range(self.n_categories)]].to_numpy() for name in ("mean", "sd"))
        scale = math.sqrt((means.var(1) + (sds**2).mean(1)).mean()) or 1.0
        levels = trials.assign(strength=trials["contrast"]) if self.has_contrasts else trials
        self.strengths = Strengths("sensory_sd", levels, scale / 2, (scale / 50, 20 * scale), power=-1)
        self.further = {} if self.has_contrasts else self.strengths.further
        knots = self.strengths.knots(16)
        nearest = knots[np.abs(self.strengths.levels[:, None] - knots).argmin(1)][self.strengths.of_trial]
        cells, self.cell = np.unique(np.column_stack([nearest, means, sds]), axis=0, return_inverse=True)
        self.strength, (self.means, self.sds) = cells[:, 0], np.split(cells[:, 1:], 2, axis=1)
        self.shares = 0.5 * np.bincount(self.cell) / len(trials) + 0.5 / len(cells)
        self.runs = max(self.runs, 2500 * len(cells))

    def _cells(self, parameters: Parameters) -> Array:
        if self.has_contrasts:
            law = SensoryNoise(**{name: parameters[name] for name in SensoryNoise.bounds()})
            noise = law.noise_sd(self.strength)
        else:
            noise = self.strengths.at(parameters, self.strength)
        return gaussian_cells(self.means[:, :, None], self.sds, np.maximum(noise, self.strengths.search[0] / 2))

    def _cuts(self, cells: Array) -> Array:
        """(cells, cuts): between the nodes of each cell's grid."""
        spread = np.sqrt((self.sds**2 + (self.means - self.means.mean(1)[:, None]) ** 2).max(1) + cells["noise"] ** 2)
        return self.means.mean(1)[:, None] + spread[:, None] * self._CUTS

    def prior(self, parameters: Parameters) -> tuple[float, float]:
        return empirical_prior(self._cells(parameters))

    def sample(self, parameters: Parameters, trials: Array, rng: np.random.Generator) -> Array:
        cells, which = self._cells(parameters), self.cell[trials]
        return self._log_likelihoods(cells, which, rng.normal(self.x[trials], cells["noise"][which]))

    def _log_likelihoods(self, cells: Array, which: Array, measured: Array) -> Array:
        return log_likelihoods(cells, which, measured, np.zeros((len(which), 0))).clip(-MAX_LOG_LIKELIHOOD / 2)

    def draw(self, parameters: Parameters, size: float, seed: int) -> Draws:
        each = np.ceil(size * self.runs * np.outer(self.shares, self._DENSITY / self._DENSITY.sum())).astype(int)
        nodes, cells = np.arange(each.size).repeat(each.ravel()), self._cells(parameters)
        cuts = self._cuts(cells)
        measured = cuts[:, :-1].ravel()[nodes] + np.diff(cuts).ravel()[nodes] * _evenly(len(nodes), 1, seed)[:, 0]
        return Draws(self._log_likelihoods(cells, nodes // len(self._DENSITY), measured), nodes)

    def table(
        self, parameters: Parameters, draws: Draws, runs: Simulation, edges: Array, groups: Array, choices: Array
    ) -> Array:
        cells = self._cells(parameters)
        by_node = _tally(draws.nodes, runs.choice, runs.confidence, edges, self.n_categories)
        by_node, out = by_node.reshape(len(cells), -1, *by_node.shape[1:]), np.empty((len(groups), len(edges) + 2))
        for cell, cuts in enumerate(self._cuts(cells)):
            for choice in range(self.n_categories):
                rows = np.flatnonzero((self.cell[groups] == cell) & (choices == choice))
                out[rows] = (
                    normal_masses(self.x[groups[rows]], cells["noise"][cell], cuts[1:-1]) @ by_node[cell, :, choice]
                )
        return out


class GivenEvidence(Evidence):
    """The user has computed each trial's log-likelihoods, so only trials with the same ones share simulations."""

    def __init__(self, trials: pd.DataFrame) -> None:
        super().__init__(trials)
        values = trials[[f"log_likelihood_{category}" for category in range(self.n_categories)]].to_numpy(float)
        self.further, self._prior = {}, (values.mean(), max(values.std(), 1e-6))
        self.values, self.groups = np.unique(values, axis=0, return_inverse=True)
        self.runs_each = np.maximum(_RUNS_A_TRIAL * np.bincount(self.groups), 250)

    def prior(self, parameters: Parameters) -> tuple[float, float]:
        return self._prior

    def log_odds(self, parameters: Parameters) -> tuple[Array, Array]:
        return self.values[:, 0] - self.values[:, 1], np.zeros(len(self.values))

    def sample(self, parameters: Parameters, trials: Array, rng: np.random.Generator) -> Array:
        return self.values[self.groups[trials]]

    def draw(self, parameters: Parameters, size: float, seed: int) -> Draws:
        nodes = np.arange(len(self.values)).repeat(np.ceil(size * self.runs_each).astype(int))
        return Draws(self.values.take(nodes, 0), nodes)

    def table(
        self, parameters: Parameters, draws: Draws, runs: Simulation, edges: Array, groups: Array, choices: Array
    ) -> Array:
        return _tally(draws.nodes, runs.choice, runs.confidence, edges, self.n_categories)[groups, choices]


def evidence_of(trials: pd.DataFrame, knots: int = 6) -> Evidence:
    """`knots` is at how many strengths a power law is simulated."""
    if "log_likelihood_0" in trials:
        return GivenEvidence(trials)
    return StimulusEvidence(trials) if "x" in trials else HiddenEvidence(trials, knots)


def _evenly(count: int, dimensions: int, seed: int) -> Array:
    """Points of the unit cube, of which any run of neighbours is spread more evenly than by chance."""
    shifted = np.random.default_rng(seed).random(dimensions) + np.outer(np.arange(count), np.sqrt(_PRIMES[:dimensions]))
    return (shifted - np.floor(shifted)).clip(1e-12, 1 - 1e-12)


@jit
def _polynomial(d: Array, which: Array, constant: Array, linear: Array, quadratic: Array) -> Array:
    out = np.empty(linear.shape)
    for run in range(len(out)):
        for category in range(linear.shape[1]):
            at = d[which[run]]
            out[run, category] = constant[run, 0] + at * (linear[run, category] + at * quadratic[run, category])
    return out


@jit
def _tally_by_posterior(draws: Draws, runs: Simulation, edges: Array, counts: Array) -> None:
    """Each run counts for every true category, by its posterior, which gives rare errors many more runs."""
    values, posterior = draws.log_likelihoods, np.empty(len(counts[0]))
    for run in range(len(values)):
        posterior[0] = total = 1.0
        for category in range(1, len(posterior)):
            posterior[category] = math.exp(min(values[run, category] - values[run, 0], 700.0))
            total += posterior[category]
        column = column_of(edges, runs.confidence[run])
        for category in range(len(posterior)):
            counts[draws.nodes[run], category, runs.choice[run], column] += posterior[category] / total


def _tally(nodes: Array, choices: Array, confidences: Array, edges: Array, n_categories: int) -> Array:
    """(nodes, choices, edges + 2), cumulative."""
    counts = np.zeros((nodes[-1] + 1, n_categories, len(edges) + 2))
    tally(nodes, choices, confidences, edges, counts)
    return counts.cumsum(2) / np.bincount(nodes)[:, None, None]
