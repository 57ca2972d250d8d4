"""The simulated likelihood of an observer of categorization.

Confidence boundaries and the lapse rate are optimised separately for each simulation, since they do not affect it.
The search therefore runs over the few process and sensory parameters alone.
"""

from collections.abc import Callable
from typing import cast

import numpy as np
import pandas as pd

from cogzoo.compiled import Array
from cogzoo.envs.categorization import Categorization
from cogzoo.fitting.categorization.report import best_report
from cogzoo.fitting.categorization.response_tables import ResponseTables
from cogzoo.fitting.likelihood import Score
from cogzoo.fitting.search import Region, refine, spread_out
from cogzoo.fitting.space import Space
from cogzoo.models import Bayes, Observer
from cogzoo.models.observer import BOUNDARIES, SensoryNoise
from cogzoo.models.parameters import Parameters

# Simulated runs for each trial, at an effort of 1.
_ROUGH, _FINE, _LAST, _SCORING = 14, 80, 400, 1200
_CHEAP_STEPS = 8  # where a run takes more steps than this, fewer runs are made
_REPLICATES = 12
_NO_LIMIT = Observer.bounds()["b3"].valid[1]


class ObserverLikelihood:
    def __init__(self, space: Space, task: Categorization, trials: pd.DataFrame, seed: int, effort: float) -> None:
        self.task, self.trials, self.seed = task, trials, seed
        self.tables = ResponseTables(task, trials)
        self.levels, self.chance = trials["confidence"].to_numpy()[self.tables.order] - 1, 1 / task.n_actions
        self.exact = self.tables.is_exact(space.model_class)
        self.space = Space(space.model_class, [name for name in space.names if name not in (*BOUNDARIES, "lapse")])
        # A two-dimensional grid has more points to fill. Past a few thousand trials, the data outweigh the noise.
        dimensions = task.cells["dimensions"][self.tables.shown.cell].max()
        self.runs = effort * dimensions * min(max(len(trials), 400), (4000 * len(trials)) ** 0.5 + 400)

    def fit(self, starts: int) -> Parameters:
        size = len(self.space)
        if size == 0:
            return self._with_boundaries(np.empty(0))
        rough = self._objective(_ROUGH)
        candidates = np.vstack([self.space.point(), 0.2 + 0.6 * spread_out(size, 6 * size, self.seed)])
        if self.task.noise_is_the_observers and not self.exact:
            is_sensory = np.isin(self.space.names, list(SensoryNoise.bounds()))
            candidates = np.where(is_sensory, self.space.point(self._sensory_noise_by_bayes()), candidates)
        best_first = candidates[np.argsort([rough(point) for point in candidates])]
        regions = [
            refine(self._objective(_ROUGH, point), Region.around(point, 0.08), 24, 2, self.seed)
            for point in best_first[:starts]
        ]
        judge = self._objective(_FINE)
        region = min(regions, key=lambda each: judge(each.centre))
        fine = self._objective(_FINE, region.centre)
        region = refine(fine, Region(region.centre, region.axes * 0.6), 8, 3 if size > 2 else 2, self.seed + 10)
        if self.exact:
            region = refine(fine, region, 2, 3, self.seed + 20)
        return self._with_boundaries(region.centre)

    def _sensory_noise_by_bayes(self) -> Parameters:
        """The exact observer finds the sensory noise sooner than a simulated one."""
        space = Space(Bayes, [*SensoryNoise.bounds(), "decision_noise"])
        objective = ObserverLikelihood(space, self.task, self.trials, self.seed, 1)._objective(_ROUGH)
        return space.parameters(refine(objective, Region.around(space.point(), 0.1), 24, 4, self.seed).centre)

    def score(self, parameters: Parameters, chosen: Array | None = None) -> Score:
        """From fresh random numbers, with the jackknife's bias correction and standard error."""
        model = self._model(parameters)
        trials = np.arange(len(self.levels)) if chosen is None else np.flatnonzero(chosen[self.tables.order])
        runs = int(self.runs * (_SCORING if chosen is None else _LAST) * self._share_of_runs(model) / _REPLICATES)

        def chances(seed: int) -> Array:
            cdf = self.tables.cdf(model, runs, seed, np.array(model.boundaries))[1]
            return cdf[trials, self.levels[trials] + 1] - cdf[trials, self.levels[trials]]

        def total(p: Array) -> Array:
            return np.log((1 - model.lapse) * p + model.lapse * self.chance).sum(-1)

        if self.exact:
            return Score(float(total(chances(0))), 0.0)
        replicates = np.array([chances(self.seed + 1000 + index) for index in range(_REPLICATES)])
        without_one = total(np.maximum(replicates.sum(0) - replicates, 0) / (_REPLICATES - 1))
        corrected = _REPLICATES * total(replicates.mean(0)) - (_REPLICATES - 1) * without_one.mean()
        return Score(float(corrected), float(without_one.std() * (_REPLICATES - 1) ** 0.5))

    def _model(self, parameters: Parameters) -> Observer:
        return cast(Observer, self.space.model_class(**parameters))

    def _cdf(self, point: Array, runs: float) -> tuple[Array, Array]:
        return self.tables.cdf(self._model(self.space.parameters(point)), int(self.runs * runs), self.seed)

    def _share_of_runs(self, model: Observer) -> float:
        """Below 1 for a model whose runs take many steps."""
        return min(_CHEAP_STEPS / (1 + self.tables.mean_steps(model)), 1) ** 0.7

    def _objective(self, runs: float, near: Array | None = None) -> Callable[[Array], float]:
        """The number of runs is fixed for the whole search, since fewer runs make a fit look worse."""
        if near is not None:
            runs *= self._share_of_runs(self._model(self.space.parameters(near)))
        return lambda point: best_report(self._cdf(point, runs)[1], self.levels, self.chance).cost

    def _with_boundaries(self, point: Array) -> Parameters:
        edges, cdf = self._cdf(point, _LAST)
        _, cuts, lapse = best_report(cdf, self.levels, self.chance)
        boundaries = np.minimum(np.r_[0, edges, _NO_LIMIT][cuts[1:-1]], _NO_LIMIT).tolist()
        return self.space.parameters(point) | dict(zip(BOUNDARIES, boundaries, strict=True)) | {"lapse": lapse}
