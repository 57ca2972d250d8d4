"""Minimising a slightly rough function of a few parameters on the unit cube.

Each round scatters points around a centre, fits a quadratic to them, and moves to its minimum. The regression
averages out the roughness that simulation leaves, and its curvature shapes the next round's scatter.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear
from scipy.stats import norm, qmc

from cogzoo.compiled import Array

Objective = Callable[[Array], float]
_LONGEST_MOVE = 2.5  # in units of the scatter
_WIDEST_SCATTER = 0.15  # of the cube


class Region(NamedTuple):
    centre: Array
    axes: Array  # one a column: a point is centre + axes @ z, for z about standard normal

    @classmethod
    def around(cls, centre: Array, radius: float) -> Region:
        return cls(centre, radius * np.eye(len(centre)))


def spread_out(dimensions: int, count: int, seed: int) -> Array:
    return qmc.Halton(dimensions, seed=seed).random(count)


def refine(objective: Objective, region: Region, curvature: float, rounds: int, seed: int) -> Region:
    """The scatter is resized so that the objective's curvature along each of its axes is `curvature`."""
    size = len(region.centre)
    rows, columns = np.triu_indices(size)
    points, values = np.empty((0, size)), np.empty(0)
    for turn in range(rounds):
        half = norm.ppf(0.02 + 0.96 * spread_out(size, len(rows) + size + 1, seed + turn))
        fresh = np.clip(region.centre + np.vstack([np.zeros(size), half, -half]) @ region.axes.T, 0, 1)
        points, values = np.vstack([points, fresh]), np.r_[values, [objective(point) for point in fresh]]
        z = np.linalg.solve(region.axes, (points - region.centre).T).T
        # Far points and poor ones count for less, since a quadratic fits only near the minimum.
        weights = 1 / (1 + (values - values.min()) / (2 * curvature * size)) / (1 + ((z**2).sum(1) / (3 * size)) ** 2)
        terms = np.column_stack([np.ones(len(z)), z, z[:, rows] * z[:, columns]])
        fitted = np.linalg.lstsq(terms * weights[:, None], (values - values.min()) * weights, rcond=1e-6)[0]
        hessian = np.zeros((size, size))
        hessian[rows, columns] = fitted[1 + size :]
        bends, directions = np.linalg.eigh(hessian + hessian.T)
        bends = np.maximum(bends, curvature / 6)
        centre = _step(region, directions.T @ fitted[1 : 1 + size], bends, directions)
        if objective(centre) > values.min() + curvature:
            centre = points[values.argmin()]
        turned, lengths, _ = np.linalg.svd(region.axes @ directions * np.clip(np.sqrt(curvature / bends), 0.3, 2))
        region = Region(centre, turned * np.minimum(lengths, _WIDEST_SCATTER))
    return region


def _step(region: Region, slopes: Array, bends: Array, directions: Array) -> Array:
    """The quadratic's minimum inside the cube, no further off than the scatter can vouch for."""
    to_z = directions.T @ np.linalg.inv(region.axes)
    limits = (-region.centre, 1 - region.centre)
    move = lsq_linear(np.sqrt(bends)[:, None] * to_z, -slopes / np.sqrt(bends), limits, method="bvls").x
    return np.clip(region.centre + move / max(np.linalg.norm(to_z @ move) / _LONGEST_MOVE, 1), 0, 1)
