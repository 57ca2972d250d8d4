"""The source's own route: inverse binomial sampling (PyIBS) inside Bayesian adaptive direct search (PyBADS).

It needs only a simulator, so it also fits any `Model` of the user's with `respond(trials, rng)`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from cogzoo.agents.observers import with_task_prior
from cogzoo.compiled import Array
from cogzoo.envs.categorization import encode, stimuli
from cogzoo.envs.categorization.recorded import Columns
from cogzoo.fitting.response_tables import task_of
from cogzoo.fitting.search import spread_out
from cogzoo.fitting.space import Space, free_parameters
from cogzoo.models import Observer
from cogzoo.support.extras import require

REPEATS, SCORING_REPEATS = 10, 200


class IbsFit:
    def __init__(self, model_class: Any, kind: str, trials: pd.DataFrame, seed: int, effort: float = 1) -> None:
        require("fit", "pyibs", "pybads")
        self.model_class, self.trials, self.seed, self.effort = model_class, trials, seed, effort
        self.space = Space(model_class, free_parameters(model_class, kind))
        self.units = np.arange(len(trials))
        if kind in ("color-clouds", "gabor"):
            self.task = task_of(kind, trials)
            self.stimuli, self.n_responses = self.task.read_trials(Columns(trials)), self.task.n_actions
            self.responses = encode(trials["choice"].to_numpy(), trials["confidence"].to_numpy())
        else:
            self.responses, self.n_responses = trials["choice" if kind == "urn" else "baiter"].to_numpy(), 2

    def _respond(self, parameters: dict[str, float], rows: Array, rng: np.random.Generator) -> Array:
        model = self.model_class(**parameters)
        if not isinstance(model, Observer):
            return model.respond(self.trials.iloc[rows], rng)
        cells, adds_noise = self.task.observer_cells(model)
        cell, x, y = (column[rows] for column in self.stimuli)
        if adds_noise:
            x = rng.normal(x, cells["noise"][cell])
        runs = with_task_prior(model, self.task).simulate(
            stimuli.log_likelihoods(cells, cell, x, y), rng.integers(2**63)
        )
        return model.report(runs, self.task.n_categories, rng.random(len(rows)))

    def _estimator(self, chosen: Array | None, seed: int, **options: Any) -> Any:
        """Takes the parameters' values in the order of `space.names`."""
        from pyibs import IBS

        rows = self.units if chosen is None else self.units[chosen]

        def simulator(values: Array, trials: Array, rng: np.random.Generator) -> Array:
            return self._respond(dict(zip(self.space.names, values, strict=True)), trials.ravel(), rng)

        return IBS(simulator, self.responses[rows], rows, vectorized=True, max_iter=10**7, random_seed=seed, **options)

    def fit(self, starts: int, chosen: Array | None = None) -> dict[str, float]:
        from pybads import BADS

        size, count = len(self.space), len(self.units if chosen is None else self.units[chosen])
        estimate = self._estimator(chosen, self.seed, neg_logl_threshold=count * np.log(self.n_responses))

        def target(point: Array) -> tuple[float, float]:
            value, sd = estimate(list(self.space.parameters(point).values()), REPEATS, additional_output="std")
            return value, max(sd, 1e-3)

        options = {"uncertainty_handling": True, "specify_target_noise": True, "display": "off", "show_tips": False}
        options |= {"max_fun_evals": int(500 * size * self.effort), "random_seed": self.seed % 2**32}
        box = [np.full(size, edge) for edge in (0.0, 1.0, 0.05, 0.95)]
        points = [self.space.point().clip(0.06, 0.94), *(0.2 + 0.6 * spread_out(size, starts - 1, self.seed))]
        results = [BADS(target, point, *box, options=dict(options)).optimize() for point in points]
        return self.space.parameters(min(results, key=lambda result: result["fval"])["x"])

    def refit(self, around: dict[str, float], folds: Sequence[Array]) -> list[dict[str, float]]:
        return [self.fit(1, fold) for fold in folds]

    def score(
        self, parameters: dict[str, float], held_out: Array | None = None, repeats: int = SCORING_REPEATS
    ) -> tuple[float, float]:
        values = [parameters[name] for name in self.space.names]
        value, sd = self._estimator(held_out, self.seed + 1000)(values, repeats, additional_output="std")
        return -float(value), float(sd)
