"""An observer's distribution of choice and continuous confidence on each trial, from simulation on a grid.

Stimuli are few-dimensional and responses vary smoothly with them, so neighbouring trials share simulations.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from cogzoo.agents.observers import with_task_prior
from cogzoo.compiled import Array, jit
from cogzoo.envs.categorization import Categorization, ColorClouds, Gabor, stimuli
from cogzoo.envs.categorization.recorded import Columns
from cogzoo.models import Bayes, Observer
from cogzoo.randomness import keys

_CLOUD_SPACING = {1: 10.0, 2: 14.0}  # pixels, by the number of dimensions that matter
_MEASUREMENTS = np.sinh(np.linspace(-2.6, 2.6, 73)) * (4.2 / np.sinh(2.6))  # in SDs, closer near the middle
_EDGES = 255
_EXACT_EDGES = np.geomspace(0.02, 30, 383)
_FEWEST_RUNS = 4
_MOST_AT_ONCE = 2**20


def task_of(kind: str, trials: pd.DataFrame) -> Categorization:
    """The task as these people met it. Their files hold true orientations, so sensory noise is the model's."""
    if kind == "gabor":
        return Gabor(sensory_noise=False)
    return ColorClouds(configuration=sorted(set(trials["configuration"].tolist())))


class _Block(NamedTuple):
    trials: Array  # those of one cell
    x: Array  # the cell's grid
    y: Array
    weights: Array  # (trials, grid)


class ResponseTables:
    def __init__(self, task: Categorization, trials: pd.DataFrame) -> None:
        self.task, self.choices = task, trials["choice"].to_numpy()
        self.cell, self.x, self.y = task.read_trials(Columns(trials))
        self.groups = {cell: np.flatnonzero(self.cell == cell) for cell in np.unique(self.cell).tolist()}
        if isinstance(task, ColorClouds):
            self.cloud_blocks = [self._interpolation(cell, rows) for cell, rows in self.groups.items()]

    def is_exact(self, model_class: type) -> bool:
        return model_class is Bayes and self.task.n_categories == 2

    def mean_steps(self, model: Observer) -> float:
        some = slice(None, None, len(self.cell) // 500 + 1)
        values = stimuli.log_likelihoods(
            self.task.observer_cells(model)[0], self.cell[some], self.x[some], self.y[some]
        )
        return with_task_prior(model, self.task).simulate(values, 0).samples.mean()

    def below(self, model: Observer, runs: int, seed: int, edges: Array | None = None) -> tuple[Array, Array]:
        """The edges, and (edges + 2, trials): the chance of the trial's choice with confidence up to each edge.

        The first row is 0 and the last has no limit on confidence. By default, the edges are quantiles.
        """
        model = with_task_prior(model, self.task)
        cells, noisy = self.task.observer_cells(model)
        blocks = [self._blur(cells[cell], rows) for cell, rows in self.groups.items()] if noisy else self.cloud_blocks
        sizes = [len(block.x) for block in blocks]
        x, y = (np.concatenate([block[axis] for block in blocks]) for axis in (1, 2))
        values = stimuli.log_likelihoods(cells, np.repeat(list(self.groups), sizes), x, y)
        if self.is_exact(type(model)):
            edges = _EXACT_EDGES if edges is None else edges
            table = model.cumulative(values, np.r_[0, edges, np.inf])  # type: ignore[attr-defined]
        else:
            shares = np.concatenate([self._shares(block) for block in blocks]) / len(self.cell)
            edges, table = _simulate(model, values, np.maximum(shares * runs, _FEWEST_RUNS).astype(int), seed, edges)
        out = np.empty((len(self.cell), table.shape[2]))
        for block, part in zip(blocks, np.split(table, np.cumsum(sizes)[:-1]), strict=True):
            for choice in range(self.task.n_categories):
                chose = self.choices[block.trials] == choice
                out[block.trials[chose]] = block.weights[chose] @ part[:, choice]
        return edges, out.T

    def _shares(self, block: _Block) -> Array:
        """How many trials lean on each point. For Gabors it is fixed, so that random numbers stay common."""
        if isinstance(self.task, ColorClouds):
            return block.weights.sum(0)
        density = np.gradient(_MEASUREMENTS) * np.exp(-0.3 * _MEASUREMENTS**2)
        return len(block.trials) * density / density.sum()

    def _interpolation(self, cell: int, rows: Array) -> _Block:
        dimensions = int(self.task.cells["dimensions"][cell])
        spacing = _CLOUD_SPACING[dimensions]
        places = np.column_stack([self.x[rows], self.y[rows] * (dimensions - 1)]) / spacing
        corners = np.floor(places)[:, None] + [(0, 0), (1, 0), (0, 1), (1, 1)][: 2 * dimensions]
        grid, which = np.unique(corners.reshape(-1, 2), axis=0, return_inverse=True)
        weights = np.zeros((len(rows), len(grid)))
        np.put_along_axis(weights, which.reshape(len(rows), -1), (1 - np.abs(corners - places[:, None])).prod(2), 1)
        return _Block(rows, grid[:, 0] * spacing, grid[:, 1] * spacing, weights)

    def _blur(self, cell: np.void, rows: Array) -> _Block:
        """Each grid point stands for the measurements nearest to it."""
        grid = _MEASUREMENTS * np.sqrt((cell["sd"] ** 2 + cell["x"] ** 2).max() + cell["noise"] ** 2)
        cuts = np.r_[-np.inf, (grid[1:] + grid[:-1]) / 2, np.inf]
        weights = np.diff(ndtr((cuts - self.x[rows, None]) / max(cell["noise"], 1e-9)))
        return _Block(rows, grid, np.zeros(len(grid)), weights)


def _simulate(model: Observer, values: Array, runs: Array, seed: int, edges: Array | None) -> tuple[Array, Array]:
    points = np.repeat(np.arange(len(values)), runs)
    base = keys(np.array([seed], np.uint64))
    for first in range(0, len(points), _MOST_AT_ONCE):
        chunk = points[first : first + _MOST_AT_ONCE]
        if edges is None:
            sample = model.simulate(values[points[:: len(points) // 2000 + 1]], seed).confidence
            edges = np.unique(np.sort(sample)[np.arange(1, _EDGES + 1) * len(sample) // (_EDGES + 1)])
        if first == 0:
            counts = np.zeros((len(values), values.shape[1], len(edges) + 2))
        simulation = model.simulate(values.take(chunk, 0), base + np.arange(first, first + len(chunk), dtype=np.uint64))
        _tally(chunk, simulation.choice, simulation.confidence, edges, counts)
    assert edges is not None
    return edges, counts.cumsum(2) / runs[:, None, None]


@jit
def _tally(points: Array, choices: Array, confidences: Array, edges: Array, counts: Array) -> None:
    for run in range(len(points)):
        low, span = 0, len(edges)
        while span > 1:  # a binary search without branches, which random confidences would mispredict
            half = span // 2
            low, span = low + half * (edges[low + half] < confidences[run]), span - half
        counts[points[run], choices[run], 1 + low + (edges[low] < confidences[run])] += 1
