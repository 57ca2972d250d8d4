"""The eight observers, and the Bayes-optimal agent, in the categorization tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from cogzoo.agents import model_agent as general
from cogzoo.agents.base import Agent
from cogzoo.agents.model_agent import ModelAgent, require_kind
from cogzoo.compiled import Array
from cogzoo.envs.categorization import Categorization
from cogzoo.envs.categorization.rules import brier_reward
from cogzoo.envs.categorization.stimuli import log_likelihoods
from cogzoo.envs.categorization.task import Stimuli
from cogzoo.models import AIAS, AISSOnce
from cogzoo.models.observer import LEVELS, Observer, SensoryNoise, Simulation
from cogzoo.models.parameters import Parameters
from cogzoo.randomness import new_seeds, normals, uniforms


class ObserverInTask:
    """The one path from a stimulus to a response, for playing and for fitting."""

    def __init__(self, model: Observer, task: Categorization) -> None:
        if isinstance(model, AIAS):  # a prior that is not given is the task's empirical one
            mean, sd = task.prior(model)
            mean = mean if model.prior_mean is None else model.prior_mean
            model = replace(model, prior_mean=mean, prior_sd=model.prior_sd or sd)
        self.model, self.task, self.cells = model, task, task.observer_cells(model)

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

    task: Categorization

    def __init__(self, task: Categorization, models: Sequence[Observer]) -> None:
        super().__init__(task, [ObserverInTask(model, task) for model in models])

    def act(self, observations: Array) -> Array:
        shown, actions = self.task.read(self.checked(observations)), np.empty(len(self.memory), np.int64)
        for observer, rows in self.groups():
            streams = self.memory[rows]
            actions[rows], _ = observer.respond(shown.take(rows), streams)
            self.memory["stream"][rows] = streams["stream"]
        return actions


def model_agent(
    task: Categorization, model_class: type[Observer], people: Sequence[Parameters], arguments: Mapping[str, object]
) -> Agent:
    if hasattr(model_class, "respond"):
        if task.cells["noise"].any():
            raise ValueError("A fitted simulator has its own sensory noise. Make Gabor with sensory_noise=False.")
        return general.model_agent(task, model_class, people, arguments)
    require_kind(model_class, Observer, task)
    if not task.noise_is_the_observers and (unused := [name for name in arguments if name in SensoryNoise.bounds()]):
        raise ValueError(
            f"{unused[0]} would have no effect. A model adds its own sensory noise only in Gabor with "
            "sensory_noise=False. Otherwise that noise is an argument of the environment."
        )
    if model_class is AISSOnce and (unused := [name for name in arguments if name in ("epsilon", "max_steps")]):
        raise ValueError(f"{unused[0]} would have no effect, since aiss-once takes no further samples.")
    return ObserverAgent(task, [model_class.named({**each, **arguments}) for each in people])


class Optimal(Agent):
    """The most probable category, and the confidence that the scoring rule pays best."""

    task: Categorization

    def __init__(self, task: Categorization) -> None:
        super().__init__(task)
        rewards = [[brier_reward(level, task.n_categories, right) for level in range(LEVELS)] for right in (0, 1)]
        self.if_wrong, self.if_right = np.array(rewards)

    def act(self, observations: Array) -> Array:
        values = log_likelihoods(self.task.cells, *self.task.read(self.checked(observations)))
        p_correct = 1 / np.exp(values - values.max(1, keepdims=True)).sum(1, keepdims=True)
        return values.argmax(1) * LEVELS + (p_correct * self.if_right + (1 - p_correct) * self.if_wrong).argmax(1)
