"""The observers of the colour clouds and of the Gabors, as fitting sees them."""

from collections.abc import Mapping
from typing import ClassVar, cast

import numpy as np
import pandas as pd

from cogzoo.agents.categorization import ObserverInTask
from cogzoo.compiled import Array
from cogzoo.data.categorization import CategorizationLayout
from cogzoo.envs import make_batch
from cogzoo.envs.categorization import Categorization, decode
from cogzoo.fitting.categorization.likelihood import ObserverLikelihood
from cogzoo.fitting.family import ModelFamily
from cogzoo.fitting.ibs import Simulate
from cogzoo.fitting.likelihood import Likelihood, Settings
from cogzoo.fitting.space import Space
from cogzoo.models import Model, Observer
from cogzoo.models.observer import BOUNDARIES, SensoryNoise
from cogzoo.models.parameters import Parameters
from cogzoo.randomness import derive_seeds, keys, streams


class Observers(ModelFamily):
    base = Observer
    layout: CategorizationLayout
    simulated_settings: ClassVar[Mapping[str, object]]  # of the experiment that recovery imitates

    def space(self, model_class: type[Model]) -> Space:
        names = super().space(model_class).names
        if issubclass(model_class, SensoryNoise) and not self.layout.template.noise_is_the_observers:
            names = [name for name in names if name not in SensoryNoise.bounds()]
        return Space(model_class, names)

    def method(self, model_class: type[Model], settings: Settings) -> str:
        """The fast route assumes the usual boundaries and lapses, so a model that reports otherwise needs IBS."""
        if hasattr(model_class, "respond") or getattr(model_class, "report", None) is not Observer.report:
            return "ibs"
        return settings.method

    def likelihood(self, model_class: type[Model], trials: pd.DataFrame, settings: Settings, seed: int) -> Likelihood:
        return ObserverLikelihood(self.space(model_class), self.layout.task_for(trials), trials, seed, settings.effort)

    def simulator(self, model_class: type[Model], trials: pd.DataFrame) -> Simulate:
        if hasattr(model_class, "respond"):
            return super().simulator(model_class, trials)
        task = self.layout.task_for(trials)
        shown = task.stimuli(trials)

        def simulate(parameters: Parameters, rows: Array, rng: np.random.Generator) -> Array:
            observer = ObserverInTask(cast(Observer, model_class(**parameters)), task)
            return observer.respond(shown.take(rows), streams(rng.integers(2**63), len(rows)))[0]

        return simulate

    def simulate(self, model_class: type[Model], trials: int | None, seed: int) -> tuple[pd.DataFrame, Parameters]:
        random, seeds = np.random.default_rng(seed), derive_seeds(seed, "fitting", trials or self.usual_trials)
        env = make_batch(self.declared.env_id, len(seeds), **self.simulated_settings)
        task, observations = cast(Categorization, env.task), env.reset(seed=seeds)[0]
        table, space = pd.DataFrame(task.columns(observations)), self.space(model_class)
        if hasattr(model_class, "respond") or not issubclass(model_class, Observer):
            parameters = self.draw_parameters(space, random)
            actions = self.simulator(model_class, table)(parameters, np.arange(len(table)), random)
        else:
            process = Space(model_class, [name for name in space.names if name not in (*BOUNDARIES, "lapse")])
            parameters = self.draw_parameters(process, random) | {"lapse": random.uniform(0.01, 0.15)}
            # The boundaries are drawn so that every level of confidence gets used.
            _, runs = ObserverInTask(model_class(**parameters), task).respond(
                task.read(observations), agent_streams(seeds)
            )
            boundaries = np.quantile(runs.confidence, random.uniform([0.15, 0.4, 0.65], [0.35, 0.6, 0.85]))
            parameters |= dict(zip(BOUNDARIES, boundaries.tolist(), strict=True))
            actions = predict(model_class(**parameters), self.layout.task_for(table), table, int(seeds[0]))[0][0]
        choice, confidence = decode(actions)
        return table.assign(choice=choice, confidence=confidence), parameters


class ColorCloudsObservers(Observers):
    usual_trials = 480
    simulated_settings: ClassVar[Mapping[str, object]] = {"configuration": [1, 2, 3, 4]}


class GaborObservers(Observers):
    usual_trials = 3240
    simulated_settings: ClassVar[Mapping[str, object]] = {"sensory_noise": False}


def predict(
    model: Observer, task: Categorization, trials: pd.DataFrame, seed: int, repeats: int = 1
) -> tuple[Array, Array]:
    """Actions and numbers of steps, each of the shape (repeats, trials), as the model's agent would play them."""
    shown = task.read(np.tile(task.observations(task.stimuli(trials)), (repeats, 1)))
    actions, runs = ObserverInTask(model, task).respond(
        shown, agent_streams(derive_seeds(seed, "fitting", len(shown.x)))
    )
    return actions.reshape(repeats, -1), runs.samples.reshape(repeats, -1)


def agent_streams(seeds: Array) -> Array:
    """The random streams that an agent has after `reset(seeds)`."""
    rows = streams(0, len(seeds))
    rows["stream"] = keys(seeds, 1)
    return rows
