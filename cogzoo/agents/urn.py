"""The urn observer at play."""

from collections.abc import Mapping, Sequence

import numpy as np

from cogzoo import checks
from cogzoo.agents import model_agent as general
from cogzoo.agents.base import Agent
from cogzoo.agents.model_agent import ModelAgent, require_kind
from cogzoo.compiled import Array
from cogzoo.envs.urn import GREEN, RED, Urn
from cogzoo.models.parameters import Parameters
from cogzoo.models.tables import reads_tables
from cogzoo.models.urn import UrnObserver


class UrnAgent(ModelAgent[UrnObserver]):
    task: Urn

    def _p_choose_red(self, observations: Array) -> Array:
        observations, chances = self.checked(observations), np.empty(len(self.memory))
        for model, rows in self.groups():
            chances[rows] = model.p_choose_red(model.p_red(*self.task.read(observations[rows])))
        return chances

    def act(self, observations: Array) -> Array:
        p_red = self._p_choose_red(observations)
        return np.where(self.uniform() < p_red, RED, GREEN)

    def log_prob(self, observations: Array, actions: Array) -> Array:
        p_red = self._p_choose_red(observations)
        with np.errstate(divide="ignore"):
            return np.log(np.where(actions == RED, p_red, 1 - p_red))


def optimal(task: Urn) -> Agent:
    return UrnAgent(task, [task.observer()])


def model_agent(
    task: Urn, model_class: type[UrnObserver], people: Sequence[Parameters], arguments: Mapping[str, float]
) -> Agent:
    if reads_tables(model_class):
        return general.model_agent(task, model_class, people, arguments)
    require_kind(model_class, UrnObserver, task)
    checks.known("parameter", arguments, model_class.bounds())
    return UrnAgent(task, [task.observer(model_class, **{**each, **arguments}) for each in people])
