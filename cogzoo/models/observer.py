"""What the eight observers of categorization share: sensory noise, confidence boundaries and lapses."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cogzoo.compiled import Array
from cogzoo.models.confidence import check_log_likelihoods
from cogzoo.models.parameters import Model, Parameters, Span, parameter
from cogzoo.randomness import streams

MAX_STEPS = 1000
PIVOT_CONTRAST = 0.012  # fitting moves the noise at this contrast, which hardly depends on the exponent
LEVELS = 4  # of reported confidence
BOUNDARIES = ("b1", "b2", "b3")


class Simulation(NamedTuple):
    choice: Array  # from 0
    confidence: Array  # continuous, before the boundaries and lapses
    samples: Array  # steps taken; 0 for a model with no process


@dataclass(frozen=True, kw_only=True)
class SensoryNoise(Model):
    """A Gabor's measurement has variance floor + gain * contrast ** -exponent: the source's gamma, alpha, beta."""

    noise_floor: float = parameter(5.0, (0, 1e4), (0.2, 100), log=True)
    noise_gain: float = parameter(0.5, (0, 1e4), (1, 3000), log=True)  # searched at PIVOT_CONTRAST
    noise_exponent: float = parameter(1.0, (0, 8), (0.3, 5))

    def noise_sd(self, contrast: Array) -> Array:
        return np.sqrt(self.noise_floor + self.noise_gain * np.power(contrast, -self.noise_exponent))

    @classmethod
    def to_search(cls, parameters: Parameters) -> Parameters:
        if "noise_gain" not in parameters:
            return parameters
        exponent = parameters.get("noise_exponent", cls.noise_exponent)
        return parameters | {"noise_gain": parameters["noise_gain"] / PIVOT_CONTRAST**exponent}

    @classmethod
    def from_search(cls, values: Parameters) -> Parameters:
        if "noise_gain" not in values:
            return values
        exponent = values.get("noise_exponent", cls.noise_exponent)
        return values | {"noise_gain": values["noise_gain"] * PIVOT_CONTRAST**exponent}


@dataclass(frozen=True, kw_only=True)
class Observer(SensoryNoise, ABC):
    """A model of choice and confidence in categorization. `b1` to `b3` cut its confidence into four levels."""

    b1: float = parameter(0.6, (0, 100))
    b2: float = parameter(0.8, (0, 100))
    b3: float = parameter(0.95, (0, 100))
    lapse: float = parameter(0.0, (0, 1), (1e-4, 0.9))
    highest_boundary: ClassVar[float] = 1.0  # that a search over the boundaries needs to try

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.b1 <= self.b2 <= self.b3:
            raise ValueError(f"The confidence boundaries must be in order, b1 <= b2 <= b3, not {self.boundaries}.")

    @property
    def boundaries(self) -> tuple[float, float, float]:
        return self.b1, self.b2, self.b3

    @classmethod
    def search_range(cls, name: str) -> Span | None:
        return (0, cls.highest_boundary) if name in BOUNDARIES else super().search_range(name)

    @classmethod
    def from_search(cls, values: Parameters) -> Parameters:
        if values.keys() >= set(BOUNDARIES):
            values = values | dict(zip(BOUNDARIES, sorted(values[name] for name in BOUNDARIES), strict=True))
        return super().from_search(values)

    def simulate(self, log_likelihoods: ArrayLike, seed: ArrayLike | None = None) -> Simulation:
        """One decision for each row of true log-likelihoods. `seed` is one number, or one for each row."""
        values = check_log_likelihoods(log_likelihoods)
        out = Simulation(np.zeros(len(values), np.int64), np.zeros(len(values)), np.zeros(len(values), np.int64))
        if len(values):
            self._decide(values, streams(seed, len(values)), out)
        return out

    @abstractmethod
    def _decide(self, log_likelihoods: Array, rows: Array, out: Simulation) -> None: ...

    def report(self, simulation: Simulation, n_categories: int, uniform: Array) -> Array:
        """Responses as category * 4 + level, both from 0. `uniform` decides the lapses."""
        intended = simulation.choice * LEVELS + np.searchsorted(self.boundaries, simulation.confidence)
        if self.lapse == 0:
            return intended
        at_random = np.minimum(uniform / self.lapse, 1) * (n_categories * LEVELS)
        return np.where(uniform < self.lapse, at_random.astype(np.int64), intended)
