"""Every task draws a stimulus from one of a few Gaussian categories. A cell is one condition of that kind.

A stimulus has the coordinate x, on which any sensory noise falls, and the further coordinates y.
"""

import math
from functools import cache

import numpy as np

from cogzoo.compiled import Array, Record, inline, jit, record_type
from cogzoo.models.confidence import capacity
from cogzoo.models.observer import SensoryNoise
from cogzoo.randomness import below, normal


@cache
def cell_type(n_categories: int = 3, dimensions: int = 2) -> np.dtype:
    size = capacity(max(n_categories, dimensions + 1))
    return record_type(
        [
            ("n", "i8"),  # categories
            ("dimensions", "i8"),  # that tell the categories apart; the others are ignored
            ("x", "f8", size),  # category means
            ("y", "f8", (size, 1 if size == 3 else size)),
            ("sd", "f8", size),
            ("noise", "f8"),  # the SD of sensory noise on x
            ("precision", "f8", size),  # of a measurement
            ("log_peak", "f8", size),
            ("unit", "f8"),  # the stimulus is observed in these units
            ("shown", "i8"),  # how many of its coordinates are observed
            ("features", "f4", 6),  # the rest of the observation
        ]
    )


CELL = cell_type()
CLOUD_SD, DOTS_PER_CLOUD = 64.0, 375
CLOUD_CENTRES = {
    1: ((-96, 0, 96), (0, 0, 0)),
    2: ((-128, 0, 128), (0, 0, 0)),
    3: ((-96, -59, 96), (0, 0, 0)),
    4: ((-96, 59, 96), (0, 0, 0)),
    5: ((-64, 0, 64), (37, -74, 37)),
    6: ((-51, 0, 51), (30, -59, 30)),
    7: ((-64, -64, 64), (37, 0, 37)),
    8: ((-64, 64, 64), (37, 0, 37)),
}
GABOR_TASKS = {"A": ((-4, 4), (5, 5)), "B": ((0, 0), (3, 12))}  # means and SDs in degrees
CONTRASTS = np.exp(np.linspace(-2, -5.5, 6))  # for difficulty 1 to 6
DEGREES_PER_UNIT = 8.0


def cloud_cells() -> Array:
    """Configuration k is cell k - 1."""
    cells = np.zeros(len(CLOUD_CENTRES), CELL)
    centres = np.array(list(CLOUD_CENTRES.values()))
    cells["x"], cells["y"] = centres[:, 0], centres[:, 1, :, None]
    cells["n"], cells["sd"], cells["unit"], cells["shown"] = 3, CLOUD_SD, CLOUD_SD, 2
    cells["dimensions"] = 1 + cells["y"].any((1, 2))
    cells["features"] = centres.transpose(0, 2, 1).reshape(-1, 6) / CLOUD_SD
    return _with_likelihoods(cells)


def gabor_cells(noise: SensoryNoise | None) -> Array:
    """Task A at difficulty 1 to 6, then task B."""
    cells = np.zeros((len(GABOR_TASKS), len(CONTRASTS)), CELL)
    cells["n"], cells["dimensions"], cells["sd"], cells["unit"], cells["shown"] = 2, 1, 1, DEGREES_PER_UNIT, 1
    for index, (means, sds) in enumerate(GABOR_TASKS.values()):
        cells["x"][index, :, :2] = means
        cells["sd"][index, :, :2] = sds
        cells["features"][index, :, 0] = index
    cells["features"][:, :, 1] = np.linspace(1, 0, len(CONTRASTS))
    cells["noise"] = noise.noise_sd(CONTRASTS) if noise else 0
    return _with_likelihoods(cells.ravel())


def simplex(n_categories: int) -> Array:
    """(categories, categories - 1): points around 0 that are all 1 apart. For two, they are -1/2 and 1/2."""
    corners = np.zeros((n_categories, n_categories - 1))
    for count in range(1, n_categories):  # each axis sets one more corner against those before it
        corners[:count, count - 1], corners[count, count - 1] = -1, count
        corners[:, count - 1] /= math.sqrt(2 * count * (count + 1))
    return corners


def gaussian_cells(means: Array, sds: Array, noise: Array) -> Array:
    """From means (cells, categories, dimensions), SDs (cells, categories), and each cell's sensory noise."""
    count, categories, dimensions = means.shape
    cells = np.zeros(count, cell_type(categories, dimensions))
    cells["n"], cells["dimensions"], cells["shown"], cells["unit"] = categories, dimensions, dimensions, 1
    cells["x"][:, :categories], cells["y"][:, :categories, : dimensions - 1] = means[:, :, 0], means[:, :, 1:]
    cells["sd"], cells["noise"], cells["features"][:, 0] = 1, noise, np.linspace(0, 1, count)
    cells["sd"][:, :categories] = sds
    return _with_likelihoods(cells)


def _with_likelihoods(cells: Array) -> Array:
    cells["precision"] = 1 / (cells["sd"] ** 2 + cells["noise"][:, None] ** 2)
    cells["log_peak"] = cells["dimensions"][:, None] / 2 * np.log(cells["precision"] / (2 * math.pi))
    return cells


@inline
def draw_stimulus(game: Record, cell: Record) -> tuple[int, float]:
    """The category and x. The further coordinates go into `game.y`."""
    category = below(game, cell.n)
    x = cell.x[category] + cell.sd[category] * normal(game)
    for axis in range(min(len(game.y), cell.shown - 1)):
        game.y[axis] = cell.y[category, axis] + cell.sd[category] * normal(game)
    return category, x


@inline
def measure(random: Record, cell: Record, x: float) -> float:
    return x + cell.noise * normal(random) if cell.noise else x


@inline
def log_likelihood(cell: Record, category: int, x: float, y: Array) -> float:
    squared = (x - cell.x[category]) ** 2
    for axis in range(min(len(y), cell.dimensions - 1)):
        squared += (y[axis] - cell.y[category, axis]) ** 2
    return cell.log_peak[category] - 0.5 * cell.precision[category] * squared


@jit
def log_likelihoods(cells: Array, which: Array, x: Array, y: Array) -> Array:
    """(trials, categories), for each trial's cell and measurement."""
    out = np.empty((len(which), cells[0].n))
    for trial in range(len(which)):
        for category in range(cells[0].n):
            out[trial, category] = log_likelihood(cells[which[trial]], category, x[trial], y[trial])
    return out


def empirical_prior(cells: Array) -> tuple[float, float]:
    """The exact mean and SD of the true log-likelihoods, over these cells and all categories."""
    count = cells["n"][0]
    x, y, precision, log_peak = (cells[name][:, :count] for name in ("x", "y", "precision", "log_peak"))
    # Axes: cell, category drawn from, category scored. The squared distance is a scaled noncentral chi-square.
    dimensions, variance = cells["dimensions"][:, None, None], 1 / precision[:, :, None]
    offset = (x[:, :, None] - x[:, None]) ** 2 + ((y[:, :, None] - y[:, None]) ** 2).sum(-1)
    means = log_peak[:, None] - precision[:, None] / 2 * (dimensions * variance + offset)
    variances = precision[:, None] ** 2 / 4 * (2 * dimensions * variance**2 + 4 * variance * offset)
    return float(means.mean()), math.sqrt(variances.mean() + means.var())
