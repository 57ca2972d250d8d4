"""Fitting the models whose likelihood is exact and smooth: BLE, WSLS and the urn observer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from cogzoo.compiled import Array
from cogzoo.data.zombie_escape import formal
from cogzoo.fitting.search import spread_out
from cogzoo.fitting.space import Space, free_parameters
from cogzoo.models import BLE, UrnObserver
from cogzoo.models.roles import histories


class ExactFit(ABC):
    units: Array  # for each trial, the unit that cross-validation holds out

    def __init__(self, model_class: Any, seed: int) -> None:
        self.model_class, self.seed = model_class, seed
        self.space = Space(model_class, free_parameters(model_class, ""))

    @abstractmethod
    def chances(self, parameters: dict[str, float]) -> Array:
        """The probability of what was chosen on each trial."""

    def score(self, parameters: dict[str, float], held_out: Array | None = None) -> tuple[float, float]:
        chances = self.chances(parameters)
        return float(np.log(np.maximum(chances if held_out is None else chances[held_out], 1e-300)).sum()), 0.0

    def fit(self, starts: int) -> dict[str, float]:
        size = len(self.space)
        scattered = sorted(0.1 + 0.8 * spread_out(size, 8 * size, self.seed), key=self._cost) if starts > 1 else []
        return self._descend([self.space.point(), *scattered][:starts], None)

    def refit(self, around: dict[str, float], folds: Sequence[Array]) -> list[dict[str, float]]:
        return [self._descend([self.space.point(), self.space.point(around)], fold) for fold in folds]

    def _cost(self, point: Array, chosen: Array | None = None) -> float:
        return -self.score(self.space.parameters(point), chosen)[0]

    def _descend(self, starts: Sequence[Array], chosen: Array | None) -> dict[str, float]:
        bounds, options = [(0, 1)] * len(self.space), {"eps": 1e-5, "ftol": 2e-6, "maxiter": 120}
        results = [minimize(self._cost, at, (chosen,), "L-BFGS-B", bounds=bounds, options=options) for at in starts]
        return self.space.parameters(min(results, key=lambda result: result.fun).x)


class RoleFit(ExactFit):
    """Formal conditions only, as in the source. Recovery adds `intended_baiter`, which is then the choice."""

    def __init__(self, model_class: Any, trials: pd.DataFrame, seed: int) -> None:
        super().__init__(model_class, seed)
        trials = formal(trials)
        first = (trials["trial"] == 1).to_numpy()
        self.known, self.units = histories(trials["baiter"], trials["margin"], first), first.cumsum() - 1
        self.choices = trials.get("intended_baiter", trials["baiter"]).to_numpy(int)
        self._p_wins = lru_cache(maxsize=16)(lambda prior: BLE(*prior).p_wins(self.known))

    def chances(self, parameters: dict[str, float]) -> Array:
        model = self.model_class(**parameters)
        if isinstance(model, BLE):
            return model.p_baiter(self.known, self.choices, self._p_wins(model.prior))
        return model.p_baiter(self.known, self.choices)


def urn_evidence(trials: pd.DataFrame) -> tuple[Array, Array, Array]:
    return (
        trials["own_red"].to_numpy(),
        trials.filter(like="chose_red_").to_numpy(),
        trials.filter(like="confident_").to_numpy(),
    )


class UrnFit(ExactFit):
    """The observer is ideal, so only its choice rule is free."""

    def __init__(self, uses: str, trials: pd.DataFrame, seed: int) -> None:
        super().__init__(UrnObserver, seed)
        settings = trials[["sample_size", "k_red", "k_conf"]].drop_duplicates()
        if len(settings) > 1 or trials.filter(like="chose_red_").isna().any(axis=None):
            raise ValueError("the urn's settings differ between this participant's trials")
        size, k_red, k_conf = settings.iloc[0]
        self.p_red = UrnObserver(int(size), k_red, k_conf, uses).p_red(*urn_evidence(trials))
        self.chose_red, self.units = (trials["choice"] == 0).to_numpy(), np.arange(len(trials))

    def chances(self, parameters: dict[str, float]) -> Array:
        p = UrnObserver(**parameters).p_choose_red(self.p_red)  # type: ignore[arg-type]
        return np.where(self.chose_red, p, 1 - p)
