"""Several training runs as one agent."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from cogzoo.agents.base import Agent, Transition
from cogzoo.agents.model_agent import ModelAgent
from cogzoo.compiled import Array
from cogzoo.envs import Task


class Ensemble(ModelAgent[Agent]):
    """Each participant is one of the members, drawn at random. Both seats of a dyad draw the same."""

    def __init__(self, task: Task, members: Sequence[Agent]) -> None:
        super().__init__(task, members)
        self.image_size = members[0].image_size
        if any(member.image_size != self.image_size for member in members):
            raise ValueError("These runs were trained on different kinds of observation.")

    def reset(self, seeds: ArrayLike) -> None:
        for member in self.models:
            member.reset(seeds)
        super().reset(seeds)

    def replace(self, rows: Array, seeds: Array) -> None:
        super().replace(rows, seeds)
        for member in self.models:
            member.replace(rows, seeds)

    def act(self, observations: Array) -> Array:
        actions = np.array([member.act(observations) for member in self.models])
        return actions[self.memory["person"], np.arange(len(self.memory))]

    def update(self, transition: Transition) -> None:
        for member in self.models:
            member.update(transition)
