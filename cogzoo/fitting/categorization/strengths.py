"""How d, or the sensory noise, depends on a trial's strength."""

import numpy as np
import pandas as pd

from cogzoo.compiled import Array
from cogzoo.data.confidence.evidence import FREE_LEVELS
from cogzoo.fitting.space import Further
from cogzoo.models.parameters import Bounds, Parameters, Span


class Strengths:
    """A quantity that is free at each of a few levels of strength, and follows a power law over many."""

    def __init__(self, name: str, trials: pd.DataFrame, default: float, search: Span, power: float) -> None:
        strengths = trials["strength"].to_numpy() if "strength" in trials else np.ones(len(trials))
        self.levels, self.of_trial = np.unique(strengths, return_inverse=True)
        self.name, self.is_law, self.search = name, len(self.levels) > FREE_LEVELS, search
        self.unit = np.median(strengths) or strengths.mean()
        count = 1 if self.is_law else len(self.levels)
        self.names = [name] if count == 1 else [f"{name}_{level + 1}" for level in range(count)]
        if "strength_level" in trials:
            self.names = [f"{name}_{level}" for level in np.unique(trials["strength_level"])]
        self.further = dict.fromkeys(self.names, Further(default, Bounds((0, 3 * search[1]), search, True)))
        if self.is_law:
            self.further[f"{name}_power"] = Further(power, Bounds((-20, 20), (-6, 8), False))

    def at(self, parameters: Parameters, strengths: Array) -> Array:
        if not self.is_law:
            return np.array([parameters[name] for name in self.names])[np.searchsorted(self.levels, strengths)]
        ratio = np.maximum(strengths / self.unit, 1e-9)
        return np.minimum(parameters[self.name] * ratio ** parameters[f"{self.name}_power"], 3 * self.search[1])

    def knots(self, most: int) -> Array:
        """Strengths that stand for all: closer together where the trials are."""
        if not self.is_law or len(self.levels) <= most:
            return self.levels
        evenly = np.linspace(0, 1, most)
        return (2 * np.quantile(self.levels[self.of_trial], evenly) + self.levels[0] + evenly * np.ptp(self.levels)) / 3
