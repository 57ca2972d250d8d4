"""Fitting an observer of categorization.

The confidence boundaries and the lapse rate act after the simulation, so each table of responses is given its
best ones at once, and the search runs over the few process and sensory parameters alone.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from cogzoo.compiled import Array
from cogzoo.fitting.response_tables import ResponseTables, task_of
from cogzoo.fitting.search import Region, refine, spread_out
from cogzoo.fitting.space import BOUNDARIES, SENSORY, Space, free_parameters
from cogzoo.models import Bayes, Observer
from cogzoo.models.observer import LEVELS

# Simulated runs for each trial, at an effort of 1.
_ROUGH, _FINE, _LAST, _SCORING = 14, 80, 400, 1200
_CHEAP_STEPS = 8  # where a run takes more steps than this, fewer runs are made
_REPLICATES = 12
_MOVES = np.array([0, *np.outer([1, 2, 3, 5, 8, 13, 21], [-1, 1]).ravel()])
_LAPSES = Observer.bounds()["lapse"].search or (0, 1)
_NO_LIMIT = Observer.bounds()["b3"].valid[1]


class ObserverFit:
    def __init__(self, model_class: Any, kind: str, trials: pd.DataFrame, seed: int, effort: float) -> None:
        self.model_class, self.kind, self.trials, self.seed = model_class, kind, trials, seed
        self.tables = ResponseTables(task_of(kind, trials), trials)
        self.levels = trials["confidence"].to_numpy() - 1
        self.chance = 1 / self.tables.task.n_actions
        self.exact = self.tables.is_exact(model_class)
        names = free_parameters(model_class, kind)
        self.space = Space(model_class, [name for name in names if name not in (*BOUNDARIES, "lapse")])
        # A two-dimensional grid has more points to fill. Past a few thousand trials, the data outweigh the noise.
        dimensions = self.tables.task.cells["dimensions"][self.tables.cell].max()
        self.runs = effort * dimensions * min(max(len(trials), 400), (4000 * len(trials)) ** 0.5 + 400)
        self.units = np.arange(len(trials))  # cross-validation holds out single trials

    def fit(self, starts: int) -> dict[str, float]:
        everything = np.ones(len(self.levels), bool)
        if len(self.space) == 0:
            return self._complete(np.empty(0), everything)
        rough = self._objective(_ROUGH, everything)
        size = len(self.space)
        candidates = np.vstack([self.space.point(), 0.2 + 0.6 * spread_out(size, 6 * size, self.seed)])
        if self.kind == "gabor" and not self.exact:  # the exact observer finds the sensory noise sooner
            sensory = self.space.point(ObserverFit(Bayes, self.kind, self.trials, self.seed, 1)._explore())
            candidates = np.where(np.isin(self.space.names, SENSORY), sensory, candidates)
        best_first = candidates[np.argsort([rough(point) for point in candidates])]
        regions = [
            refine(self._objective(_ROUGH, everything, point), Region.around(point, 0.08), 24, 2, self.seed)
            for point in best_first[:starts]
        ]
        judge = self._objective(_FINE, everything)
        region = min(regions, key=lambda each: judge(each.centre))
        fine = self._objective(_FINE, everything, region.centre)
        region = refine(fine, Region(region.centre, region.axes * 0.6), 8, 2 + (size > 2), self.seed + 10)
        if self.exact:
            region = refine(fine, region, 2, 3, self.seed + 20)
        return self._complete(region.centre, everything)

    def _explore(self) -> dict[str, float]:
        objective = self._objective(_ROUGH, np.ones(len(self.levels), bool))
        return self.space.parameters(refine(objective, Region.around(self.space.point(), 0.1), 24, 4, self.seed).centre)

    def refit(self, around: dict[str, float], folds: Sequence[Array]) -> list[dict[str, float]]:
        """A fit to each subset of trials. They share one scatter of tables around the fit to all."""
        if len(self.space) == 0:
            return [self._complete(np.empty(0), fold) for fold in folds]
        costs: dict[bytes, list[float]] = {}
        runs = _FINE * self._thrift(self.model_class(**around))

        def cost(point: Array, index: int) -> float:
            if point.tobytes() not in costs:
                below = self._below(point, runs)[1]
                costs[point.tobytes()] = [self._profile(below[:, fold], self.levels[fold])[0] for fold in folds]
            return costs[point.tobytes()][index]

        centre = self.space.point(around)
        rough = self._objective(_ROUGH, np.ones(len(self.levels), bool), centre)
        region = Region(centre, refine(rough, Region.around(centre, 0.05), 8, 1, self.seed).axes)
        return [
            self._complete(refine(lambda point, i=i: cost(point, i), region, 8, 1, self.seed).centre, fold)  # type: ignore[misc]
            for i, fold in enumerate(folds)
        ]

    def score(self, parameters: dict[str, float], held_out: Array | None = None) -> tuple[float, float]:
        """The log-likelihood from fresh random numbers, with the jackknife's bias correction and standard error."""
        model = self.model_class(**parameters)
        trials = self.units if held_out is None else self.units[held_out]
        runs = int(self.runs * (_SCORING if held_out is None else _LAST) * self._thrift(model) / _REPLICATES)

        def chances(seed: int) -> Array:
            below = self.tables.below(model, runs, seed, np.array(model.boundaries))[1]
            return below[self.levels[trials] + 1, trials] - below[self.levels[trials], trials]

        def total(p: Array) -> Array:
            return np.log((1 - model.lapse) * p + model.lapse * self.chance).sum(-1)

        if self.exact:
            return float(total(chances(0))), 0.0
        replicates = np.array([chances(self.seed + 1000 + index) for index in range(_REPLICATES)])
        without_one = total(np.maximum(replicates.sum(0) - replicates, 0) / (_REPLICATES - 1))
        corrected = _REPLICATES * total(replicates.mean(0)) - (_REPLICATES - 1) * without_one.mean()
        return float(corrected), float(without_one.std() * (_REPLICATES - 1) ** 0.5)

    def _below(self, point: Array, runs: float) -> tuple[Array, Array]:
        return self.tables.below(self.model_class(**self.space.parameters(point)), int(self.runs * runs), self.seed)

    def _thrift(self, model: Observer) -> float:
        """The share of the usual runs to make."""
        return min(_CHEAP_STEPS / (1 + self.tables.mean_steps(model)), 1) ** 0.7

    def _objective(self, runs: float, chosen: Array, near: Array | None = None) -> Any:
        """The number of runs is fixed for the whole search, since fewer runs make a fit look worse."""
        if near is not None:
            runs *= self._thrift(self.model_class(**self.space.parameters(near)))
        return lambda point: self._profile(self._below(point, runs)[1][:, chosen], self.levels[chosen])[0]

    def _complete(self, point: Array, chosen: Array) -> dict[str, float]:
        edges, below = self._below(point, _LAST)
        _, cuts, lapse = self._profile(below[:, chosen], self.levels[chosen])
        boundaries = np.minimum(np.r_[0, edges, _NO_LIMIT][cuts[1:-1]], _NO_LIMIT).tolist()
        return self.space.parameters(point) | dict(zip(BOUNDARIES, boundaries, strict=True)) | {"lapse": lapse}

    def _profile(self, below: Array, levels: Array) -> tuple[float, Array, float]:
        """The negative log-likelihood at the best boundaries (as rows of `below`) and lapse, by coordinate descent."""
        parts = [np.ascontiguousarray(below[:, levels == level]) for level in range(LEVELS)]
        shares = np.cumsum([part.shape[1] for part in parts[:-1]]) / len(levels)
        overall = below.sum(1)
        cuts = np.r_[0, np.searchsorted(overall, shares * overall[-1]), len(below) - 1].clip(0, len(below) - 1)
        lapse = 0.05
        for _ in range(30):
            before = cuts.copy()
            for level in range(1, LEVELS):
                tries = np.clip(cuts[level] + _MOVES, cuts[level - 1], cuts[level + 1])
                lower, upper = parts[level - 1], parts[level]
                p = np.hstack([lower[tries] - lower[cuts[level - 1]], upper[cuts[level + 1]] - upper[tries]])
                cuts[level] = tries[np.log(p + lapse / (1 - lapse) * self.chance).sum(1).argmax()]
            p = np.concatenate([part[cuts[level + 1]] - part[cuts[level]] for level, part in enumerate(parts)])
            lapse, previous = best_lapse(p, self.chance), lapse
            if (cuts == before).all() and abs(lapse - previous) < 0.01:
                break
        return -float(np.log((1 - lapse) * p + lapse * self.chance).sum()), cuts, lapse


def best_lapse(p: Array, chance: float, limits: tuple[float, float] = _LAPSES) -> float:
    """The lapse rate that best explains responses of probability `p`. The log-likelihood is concave in it."""

    def slope(lapse: float) -> float:
        return ((chance - p) / (p + lapse * (chance - p))).sum()

    low, high = limits
    return low if slope(low) <= 0 else high if slope(high) >= 0 else brentq(slope, low, high, xtol=1e-6)
