"""The simulated likelihood of an observer of the colour clouds or the Gabors.

Confidence boundaries and the lapse rate are optimised separately for each simulation, since they do not affect it.
The search therefore runs over the few process and sensory parameters alone.
"""

from collections.abc import Callable
from typing import cast

import numpy as np
import pandas as pd

from cogzoo.agents.categorization import ObserverInTask
from cogzoo.compiled import Array
from cogzoo.envs.categorization import CategorizationTask
from cogzoo.fitting.categorization.report import best_report, score_of
from cogzoo.fitting.categorization.response_tables import ResponseTables
from cogzoo.fitting.categorization.table_search import TableSearch
from cogzoo.fitting.likelihood import Prediction, Score
from cogzoo.fitting.search import Region, refine, spread_out
from cogzoo.fitting.space import Space
from cogzoo.fitting.uncertainty import Uncertainty
from cogzoo.models import Bayes, Observer
from cogzoo.models.observer import BOUNDARIES, LEVELS, SensoryNoise
from cogzoo.models.parameters import Parameters
from cogzoo.randomness import derive_seeds, keys, streams

# Simulated runs for each trial, at an effort of 1.
_ROUGH, _FOR_SLOPES, _FINE, _LAST, _SCORING = 14, 40, 80, 400, 1200
_CHEAP_STEPS = 8  # where a run takes more steps than this, fewer runs are made
_REPLICATES = 12


class ObserverLikelihood:
    def __init__(self, space: Space, task: CategorizationTask, trials: pd.DataFrame, seed: int, effort: float) -> None:
        self.task, self.trials, self.seed = task, trials, seed
        self.tables = ResponseTables(task, trials)
        self.levels, self.chance = trials["confidence"].to_numpy()[self.tables.order] - 1, 1 / task.n_actions
        self.exact = self.tables.is_exact(space.model_class)
        self.space = space.without([*BOUNDARIES, "lapse"])
        self.search = TableSearch(space, _ForTableSearch(self), LEVELS, self.chance, seed)
        # A two-dimensional grid has more points to fill. Past a few thousand trials, the data outweigh the noise.
        dimensions = task.cells["dimensions"][self.tables.shown.cell].max()
        self.runs = effort * dimensions * min(max(len(trials), 400), (4000 * len(trials)) ** 0.5 + 400)

    def fit(self, starts: int) -> Parameters:
        if not self.search.report_is_free:
            return self.search.fit(starts, self._sensory_noise_by_bayes() if self.task.noise_is_the_observers else {})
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

        replicates = [chances(self.seed + 1000 + index) for index in range(1 if self.exact else _REPLICATES)]
        return score_of(np.array(replicates), model.lapse, self.chance)

    def uncertainty(self, parameters: Parameters) -> Uncertainty:
        return self.search.uncertainty(parameters)

    def predict(self, parameters: Parameters, repeats: int) -> Prediction:
        return Prediction(*predict(self._model(parameters), self.task, self.trials, self.seed, repeats))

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
        return self.space.parameters(point) | best_report(cdf, self.levels, self.chance).parameters(edges)


class _ForTableSearch:
    def __init__(self, likelihood: ObserverLikelihood) -> None:
        self.likelihood, self.ratings, self.is_exact = likelihood, likelihood.levels, likelihood.exact
        self.counts = np.ones(len(self.ratings))

    def cdf(self, parameters: Parameters, size: float, seed: int, edges: Array | int) -> tuple[Array, Array]:
        owner, model = self.likelihood, self.likelihood._model(parameters)
        return owner.tables.cdf(
            model, int(owner.runs * _FOR_SLOPES * size), seed, None if isinstance(edges, int) else edges
        )


def predict(
    model: Observer, task: CategorizationTask, trials: pd.DataFrame, seed: int, repeats: int = 1
) -> tuple[Array, Array]:
    """Actions and numbers of steps, each of the shape (repeats, trials), as the model's agent would play them."""
    shown = task.read(np.tile(task.observations(task.stimuli(trials)), (repeats, 1)))
    actions, runs = ObserverInTask(model, task).respond(
        shown, agent_streams(derive_seeds(seed, "fitting", len(shown.x)))
    )
    return actions.reshape(repeats, -1), runs.samples.reshape(repeats, -1)


def agent_streams(seeds: Array) -> Array:
    """The random streams that an agent has after `reset(seeds)`."""
    rows = streams(0, len(seeds))
    rows["stream"] = keys(seeds, 1)
    return rows
