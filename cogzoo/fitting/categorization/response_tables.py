"""An observer's distribution of choice and continuous confidence on each trial, from simulation on a grid.

Stimuli have few dimensions and responses vary smoothly with them, so neighbouring trials share simulations.
"""

from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from cogzoo.agents.categorization import ObserverInTask
from cogzoo.compiled import Array, inline, jit
from cogzoo.envs.categorization import CategorizationTask
from cogzoo.envs.categorization.task import Stimuli
from cogzoo.models import Bayes, Observer, normal
from cogzoo.randomness import keys

_CLOUD_SPACING = {1: 10.0, 2: 14.0}  # pixels, by the number of dimensions that matter
_MEASUREMENTS = np.sinh(np.linspace(-2.6, 2.6, 73)) * (4.2 / np.sinh(2.6))  # in SDs, closer near the middle
_DENSITY = np.gradient(_MEASUREMENTS) * np.exp(-0.3 * _MEASUREMENTS**2)
_EDGES = 255
_EXACT_EDGES = np.geomspace(0.02, 30, 383)
_FEWEST_RUNS = 4
_MOST_AT_ONCE = 2**20


class _Grid(NamedTuple):
    """The points that serve one cell's trials."""

    x: Array
    y: Array
    weights: Array  # (trials, points)
    shares: Array  # how many trials lean on each point


class ResponseTables:
    """Its trials are sorted by cell and choice. `order` has each one's row in the table that it was given."""

    def __init__(self, task: CategorizationTask, trials: pd.DataFrame) -> None:
        shown, choices = task.stimuli(trials), trials["choice"].to_numpy()
        self.task, self.order = task, np.lexsort([choices, shown.cell])
        self.shown, choices = shown.take(self.order), choices[self.order]
        self.cells = np.unique(self.shown.cell)
        groups = np.searchsorted(self.cells, self.shown.cell) * task.n_categories + choices
        counts = np.bincount(groups, minlength=len(self.cells) * task.n_categories)
        self.ends = np.r_[0, counts.cumsum()]  # of the trials of each cell and choice
        if not task.noise_is_the_observers:
            self.fixed_grids = [self._interpolation(index) for index in range(len(self.cells))]

    def is_exact(self, model_class: type) -> bool:
        return model_class is Bayes and self.task.n_categories == 2

    def mean_steps(self, model: Observer) -> float:
        observer, some = ObserverInTask(model, self.task), slice(None, None, len(self.order) // 500 + 1)
        return observer.model.simulate(observer.log_likelihoods(self.shown.take(some)), 0).samples.mean()

    def cdf(self, model: Observer, runs: int, seed: int, edges: Array | None = None) -> tuple[Array, Array]:
        """The edges, and (trials, edges + 2): the chance of the trial's choice with confidence up to each edge.

        The first column is 0 and the last has no limit on confidence. By default the edges are quantiles, and the
        table, which is then only searched, has single precision.
        """
        observer, precision = ObserverInTask(model, self.task), np.float32 if edges is None else np.float64
        if self.task.noise_is_the_observers:
            grids = [self._blur(index, observer.cells[cell]) for index, cell in enumerate(self.cells)]
        else:
            grids = self.fixed_grids
        sizes = [len(grid.x) for grid in grids]
        x, y = np.concatenate([grid.x for grid in grids]), np.concatenate([grid.y for grid in grids])
        values = observer.log_likelihoods(Stimuli(self.cells.repeat(sizes), x, y[:, None]))
        if self.is_exact(type(model)):
            edges = _EXACT_EDGES if edges is None else edges
            table = cast(Bayes, model).cumulative(values, np.r_[0, edges, np.inf])
        else:
            shares = np.concatenate([grid.shares for grid in grids]) / len(self.order)
            counts = np.maximum(shares * runs, _FEWEST_RUNS).astype(int)
            edges, table = _simulate_each_once(observer.model, values, counts, seed, edges)
        out, categories = np.empty((len(self.order), table.shape[2]), precision), self.task.n_categories
        parts = np.split(table.astype(precision), np.cumsum(sizes)[:-1])
        for index, (grid, part) in enumerate(zip(grids, parts, strict=True)):
            ends, weights = self.ends[index * categories :], grid.weights.astype(precision)
            for choice in range(categories):
                first, last = ends[choice], ends[choice + 1]
                np.matmul(weights[first - ends[0] : last - ends[0]], part[:, choice], out=out[first:last])
        return edges, out

    def _trials_of(self, index: int) -> Stimuli:
        categories = self.task.n_categories
        return self.shown.take(slice(self.ends[index * categories], self.ends[(index + 1) * categories]))

    def _interpolation(self, index: int) -> _Grid:
        trials, dimensions = self._trials_of(index), int(self.task.cells["dimensions"][self.cells[index]])
        spacing, count = _CLOUD_SPACING[dimensions], len(trials.x)
        places = np.column_stack([trials.x, trials.y[:, 0] if dimensions == 2 else np.zeros(count)]) / spacing
        corners = np.floor(places)[:, None] + [(0, 0), (1, 0), (0, 1), (1, 1)][: 2 * dimensions]
        points, which = np.unique(corners.reshape(-1, 2), axis=0, return_inverse=True)
        weights = np.zeros((count, len(points)))
        np.put_along_axis(weights, which.reshape(count, -1), (1 - np.abs(corners - places[:, None])).prod(2), 1)
        return _Grid(points[:, 0] * spacing, points[:, 1] * spacing, weights, weights.sum(0))

    def _blur(self, index: int, cell: np.void) -> _Grid:
        """Each point stands for the measurements nearest to it. Its share is fixed, for common random numbers."""
        x = self._trials_of(index).x
        points = _MEASUREMENTS * np.sqrt((cell["sd"] ** 2 + cell["x"] ** 2).max() + cell["noise"] ** 2)
        weights = normal_masses(x, max(cell["noise"], 1e-9), (points[1:] + points[:-1]) / 2)
        return _Grid(points, np.zeros(len(points)), weights, len(x) * _DENSITY / _DENSITY.sum())


@jit
def normal_masses(means: Array, sd: float, cuts: Array) -> Array:
    """(means, cuts + 1): the probability below the first cut, between each two, and above the last."""
    masses = np.empty((len(means), len(cuts) + 1))
    for row in range(len(means)):
        below = 0.0
        for index in range(len(cuts)):
            up_to = normal.cdf((cuts[index] - means[row]) * (1 / sd))
            masses[row, index], below = up_to - below, up_to
        masses[row, len(cuts)] = 1 - below
    return masses


def _simulate_each_once(
    model: Observer, values: Array, runs: Array, seed: int, edges: Array | None
) -> tuple[Array, Array]:
    """Points that mirror each other share their simulations, since our observers treat all categories alike."""
    ranking = np.tile(np.arange(values.shape[1]), (len(values), 1))
    if type(model).__module__.startswith("cogzoo."):
        ranking = values.round(9).argsort(1, kind="stable")
    ranked = np.take_along_axis(values, ranking, 1)
    seen: dict[tuple[float, ...], int] = {}
    which = np.array([seen.setdefault(tuple(row), len(seen)) for row in ranked.round(9).tolist()])
    firsts, most = np.unique(which, return_index=True)[1], np.zeros(which.max() + 1, int)
    np.maximum.at(most, which, runs)
    edges, table = _simulate(model, ranked[firsts], most, seed, edges)
    return edges, table[which[:, None], ranking.argsort(1)]


def quantile_edges(confidences: Array, most: int) -> Array:
    return np.unique(np.sort(confidences)[np.arange(1, most + 1) * len(confidences) // (most + 1)])


def _simulate(model: Observer, values: Array, runs: Array, seed: int, edges: Array | None) -> tuple[Array, Array]:
    points, base = np.repeat(np.arange(len(values)), runs), keys(np.array([seed], np.uint64))
    if edges is None:
        edges = quantile_edges(model.simulate(values[points[:: len(points) // 2000 + 1]], seed).confidence, _EDGES)
    counts = np.zeros((len(values), values.shape[1], len(edges) + 2))
    for first in range(0, len(points), _MOST_AT_ONCE):
        chunk = points[first : first + _MOST_AT_ONCE]
        simulation = model.simulate(values.take(chunk, 0), base + np.arange(first, first + len(chunk), dtype=np.uint64))
        tally(chunk, simulation.choice, simulation.confidence, edges, counts)
    return edges, counts.cumsum(2) / runs[:, None, None]


@jit
def tally(points: Array, choices: Array, confidences: Array, edges: Array, counts: Array) -> None:
    for run in range(len(points)):
        counts[points[run], choices[run], column_of(edges, confidences[run])] += 1


@inline
def column_of(edges: Array, confidence: float) -> int:
    """The first column of a cumulative table that counts this confidence."""
    low, span = 0, len(edges)
    while span > 1:  # a binary search without branches, which random confidences would mispredict
        half = span // 2
        low, span = low + half * (edges[low + half] < confidence), span - half
    return 1 + low + (edges[low] < confidence)
