"""The settings of a categorization task with any Gaussian categories."""

import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.categorization.rules import MAX_OBSERVED
from cogzoo.envs.categorization.stimuli import empirical_prior, gaussian_cells, log_likelihoods, simplex
from cogzoo.envs.categorization.task import CategorizationTask, Stimuli
from cogzoo.envs.task import Question
from cogzoo.models.confidence import MAX_CATEGORIES
from cogzoo.models.observer import LEVELS, MAX_LEVELS, SensoryNoise
from cogzoo.support.table import Table

MAX_STRENGTHS = 64
_WIDEST = 300  # the categories' spread, in SDs of the narrowest; beyond it, log-likelihoods pass the models' limit
_NAMES = [*string.ascii_uppercase, *(f"A{letter}" for letter in string.ascii_uppercase)]
_CHOICE_KEYS, _RATING_KEYS = string.ascii_lowercase + "123456", "123456789xyz"


@dataclass(frozen=True)
class Categorization(CategorizationTask):
    """Each trial draws a level and a category. The level's `strength` multiplies the means, and its `noise` is added.

    Attributes:
        n_categories: By default, as many as `means` or `sds` has, or else 2.
        means: A number or a point for each category. By default they are all 1 apart, around 0.
        sds: One for all categories, or one for each.
        strength: One number, or one for each level.
        noise: The SD of sensory noise, for a stimulus of one dimension. One number, or one for each level.
        confidence_levels: The length of the rating scale.
    """

    n_categories: Any = None
    means: Any = None  # these four become tuples
    sds: Any = 1.0
    strength: Any = 1.0
    noise: Any = 0.0
    confidence_levels: int = LEVELS

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.whole("confidence_levels", self.confidence_levels, 2, MAX_LEVELS)
        means, sds = self._categories()
        strength, noise = _numbers("strength", self.strength, 0), _numbers("noise", self.noise, 0)
        levels = max(len(strength), len(noise))
        checks.whole("The number of levels", levels, 1, MAX_STRENGTHS)
        strength, noise = _one_each("strength", strength, levels, "level"), _one_each("noise", noise, levels, "level")
        if noise.any() and means.shape[1] > 1:
            raise ValueError("noise is for a stimulus of one dimension. With more, vary strength or sds.")
        extent = strength.max() * np.linalg.norm(means, axis=1).max() + 10 * np.hypot(sds.max(), noise.max())
        spread = strength.max() * np.linalg.norm(np.ptp(means, axis=0)) + 10 * sds.max()
        if extent > MAX_OBSERVED or spread > _WIDEST * sds.min():
            raise ValueError(
                f"Stimuli must stay within {MAX_OBSERVED:g} of 0, and within {_WIDEST} SDs of every category. "
                "Rescale means, sds, strength or noise."
            )
        settings = {"means": map(tuple, means.tolist()), "sds": sds.tolist()}
        for name, values in (settings | {"strength": strength.tolist(), "noise": noise.tolist()}).items():
            object.__setattr__(self, name, tuple(values))
        object.__setattr__(self, "n_categories", len(means))

    def _categories(self) -> tuple[Array, Array]:
        sds, count = _numbers("sds", self.sds, 1e-6), self.n_categories
        means = None if self.means is None else _numbers("means", self.means, -MAX_OBSERVED, axes=2)
        if count is None:
            count = max(len(sds), 2) if means is None else len(means)
        checks.whole("n_categories", count, 2, MAX_CATEGORIES)
        means = simplex(count) if means is None else means.reshape(len(means), -1)
        if len(means) != count:
            raise ValueError(f"There are {len(means)} means, so n_categories cannot be {count}.")
        checks.whole("The number of coordinates of a mean", means.shape[1], 1, MAX_CATEGORIES - 1)
        return means, _one_each("sds", sds, count, "category")

    @property
    def dimensions(self) -> int:
        return len(self.means[0])

    @cached_property
    def observation_space(self) -> spaces.Box:
        high = np.array([MAX_OBSERVED] * self.dimensions + [1], np.float32)
        return spaces.Box(np.append(-high[:-1], np.float32(0)), high)

    @cached_property
    def cells(self) -> Array:
        return gaussian_cells(np.multiply.outer(self.strength, self.means), np.array(self.sds), np.array(self.noise))

    @property
    def cells_in_play(self) -> list[int]:
        return list(range(len(self.strength)))

    def prior(self, noise: SensoryNoise) -> tuple[float, float]:
        return empirical_prior(self.cells)

    def draw_log_likelihoods(self, random: np.random.Generator, count: int) -> Array:
        """(trials, categories), for new trials."""
        level, category = random.integers(len(self.cells), size=count), random.integers(self.n_categories, size=count)
        means = np.multiply.outer(self.strength, self.means)[level, category]
        measured = random.normal(means, self.cells["precision"][level, category, None] ** -0.5)
        return log_likelihoods(self.cells, level, measured[:, 0].copy(), measured[:, 1:].copy())

    def read_columns(self, table: Table) -> dict[str, Array]:
        names = [f"x_{axis}" for axis in range(self.dimensions)]
        table.need(*names)
        columns = {name: table.numbers(name, -MAX_OBSERVED, MAX_OBSERVED) for name in names}
        if len(self.cells) == 1 and "level" not in table:
            return columns | {"level": np.ones(len(table), np.int64)}
        return columns | {"level": table.whole_numbers("level", 1, len(self.cells))}

    def stimuli(self, columns: Mapping[str, Array]) -> Stimuli:
        points = np.column_stack([columns[f"x_{axis}"] for axis in range(self.dimensions)]).astype(float)
        return Stimuli(np.asarray(columns["level"]) - 1, points[:, 0].copy(), points[:, 1:].copy())

    def columns(self, observations: Array) -> dict[str, Array]:
        shown = self.read(observations)
        columns = {name: np.full(len(shown.x), getattr(self, name)) for name in ("n_categories", "confidence_levels")}
        columns |= {"level": shown.cell + 1} | {f"x_{axis}": x for axis, x in enumerate([shown.x, *shown.y.T])}
        values = log_likelihoods(self.cells, *shown)
        return columns | {f"log_likelihood_{category}": column for category, column in enumerate(values.T)}

    def category_names(self) -> Sequence[str]:
        return [f"category {name}" for name in _NAMES[: self.n_categories]]

    def instructions(self) -> list[str]:
        if self.dimensions == 1:
            shown = "Each curve shows where one category's dots tend to fall. The black dot came from one of them."
        else:
            shown = "A hidden point came from one of them. The higher a category's bar, the better the point fits it."
        return [
            f"There are {self.n_categories} categories. {shown}\n\n"
            "Press the key of the category that you think it came from. Then say how sure you are, from 1 (a guess) "
            f"to {self.confidence_levels} (certain)."
        ]

    def describe(self, observation: Array) -> str:
        shown, names = self.read(observation[None]), self.category_names()
        if self.dimensions > 1:
            pairs = zip(names, log_likelihoods(self.cells, *shown)[0], strict=True)
            lines = [f"The point's log-likelihood under {name} is {value:.2f}." for name, value in pairs]
        else:
            cell = self.cells[shown.cell[0]]
            lines = [
                f"The dots of {name} fall around {mean:.4g}, with a standard deviation of {precision**-0.5:.4g}."
                for name, mean, precision in zip(names, cell["x"], cell["precision"], strict=False)
            ]
            lines.append(f"The black dot is at {shown.x[0]:.4g}.")
        return "\n".join([*lines, "Which category did it come from?"])

    def questions(self, observation: Array) -> list[Question]:
        ratings = {key: f"level {level}" for level, key in enumerate(_RATING_KEYS[: self.confidence_levels], 1)}
        return [
            Question("choice", "", dict(zip(_CHOICE_KEYS, self.category_names(), strict=False))),
            Question("confidence", "How sure are you?", ratings),
        ]


def _numbers(name: str, value: object, low: float, axes: int = 1) -> Array:
    try:
        array = np.array(value, float, ndmin=1)
    except TypeError, ValueError:
        array = np.array([np.nan])
    if array.ndim > axes or not array.size or not (np.isfinite(array) & (array >= low)).all():
        raise ValueError(f"{name} must be a list of numbers of at least {low:g}, not {value!r}.")
    return array


def _one_each(name: str, values: Array, count: int, owner: str) -> Array:
    if len(values) not in (1, count):
        raise ValueError(f"{name} must be one number, or one for each {owner}: {count}, not {len(values)}.")
    return np.broadcast_to(values, count)
