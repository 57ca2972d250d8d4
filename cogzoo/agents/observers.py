"""The eight observers, and the Bayes-optimal agent, in the categorization tasks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cogzoo.agents.base import Agent
from cogzoo.agents.people import People
from cogzoo.compiled import Array
from cogzoo.envs.categorization import Categorization, stimuli
from cogzoo.envs.categorization.rules import brier_reward
from cogzoo.models import AIAS
from cogzoo.models.observer import LEVELS, Observer
from cogzoo.randomness import new_seeds, normals


def with_task_prior(model: Observer, task: Categorization) -> Observer:
    """An AIAS model's prior, where it has none, is the task's empirical one."""
    if not isinstance(model, AIAS):
        return model
    mean, sd = task.prior(model)
    return replace(
        model, prior_mean=mean if model.prior_mean is None else model.prior_mean, prior_sd=model.prior_sd or sd
    )


class ObserverAgent(People):
    """Answers each trial with one run of a model. `steps` and `confidence` are the last runs' own."""

    task: Categorization
    steps: Array
    confidence: Array  # before the boundaries

    def __init__(self, task: Categorization, models: Sequence[Observer]) -> None:
        super().__init__(task)
        self.models = [with_task_prior(model, task) for model in models]
        self.senses = [task.observer_cells(model) for model in models]

    def act(self, observations: Array) -> Array:
        cell, x, y = self.task.read(observations)
        noise, seeds, lapses = normals(self.memory), new_seeds(self.memory), self.uniform()
        actions, self.steps = np.empty((2, len(cell)), np.int64)
        self.confidence = np.empty(len(cell))
        for index, rows in self.groups():
            model, (cells, adds_noise) = self.models[index], self.senses[index]
            measured = x[rows] + adds_noise * cells["noise"][cell[rows]] * noise[rows]
            runs = model.simulate(stimuli.log_likelihoods(cells, cell[rows], measured, y[rows]), seeds[rows])
            actions[rows] = model.report(runs, self.task.n_categories, lapses[rows])
            self.steps[rows] = runs.samples
            self.confidence[rows] = runs.confidence
        return actions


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
