"""Fitting a model whose likelihood is exact and smooth."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from cogzoo.compiled import Array
from cogzoo.fitting.likelihood import Score
from cogzoo.fitting.search import spread_out
from cogzoo.fitting.space import Space
from cogzoo.models.parameters import Parameters


class ExactLikelihood(ABC):
    def __init__(self, space: Space, seed: int) -> None:
        self.space, self.seed = space, seed

    @abstractmethod
    def chances(self, parameters: Parameters) -> Array:
        """The probability of what was chosen on each trial."""

    def score(self, parameters: Parameters, chosen: Array | None = None) -> Score:
        chances = self.chances(parameters)
        return Score(float(np.log(np.maximum(chances if chosen is None else chances[chosen], 1e-300)).sum()), 0.0)

    def fit(self, starts: int) -> Parameters:
        size = len(self.space)
        if size == 0:
            return {}
        scattered = (
            0.1 + 0.8 * spread_out(size, max(8 * size, starts), self.seed) if starts > 1 else np.empty((0, size))
        )
        return self.descend([self.space.point(), *sorted(scattered, key=self.cost)][:starts])

    def cost(self, point: Array) -> float:
        return -self.score(self.space.parameters(point)).log_likelihood

    def descend(self, starts: Sequence[Array]) -> Parameters:
        bounds, options = [(0, 1)] * len(self.space), {"eps": 1e-5, "ftol": 2e-6, "maxiter": 120}
        results = [minimize(self.cost, start, method="L-BFGS-B", bounds=bounds, options=options) for start in starts]
        return self.space.parameters(min(results, key=lambda result: result.fun).x)
