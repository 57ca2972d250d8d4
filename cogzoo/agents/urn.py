"""The urn observer at play."""

from collections.abc import Sequence

import numpy as np

from cogzoo.agents.base import Agent
from cogzoo.agents.people import People
from cogzoo.compiled import Array
from cogzoo.envs.urn import GREEN, RED, Urn
from cogzoo.models.urn import UrnObserver


class Observer(People):
    task: Urn

    def __init__(self, task: Urn, models: Sequence[UrnObserver]) -> None:
        super().__init__(task)
        self.models = models

    def _p_choose_red(self, observations: Array) -> Array:
        chances = np.empty(len(observations))
        for index, rows in self.groups():
            model = self.models[index]
            chances[rows] = model.p_choose_red(model.p_red(*self.task.read(observations[rows])))
        return chances

    def act(self, observations: Array) -> Array:
        return np.where(self.uniform() < self._p_choose_red(observations), RED, GREEN)

    def log_prob(self, observations: Array, actions: Array) -> Array:
        p_red = self._p_choose_red(observations)
        with np.errstate(divide="ignore"):
            return np.log(np.where(actions == RED, p_red, 1 - p_red))


def optimal(task: Urn) -> Agent:
    return Observer(task, [task.observer()])
