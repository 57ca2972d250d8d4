"""The source's own route: inverse binomial sampling (PyIBS) inside Bayesian adaptive direct search (PyBADS).

It needs only a simulator, so it also fits any `Model` of the user's with `respond(trials, rng)`.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from cogzoo.compiled import Array
from cogzoo.fitting.likelihood import Prediction, Score
from cogzoo.fitting.search import spread_out
from cogzoo.fitting.space import Space
from cogzoo.fitting.uncertainty import Uncertainty, from_chances
from cogzoo.models.parameters import Parameters
from cogzoo.support.extras import require

REPEATS, SCORING_REPEATS = 10, 200
_FOR_SLOPES = 400  # draws for each trial
_FIRST_LOOK, _LONGER_LOOKS = 100, (10**4, 10**5, 10**6)  # draws for each trial
type Simulate = Callable[[Parameters, Array, np.random.Generator], Array]  # the responses in these rows


class IbsLikelihood:
    def __init__(
        self, space: Space, simulate: Simulate, responses: Array, n_responses: int, seed: int, effort: float
    ) -> None:
        require("fit", "pyibs", "pybads")
        self.space, self.simulate, self.seed, self.effort = space, simulate, seed, effort
        self.responses, self.n_responses = responses, n_responses
        self.counted = np.arange(len(responses))  # the trials that a fit counts

    def _estimator(self, rows: Array, seed: int, **options: float) -> Callable[..., tuple[float, float]]:
        """It takes the parameters' values in the order of `space.names`."""
        from pyibs import IBS

        def simulator(values: Array, trials: Array, rng: np.random.Generator) -> Array:
            return self.simulate(
                self.space.fixed | dict(zip(self.space.names, values, strict=True)), trials.ravel(), rng
            )

        return IBS(simulator, self.responses[rows], rows, vectorized=True, random_seed=seed, **options)

    def fit(self, starts: int) -> Parameters:
        from pybads import BADS
        from pyibs import IBSSamplingError

        size, count = len(self.space), len(self.counted)
        if size == 0:
            return self.space.fixed.copy()
        at_chance = count * np.log(self.n_responses)
        estimate = self._estimator(self.counted, self.seed, neg_logl_threshold=at_chance, max_iter=10**5)

        def target(point: Array) -> tuple[float, float]:
            parameters = self.space.parameters(point)
            try:
                value, sd = estimate([parameters[name] for name in self.space.names], REPEATS, additional_output="std")
            except IBSSamplingError:  # these parameters all but rule a response out
                return at_chance, 1.0
            return value, max(sd, 1e-3)

        options = {"uncertainty_handling": True, "specify_target_noise": True, "display": "off", "show_tips": False}
        options |= {"max_fun_evals": int(500 * size * self.effort), "random_seed": self.seed % 2**32}
        box = [np.full(size, edge) for edge in (0.0, 1.0, 0.05, 0.95)]
        points = [self.space.point().clip(0.06, 0.94), *(0.2 + 0.6 * spread_out(size, starts - 1, self.seed))]
        results = [BADS(target, point, *box, options=dict(options)).optimize() for point in points]
        return self.space.parameters(min(results, key=lambda result: result["fval"])["x"])

    def score(self, parameters: Parameters, chosen: Array | None = None, repeats: int = SCORING_REPEATS) -> Score:
        rows = np.arange(len(self.responses)) if chosen is None else np.flatnonzero(chosen)
        self._refuse_rare_responses(parameters, rows)
        estimate = self._estimator(rows, self.seed + 1000, max_iter=10**7)
        value, sd = estimate([parameters[name] for name in self.space.names], repeats, additional_output="std")
        return Score(-float(value), float(sd))

    def predict(self, parameters: Parameters, repeats: int, seed: int = 0) -> Prediction:
        rows, rng = np.arange(len(self.responses)), np.random.default_rng([self.seed, seed])
        return Prediction(self.simulate(parameters, np.tile(rows, repeats), rng).reshape(repeats, -1))

    def uncertainty(self, parameters: Parameters) -> Uncertainty:
        def chances(seed: int, parameters: Parameters) -> Array:
            hits = (self.predict(parameters, _FOR_SLOPES, seed).responses == self.responses).sum(0)
            return (hits + 1) / (_FOR_SLOPES + self.n_responses)

        return from_chances(self.space, parameters, 0.04, partial(chances, 1), partial(chances, 2))

    def _refuse_rare_responses(self, parameters: Parameters, rows: Array) -> None:
        """IBS draws until it meets each response, so one that the model all but never gives would take hours."""
        rng = np.random.default_rng(self.seed + 2000)
        drawn = self.simulate(parameters, rows.repeat(_FIRST_LOOK), rng).reshape(-1, _FIRST_LOOK)
        for row in rows[(drawn != self.responses[rows, None]).all(1)]:
            draws = (self.simulate(parameters, np.full(count, row), rng) for count in _LONGER_LOOKS)
            if not any(self.responses[row] in each for each in draws):
                raise ValueError(
                    f"the model never gave the response of trial {row + 1} in {_LONGER_LOOKS[-1]:,} draws, with "
                    f"{parameters}. IBS needs every response to be possible, so give the model a lapse rate"
                )
