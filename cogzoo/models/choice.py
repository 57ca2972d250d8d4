"""Models with an exact likelihood, for any task in which one person acts a step at a time."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cogzoo.compiled import Array
from cogzoo.models.parameters import Model


@dataclass(frozen=True)
class ChoiceModel(Model, ABC):
    """Gives each action's probability, and may learn within an episode. Fitting and playing both use these methods.

    Each method gets many episodes at once, one per row.
    """

    def start(self, n_actions: int) -> ArrayLike:
        """What one person remembers when an episode begins. By default it is a zero for each action."""
        return np.zeros(n_actions)

    @abstractmethod
    def probabilities(self, memory: Array, observations: Array) -> Array:
        """The probability of each action, with the shape (episodes, actions)."""

    def learn(self, memory: Array, observations: Array, actions: Array, rewards: Array) -> Array | None:
        """After a step, change `memory` in place, or return the new memory. Each argument has one row per episode."""
        return None

    def apply_learning(self, memory: Array, observations: Array, actions: Array, rewards: Array) -> None:
        learned = self.learn(memory, observations, actions, rewards)
        if learned is not None:
            memory[:] = learned

    def initial_memory(self, episodes: int, n_actions: int) -> Array:
        return np.repeat(np.asarray(self.start(n_actions), float)[None], episodes, axis=0)

    def checked_probabilities(self, memory: Array, observations: Array, n_actions: int) -> Array:
        table, name = np.asarray(self.probabilities(memory, observations), float), type(self).__name__
        if table.shape != (len(memory), n_actions):
            raise ValueError(f"{name}.probabilities must have the shape {(len(memory), n_actions)}, not {table.shape}.")
        if not ((table >= 0).all() and (np.abs(table.sum(1) - 1) < 1e-4).all()):
            raise ValueError(f"Each row of {name}.probabilities must be at least 0 and sum to 1, also for {self}.")
        return table


@dataclass(frozen=True)
class Guessing(ChoiceModel):
    """Takes every action equally often: the baseline that any model should beat."""

    def probabilities(self, memory: Array, observations: Array) -> Array:
        return np.full(memory.shape, 1 / memory.shape[1])
