"""The settings of the two categorization tasks, and how their observations and actions are laid out."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.categorization import stimuli
from cogzoo.envs.categorization.recorded import Columns
from cogzoo.envs.categorization.rules import MAX_OBSERVED
from cogzoo.envs.game import Task
from cogzoo.models.observer import LEVELS, SensoryNoise

MAX_NOISE_SD = 1000.0


def encode(category: Any, confidence: Any) -> Any:
    """The action for a category from 0 and a confidence from 1 to 4."""
    return category * LEVELS + confidence - 1


def decode(action: Any) -> tuple[Any, Any]:
    return action // LEVELS, action % LEVELS + 1


@dataclass(frozen=True)
class Categorization(Task):
    reward: str = "accuracy"
    averaged = ("p_correct", "confidence")
    yardstick = "p_correct"
    n_categories: ClassVar[int]

    def __post_init__(self) -> None:
        checks.one_of("reward", self.reward, ["accuracy", "score"])

    @property
    @abstractmethod
    def cells(self) -> Array:
        """Every cell of the task, with the noise that the environment adds."""

    @property
    @abstractmethod
    def cells_in_play(self) -> list[int]: ...

    @abstractmethod
    def observer_cells(self, noise: SensoryNoise) -> tuple[Array, bool]:
        """The cells by which an observer reckons likelihoods, and whether it must add their noise itself."""

    @abstractmethod
    def prior(self, noise: SensoryNoise) -> tuple[float, float]:
        """The mean and SD of the log-likelihoods that such an observer meets."""

    @abstractmethod
    def read_trials(self, columns: Columns) -> tuple[Array, Array, Array]:
        """The cell, x and y of recorded trials."""

    @abstractmethod
    def columns(self, observations: Array) -> dict[str, Array]:
        """Observations as the columns of recorded trials."""

    def show(self, trials: Any) -> Array:
        """Recorded trials as observations, with no noise added."""
        cell, x, y = self.read_trials(Columns(trials))
        stimulus = np.column_stack([x, y])[:, : self.cells["shown"][0]] / self.cells["unit"][0]
        return np.column_stack([stimulus, self._features[cell]]).astype(np.float32)

    @property
    def n_actions(self) -> int:
        return self.n_categories * LEVELS

    @cached_property
    def _features(self) -> Array:
        return self.cells["features"][:, : self.observation_space.shape[0] - self.cells["shown"][0]]

    def read(self, observations: Array) -> tuple[Array, Array, Array]:
        """The cell, x and y that observations show."""
        shown, unit = self.cells["shown"][0], self.cells["unit"][0]
        features = self._features
        closeness = observations[:, shown:] @ features.T - (features**2).sum(1) / 2
        x, y = observations[:, :2].T.astype(float, order="C") * unit
        return closeness.argmax(1), x, y * (shown - 1)


@dataclass(frozen=True)
class ColorClouds(Categorization):
    configuration: Any = "all"
    n_categories = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        chosen = _listed("configuration", self.configuration, "all", stimuli.CLOUD_CENTRES)
        object.__setattr__(self, "configuration", chosen)

    @cached_property
    def observation_space(self) -> spaces.Box:
        high = np.array([MAX_OBSERVED] * 2 + [2] * 6, np.float32)
        return spaces.Box(-high, high)

    @cached_property
    def cells(self) -> Array:
        return stimuli.cloud_cells()

    @property
    def cells_in_play(self) -> list[int]:
        return [configuration - 1 for configuration in self.configuration]

    def observer_cells(self, noise: SensoryNoise) -> tuple[Array, bool]:
        return self.cells, False

    def prior(self, noise: SensoryNoise) -> tuple[float, float]:
        return stimuli.empirical_prior(self.cells[self.cells_in_play])

    def read_trials(self, columns: Columns) -> tuple[Array, Array, Array]:
        cell = columns.among("configuration", list(stimuli.CLOUD_CENTRES))
        return cell, columns.numbers("x", 5000), columns.numbers("y", 5000)

    def columns(self, observations: Array) -> dict[str, Array]:
        cell, x, y = self.read(observations)
        return {"configuration": cell + 1, "x": x, "y": y}


@dataclass(frozen=True)
class Gabor(Categorization):
    task: Any = "both"
    difficulty: Any = "all"
    sensory_noise: bool = True
    noise_floor: float = SensoryNoise.noise_floor
    noise_gain: float = SensoryNoise.noise_gain
    noise_exponent: float = SensoryNoise.noise_exponent
    n_categories = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "task", _listed("task", self.task, "both", stimuli.GABOR_TASKS))
        object.__setattr__(self, "difficulty", _listed("difficulty", self.difficulty, "all", range(1, 7)))
        checks.one_of("value of sensory_noise", self.sensory_noise, [True, False])
        checks.number("The sensory noise's SD at the lowest contrast", self.cells["noise"].max(), 0, MAX_NOISE_SD)

    @cached_property
    def observation_space(self) -> spaces.Box:
        return spaces.Box(np.float32([-MAX_OBSERVED, 0, 0]), np.float32([MAX_OBSERVED, 1, 1]))  # type: ignore[arg-type]

    @cached_property
    def cells(self) -> Array:
        law = SensoryNoise(noise_floor=self.noise_floor, noise_gain=self.noise_gain, noise_exponent=self.noise_exponent)
        return stimuli.gabor_cells(law if self.sensory_noise else None)

    @property
    def cells_in_play(self) -> list[int]:
        return [6 * (task == "B") + difficulty - 1 for task in self.task for difficulty in self.difficulty]

    def observer_cells(self, noise: SensoryNoise) -> tuple[Array, bool]:
        return (self.cells, False) if self.sensory_noise else (stimuli.gabor_cells(noise), True)

    def prior(self, noise: SensoryNoise) -> tuple[float, float]:
        return stimuli.empirical_prior(self.observer_cells(noise)[0])

    def read_trials(self, columns: Columns) -> tuple[Array, Array, Array]:
        cell = 6 * columns.among("task", list(stimuli.GABOR_TASKS)) + columns.among("difficulty", range(1, 7))
        return cell, columns.numbers("orientation", 360), np.zeros(len(cell))

    def columns(self, observations: Array) -> dict[str, Array]:
        cell, x, _ = self.read(observations)
        return {"task": np.where(cell < 6, "A", "B"), "difficulty": cell % 6 + 1, "orientation": x}


def _listed(name: str, value: Any, everything: str, choices: Any) -> tuple:
    values = list(value) if isinstance(value, (list, tuple, range)) and len(value) else [value]
    values = [each.upper() if isinstance(each, str) and len(each) == 1 else each for each in values]
    for each in values:
        checks.one_of(name, each, [*choices, everything])
    return tuple(choice for choice in choices if choice in values or everything in values)
