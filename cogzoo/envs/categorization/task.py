"""What every categorization task shares: how its observations and actions are laid out."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.task import Task
from cogzoo.models.observer import LEVELS, SensoryNoise
from cogzoo.support.table import Table


def encode[Whole: (int, Array)](category: Whole, confidence: Whole, levels: int = LEVELS) -> Whole:
    """The action for a category from 0 and a confidence from 1 to `levels`."""
    return category * levels + confidence - 1


def decode[Whole: (int, Array)](action: Whole, levels: int = LEVELS) -> tuple[Whole, Whole]:
    """The category and confidence of an action."""
    return action // levels, action % levels + 1


class Stimuli(NamedTuple):
    """One value per trial."""

    cell: Array
    x: Array
    y: Array  # (trials, further coordinates)

    def take(self, rows: Array | slice) -> Stimuli:
        return Stimuli(self.cell[rows], self.x[rows], self.y[rows])


@dataclass(frozen=True)
class CategorizationTask(Task):
    reward: str = "accuracy"
    averaged = ("p_correct", "confidence")
    metric = "p_correct"
    n_categories = 2
    confidence_levels = LEVELS

    def __post_init__(self) -> None:
        checks.one_of("reward", self.reward, ["accuracy", "score"])

    @property
    @abstractmethod
    def cells(self) -> Array:
        """Every cell of the task, with the noise that the environment adds."""

    @property
    @abstractmethod
    def cells_in_play(self) -> list[int]: ...

    @property
    def noise_is_the_observers(self) -> bool:
        """Whether observations are true stimuli, to which a model must add its own sensory noise."""
        return False

    def observer_cells(self, noise: SensoryNoise) -> Array:
        """The cells from which an observer with this sensory noise computes likelihoods."""
        return self.cells

    @abstractmethod
    def prior(self, noise: SensoryNoise) -> tuple[float, float]:
        """The mean and SD of the log-likelihoods that such an observer meets."""

    @abstractmethod
    def read_columns(self, table: Table) -> dict[str, Array]:
        """The checked columns that say what each trial showed."""

    @abstractmethod
    def stimuli(self, columns: Mapping[str, Array]) -> Stimuli:
        """What such columns describe."""

    @abstractmethod
    def category_names(self) -> Sequence[str]: ...

    @property
    def n_actions(self) -> int:
        return self.n_categories * self.confidence_levels

    def action_labels(self) -> Sequence[str]:
        return [
            f"{name}, confidence {level + 1}"
            for name in self.category_names()
            for level in range(self.confidence_levels)
        ]

    def observations(self, shown: Stimuli) -> Array:
        """These stimuli as observations, with no noise added."""
        position = np.column_stack([shown.x, shown.y])[:, : self.cells["shown"][0]] / self.cells["unit"][0]
        return np.column_stack([position, self._features[shown.cell]]).astype(np.float32)

    def read(self, observations: Array) -> Stimuli:
        """The inverse of `observations`."""
        dimensions, unit, features = self.cells["shown"][0], self.cells["unit"][0], self._features
        closeness = observations[:, dimensions:] @ features.T - (features**2).sum(1) / 2
        x, y = observations[:, 0].astype(float), observations[:, 1:dimensions].astype(float, order="C")
        return Stimuli(closeness.argmax(1), x * unit, y * unit)

    def action_columns(self, actions: Array) -> dict[str, Array]:
        return dict(zip(("choice", "confidence"), decode(actions, self.confidence_levels), strict=True))

    @cached_property
    def _features(self) -> Array:
        return self.cells["features"][:, : self.observation_space.shape[0] - self.cells["shown"][0]]
