"""The eight observers, and the Bayes-optimal agent, in the categorization tasks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from cogzoo import models
from cogzoo.agents.base import Agent
from cogzoo.compiled import Array
from cogzoo.envs.categorization import Categorization, stimuli
from cogzoo.envs.categorization.rules import brier_reward
from cogzoo.models.observer import LEVELS, Observer, Simulation
from cogzoo.randomness import new_seeds, normals


def with_task_prior(model: Observer, task: Categorization) -> Observer:
    """An AIAS model's prior, where it has none, is the task's empirical one."""
    if not isinstance(model, models.AIAS):
        return model
    mean, sd = task.prior(model)
    return replace(model, prior_mean=mean if model.prior_mean is None else model.prior_mean, prior_sd=model.prior_sd or sd)


class ObserverAgent(Agent):
    """Answers each trial with one run of a model. `last` holds those runs, and so their numbers of steps."""

    task: Categorization
    last: Simulation

    def __init__(self, task: Categorization, model: Observer) -> None:
        super().__init__(task)
        self.model = with_task_prior(model, task)
        self.cells, self.adds_noise = task.observer_cells(model)

    def act(self, observations: Array) -> Array:
        cell, x, y = self.task.read(observations)
        if self.adds_noise:
            x = x + self.cells["noise"][cell] * normals(self.memory)
        self.last = self.model.simulate(stimuli.log_likelihoods(self.cells, cell, x, y), new_seeds(self.memory))
        return self.model.report(self.last, self.task.n_categories, self.uniform())


def _playing(model_class: type[Observer]) -> Callable[..., Agent]:
    def factory(task: Categorization, **parameters: Any) -> Agent:
        return ObserverAgent(task, model_class.named(parameters))

    return factory


aias, airs, aiss, aiss_once = map(_playing, [models.AIAS, models.AIRS, models.AISS, models.AISSOnce])
max, difference, race, bayes = map(_playing, [models.Max, models.Difference, models.Race, models.Bayes])


class Optimal(Agent):
    """The most probable category, and the confidence that the scoring rule pays best."""

    task: Categorization

    def __init__(self, task: Categorization) -> None:
        super().__init__(task)
        rewards = [[brier_reward(level, task.n_categories, right) for level in range(LEVELS)] for right in (0, 1)]
        self.if_wrong, self.if_right = np.array(rewards)

    def act(self, observations: Array) -> Array:
        values = stimuli.log_likelihoods(self.task.cells, *self.task.read(observations))
        p_correct = 1 / np.exp(values - values.max(1, keepdims=True)).sum(1, keepdims=True)
        return values.argmax(1) * LEVELS + (p_correct * self.if_right + (1 - p_correct) * self.if_wrong).argmax(1)
