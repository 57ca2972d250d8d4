"""The urn observer at play."""

from typing import Any

import numpy as np

from cogzoo import checks
from cogzoo.agents.base import Agent
from cogzoo.compiled import Array
from cogzoo.envs.urn import GREEN, RED, Urn
from cogzoo.models import UrnObserver


class Observer(Agent):
    task: Urn

    def __init__(self, task: Urn, **parameters: Any) -> None:
        super().__init__(task)
        checks.known("parameter", parameters, [*UrnObserver.bounds(), "uses"])
        self.model = task.observer(**parameters)

    def _p_choose_red(self, observations: Array) -> Array:
        return self.model.p_choose_red(self.model.p_red(*self.task.read(observations)))

    def act(self, observations: Array) -> Array:
        return np.where(self.uniform() < self._p_choose_red(observations), RED, GREEN)

    def log_prob(self, observations: Array, actions: Array) -> Array:
        p_red = self._p_choose_red(observations)
        with np.errstate(divide="ignore"):
            return np.log(np.where(actions == RED, p_red, 1 - p_red))


def blind_to_confidence(task: Urn, **parameters: Any) -> Agent:
    return Observer(task, uses="choices", **parameters)


def own_sample_only(task: Urn, **parameters: Any) -> Agent:
    return Observer(task, uses="own", **parameters)


def optimal(task: Urn) -> Agent:
    return Observer(task)
