"""Fitting a model whose likelihood is exact and smooth."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from cogzoo.compiled import Array
from cogzoo.data.layout import Layout
from cogzoo.fitting.likelihood import HELD_OUT, Prediction, Score
from cogzoo.fitting.search import spread_out
from cogzoo.fitting.space import Space
from cogzoo.fitting.uncertainty import Uncertainty, from_chances
from cogzoo.models.parameters import Parameters
from cogzoo.models.tables import draw_responses, response_probabilities

_STEP = 0.005  # of a parameter's range, for slopes


class ExactLikelihood(ABC):
    def __init__(self, space: Space, responses: Array, seed: int) -> None:
        self.space, self.responses, self.seed = space, responses, seed
        self.counted: Array | None = None  # the trials that a fit counts, if not all

    @abstractmethod
    def probabilities(self, parameters: Parameters) -> Array:
        """(trials, responses)"""

    def chances(self, parameters: Parameters) -> Array:
        """The probability of what was chosen on each trial."""
        return self.probabilities(parameters)[np.arange(len(self.responses)), self.responses]

    def uncertainty(self, parameters: Parameters) -> Uncertainty:
        return from_chances(self.space, parameters, _STEP, self.chances)

    def predict(self, parameters: Parameters, repeats: int) -> Prediction:
        table, rng = self.probabilities(parameters), np.random.default_rng(self.seed)
        return Prediction(np.array([draw_responses(table, rng) for _ in range(repeats)]))

    def score(self, parameters: Parameters, chosen: Array | None = None) -> Score:
        chances = self.chances(parameters)
        return Score(float(np.log(np.maximum(chances if chosen is None else chances[chosen], 1e-300)).sum()), 0.0)

    def fit(self, starts: int) -> Parameters:
        size = len(self.space)
        if size == 0:
            return self.space.fixed.copy()
        scattered = (
            0.1 + 0.8 * spread_out(size, max(8 * size, starts), self.seed) if starts > 1 else np.empty((0, size))
        )
        return self.descend([self.space.point(), *sorted(scattered, key=self.cost)][:starts])

    def cost(self, point: Array) -> float:
        return -self.score(self.space.parameters(point), self.counted).log_likelihood

    def descend(self, starts: Sequence[Array]) -> Parameters:
        bounds, options = [(0, 1)] * len(self.space), {"eps": 1e-5, "ftol": 2e-6, "maxiter": 120}
        results = [minimize(self.cost, start, method="L-BFGS-B", bounds=bounds, options=options) for start in starts]
        return self.space.parameters(min(results, key=lambda result: result.fun).x)


class TableLikelihood(ExactLikelihood):
    """Of a user's model with `response_probabilities`."""

    def __init__(self, space: Space, layout: Layout, trials: pd.DataFrame, responses: Array, seed: int) -> None:
        super().__init__(space, responses, seed)
        self.trials, self.count = trials.drop(columns=HELD_OUT, errors="ignore"), layout.responses(trials)[1]
        self.counted = ~trials[HELD_OUT].to_numpy() if HELD_OUT in trials else None
        self._refuse_peeking(layout)

    def probabilities(self, parameters: Parameters) -> Array:
        return response_probabilities(self.space.model_class(**parameters), self.trials, self.count)

    def fit(self, starts: int) -> Parameters:
        parameters = super().fit(starts)
        if (impossible := self.chances(parameters) == 0).any():
            raise ValueError(
                f"the model rules out the response of trial {impossible.argmax() + 1}. Give it a lapse rate"
            )
        return parameters

    def _refuse_peeking(self, layout: Layout) -> None:
        """A model that learns from a trial before it predicts that trial would beat every honest one."""
        changed = layout.responses(self.trials)[0].copy()
        changed[-1] = (changed[-1] + self.count // 2 + (self.count > 2)) % self.count  # another choice and rating
        tables = self.trials, self.trials.assign(**layout.response_columns(self.trials, changed))
        somewhere = np.random.default_rng(0).uniform(0.55, 0.7, len(self.space))  # a default of 0 could hide it
        model = self.space.model_class(**self.space.parameters(somewhere))
        before, after = (response_probabilities(model, each, self.count) for each in tables)
        if not np.allclose(before, after):
            raise ValueError(
                f"{type(model).__name__}.response_probabilities changes with the last trial's response. A trial's "
                "probabilities may use only the responses before it."
            )
