"""The interface of everything that plays: scripts, models of people, trained policies and people."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from cogzoo.compiled import Array, record_type
from cogzoo.envs import Task
from cogzoo.envs.player import Transition
from cogzoo.randomness import STREAM, as_seeds, keys, uniforms

SEAT_BIT = np.uint64(2**63)  # a dyad's two seeds differ in this bit alone, so that it can share a coin


class Agent(ABC):
    """Plays one seat for a batch of participants, one a row. Only `act` has to be written."""

    remembers: tuple[tuple[Any, ...], ...] = ()  # NumPy fields of `memory`, which start at zero

    def __init__(self, task: Task) -> None:
        self.task = task

    def reset(self, seeds: Any) -> None:
        """Start afresh, with one participant for each seed."""
        seeds = as_seeds(seeds)
        self.memory = np.zeros(len(seeds), record_type([*STREAM, *self.remembers]))
        self.replace(np.arange(len(seeds)), seeds)

    def replace(self, rows: Array, seeds: Array) -> None:
        """Put new participants in these rows, and leave the others as they are."""
        self.memory[rows] = 0
        self.memory["stream"][rows] = keys(seeds, 1)

    @abstractmethod
    def act(self, observations: Array) -> Array:
        """An action for each row. Choosing never learns: the action taken may be another."""

    def update(self, transition: Transition) -> None:  # noqa: B027
        """Learn from a step."""

    def log_prob(self, observations: Array, actions: Array) -> Array:
        """For each row, the log-probability that `act` would give this action."""
        raise NotImplementedError(f"{type(self).__name__} has no tractable log_prob.")

    def uniform(self) -> Array:
        """A draw between 0 and 1 for each row, from that row's own seed."""
        return uniforms(self.memory)

    def choose(self, probabilities: Array) -> Array:
        """An index for each row, drawn with that row's probabilities."""
        return (probabilities[:, :-1].cumsum(1) < self.uniform()[:, None]).sum(1)


class Random(Agent):
    """Takes every action equally often."""

    def act(self, observations: Array) -> Array:
        return (self.uniform() * self.task.n_actions).astype(np.int64)

    def log_prob(self, observations: Array, actions: Array) -> Array:
        return np.full(len(actions), -np.log(self.task.n_actions))
