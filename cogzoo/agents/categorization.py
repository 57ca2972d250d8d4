"""The eight observers, and the Bayes-optimal agent, in the categorization tasks."""

from collections.abc import Mapping, Sequence

import numpy as np

from cogzoo.agents import model_agent as general
from cogzoo.agents.base import Agent
from cogzoo.agents.model_agent import ModelAgent, require_kind
from cogzoo.compiled import Array
from cogzoo.envs.categorization import CategorizationTask
from cogzoo.envs.categorization.rules import brier_reward
from cogzoo.envs.categorization.stimuli import log_likelihoods
from cogzoo.envs.categorization.task import Stimuli
from cogzoo.models import AISSOnce
from cogzoo.models.confidence import MAX_CATEGORIES
from cogzoo.models.observer import (
    MAX_LEVELS,
    Observer,
    SensoryNoise,
    Simulation,
    bias_names,
    boundary_names,
    is_of_perception,
)
from cogzoo.models.parameters import Parameters
from cogzoo.models.tables import reads_tables
from cogzoo.randomness import new_seeds, normals, uniforms
from cogzoo.support.notices import notify


class ObserverInTask:
    """The one path from a stimulus to a response, for playing and for fitting."""

    def __init__(self, model: Observer, task: CategorizationTask) -> None:
        self.model, self.task, self.cells = model.with_prior(*task.prior(model)), task, task.observer_cells(model)

    def log_likelihoods(self, measured: Stimuli) -> Array:
        return log_likelihoods(self.cells, *measured)

    def respond(self, shown: Stimuli, streams: Array) -> tuple[Array, Simulation]:
        """Each trial's action, and the run behind it. `streams` has a random stream for each trial."""
        noise, seeds, lapses = normals(streams), new_seeds(streams), uniforms(streams)
        if self.task.noise_is_the_observers:
            shown = shown._replace(x=shown.x + self.cells["noise"][shown.cell] * noise)
        runs = self.model.simulate(self.log_likelihoods(shown), seeds)
        return self.model.report(runs, self.task.n_categories, lapses), runs


class ObserverAgent(ModelAgent[ObserverInTask]):
    """Answers each trial with one run of a model."""

    task: CategorizationTask

    def __init__(self, task: CategorizationTask, models: Sequence[Observer]) -> None:
        super().__init__(task, [ObserverInTask(model, task) for model in models])

    def act(self, observations: Array) -> Array:
        shown, actions = self.task.read(self.checked(observations)), np.empty(len(self.memory), np.int64)
        for observer, rows in self.groups():
            streams = self.memory[rows]
            actions[rows], _ = observer.respond(shown.take(rows), streams)
            self.memory["stream"][rows] = streams["stream"]
        return actions


def model_agent(
    task: CategorizationTask, model_class: type[Observer], people: Sequence[Parameters], arguments: Mapping[str, object]
) -> Agent:
    if reads_tables(model_class):
        if task.cells["noise"].any():
            raise ValueError(
                f"{model_class.__name__} reads true stimuli, so it needs a task without sensory noise. "
                "In Gabor, pass sensory_noise=False."
            )
        return general.model_agent(task, model_class, people, arguments)
    require_kind(model_class, Observer, task)
    if not task.noise_is_the_observers and (unused := [name for name in arguments if name in SensoryNoise.bounds()]):
        raise ValueError(
            f"{unused[0]} would have no effect. A model adds its own sensory noise only in Gabor with "
            "sensory_noise=False. Otherwise that noise is an argument of the environment."
        )
    if model_class is AISSOnce and (unused := [name for name in arguments if name in ("epsilon", "max_steps")]):
        raise ValueError(f"{unused[0]} would have no effect, since aiss-once takes no further samples.")
    return ObserverAgent(task, [_person(model_class, each, arguments, task) for each in people])


def _person(
    model_class: type[Observer], fitted: Parameters, arguments: Mapping[str, object], task: CategorizationTask
) -> Observer:
    levels = 1 + sum(name in fitted for name in boundary_names(MAX_LEVELS))
    categories = 1 + sum(name in fitted for name in bias_names(MAX_CATEGORIES))
    if levels not in (1, task.confidence_levels) or categories not in (1, task.n_categories):
        raise ValueError(
            f"This fit is for n_categories={categories} and confidence_levels={levels}, and the task has "
            f"{task.n_categories} and {task.confidence_levels}."
        )
    own = {name: value for name, value in fitted.items() if name in model_class.bounds() or not is_of_perception(name)}
    if len(own) < len(fitted):
        notify("A fit's d and sensory_sd do not play: the environment's strength and noise set the evidence.")
    return model_class.for_task({**own, **arguments}, task.n_categories, task.confidence_levels)


class Optimal(Agent):
    """The most probable category, and the confidence that the scoring rule pays best."""

    task: CategorizationTask

    def __init__(self, task: CategorizationTask) -> None:
        super().__init__(task)
        levels = task.confidence_levels
        rewards = [
            [brier_reward(level, levels, task.n_categories, right) for level in range(levels)] for right in (0, 1)
        ]
        self.if_wrong, self.if_right = np.array(rewards)

    def act(self, observations: Array) -> Array:
        values = log_likelihoods(self.task.cells, *self.task.read(self.checked(observations)))
        p_correct = 1 / np.exp(values - values.max(1, keepdims=True)).sum(1, keepdims=True)
        return values.argmax(1) * self.task.confidence_levels + (
            p_correct * self.if_right + (1 - p_correct) * self.if_wrong
        ).argmax(1)
