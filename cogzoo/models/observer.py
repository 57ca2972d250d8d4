"""What the eight observers of categorization share: sensory noise, confidence boundaries and lapses."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.models.confidence import check_log_likelihoods
from cogzoo.models.parameters import Model, Parameters, Span, parameter
from cogzoo.randomness import streams

MAX_STEPS = 1000
PIVOT_CONTRAST = 0.012  # fitting moves the noise at this contrast, which hardly depends on the exponent
LEVELS, MAX_LEVELS = 4, 12  # of reported confidence: the usual number, and the most
BOUNDARIES = ("b1", "b2", "b3")


def boundary_names(levels: int) -> list[str]:
    return [f"b{level}" for level in range(1, levels)]


def bias_names(n_categories: int) -> list[str]:
    return [f"bias_{category}" for category in range(1, n_categories)]


def is_of_perception(name: str) -> bool:
    """Whether a fitted parameter says how good a person's evidence was, which in play is the environment's to say."""
    return bool(re.fullmatch(r"(d|sensory_sd)(_\d+|_power)?", name))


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
    """A model of choice and confidence in categorization. `b1` to `b3` cut its confidence into four levels.

    Attributes:
        all_boundaries: For a scale of another length, its boundaries, which take the place of `b1` to `b3`.
        bias: A log prior for each category, which is added to its log-likelihood.
    """

    b1: float = parameter(0.6, (0, 100))
    b2: float = parameter(0.8, (0, 100))
    b3: float = parameter(0.95, (0, 100))
    lapse: float = parameter(0.0, (0, 1), (1e-4, 0.9))
    all_boundaries: tuple[float, ...] = ()
    bias: tuple[float, ...] = ()
    highest_boundary: ClassVar[float] = 1.0  # that a search over the boundaries needs to try

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, values, low in (("A confidence boundary", self.all_boundaries, 0), ("A bias", self.bias, -100)):
            for value in values:
                checks.number(name, value, low, 100)
        if list(self.boundaries) != sorted(self.boundaries):
            raise ValueError(f"The confidence boundaries must be in order, b1 <= b2 <= b3, not {self.boundaries}.")

    @property
    def boundaries(self) -> tuple[float, ...]:
        return tuple(self.all_boundaries) or (self.b1, self.b2, self.b3)

    @classmethod
    def for_task(cls, parameters: Mapping[str, Any], n_categories: int, levels: int) -> Self:
        """As `named`, but it also takes `b4` and so on for a longer scale, and `bias_1` and so on.

        A bias is relative to category 0. Boundaries that are not given are spread as the class's own three are.
        """
        rest, boundaries, biases = dict(parameters), boundary_names(levels), bias_names(n_categories)
        for name in rest:
            if re.fullmatch(r"(b|bias_)\d+", name) and name not in (*boundaries, *biases):
                raise ValueError(
                    f"With {n_categories} categories and {levels} levels of confidence there is no {name}."
                )
        if levels != LEVELS:
            defaults = cls.default_boundaries(levels)
            rest.setdefault("all_boundaries", tuple(rest.pop(name, defaults[name]) for name in boundaries))
        if rest.keys() & biases:
            rest["bias"] = (0.0, *(rest.pop(name, 0.0) for name in biases))
        model = cls.named(rest)
        if len(model.boundaries) != levels - 1 or len(model.bias) not in (0, n_categories):
            raise ValueError(
                f"This task needs {levels - 1} boundaries, and a bias for all {n_categories} categories or none."
            )
        return model

    @classmethod
    def default_boundaries(cls, levels: int) -> Parameters:
        places = [1.0] if levels == 2 else np.linspace(0, 2, levels - 1)
        return dict(
            zip(boundary_names(levels), np.interp(places, range(3), [cls.b1, cls.b2, cls.b3]).tolist(), strict=True)
        )

    def with_prior(self, mean: float, sd: float) -> Self:
        """This observer in a task whose log-likelihoods have this mean and SD."""
        return self

    @classmethod
    def search_range(cls, name: str) -> Span | None:
        return (0, cls.highest_boundary) if name in boundary_names(MAX_LEVELS) else super().search_range(name)

    @classmethod
    def from_search(cls, values: Parameters) -> Parameters:
        names = [name for name in boundary_names(MAX_LEVELS) if name in values]
        values = values | dict(zip(names, sorted(values[name] for name in names), strict=True))
        return super().from_search(values)

    def simulate(self, log_likelihoods: ArrayLike, seed: ArrayLike | None = None) -> Simulation:
        """One decision for each row of true log-likelihoods. `seed` is one number, or one for each row."""
        values = check_log_likelihoods(log_likelihoods)
        if self.bias:
            values = values + (np.array(self.bias) - np.mean(self.bias))
        out = Simulation(np.zeros(len(values), np.int64), np.zeros(len(values)), np.zeros(len(values), np.int64))
        if len(values):
            self._decide(values, streams(seed, len(values)), out)
            if not 0 <= out.choice.min() <= out.choice.max() < values.shape[1]:
                raise ValueError(f"{type(self).__name__} chose a category that the task does not have.")
        return out

    @abstractmethod
    def _decide(self, log_likelihoods: Array, rows: Array, out: Simulation) -> None: ...

    def report(self, simulation: Simulation, n_categories: int, uniform: Array) -> Array:
        """Responses as category * levels + level, both from 0. `uniform` decides the lapses."""
        levels = len(self.boundaries) + 1
        intended = simulation.choice * levels + np.searchsorted(self.boundaries, simulation.confidence)
        if self.lapse == 0:
            return intended
        at_random = np.minimum(uniform / self.lapse, 1) * (n_categories * levels)
        return np.where(uniform < self.lapse, at_random.astype(np.int64), intended)
