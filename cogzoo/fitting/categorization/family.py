"""The observers as fitting sees them: what all tasks share, and the colour clouds and the Gabors."""

from collections.abc import Mapping
from typing import ClassVar, cast

import numpy as np
import pandas as pd

from cogzoo.agents.categorization import ObserverInTask
from cogzoo.compiled import Array
from cogzoo.data.categorization import CategorizationLayout, SourceLayout
from cogzoo.envs import make_batch
from cogzoo.envs.categorization import CategorizationTask, decode
from cogzoo.fitting.categorization.likelihood import ObserverLikelihood, agent_streams, predict
from cogzoo.fitting.family import ModelFamily
from cogzoo.fitting.ibs import Simulate
from cogzoo.fitting.likelihood import Likelihood, Settings
from cogzoo.fitting.space import Space
from cogzoo.models import Model, Observer
from cogzoo.models.observer import BOUNDARIES, MAX_LEVELS, SensoryNoise, boundary_names
from cogzoo.models.parameters import Parameters
from cogzoo.models.tables import needs_order, reads_tables, simulated_responses
from cogzoo.randomness import derive_seeds, streams


class Observers(ModelFamily):
    base = Observer
    layout: CategorizationLayout

    def method(self, model_class: type[Model], settings: Settings) -> str:
        """The fast route assumes the usual boundaries and lapses, so a model that reports otherwise needs IBS."""
        if reads_tables(model_class):
            return super().method(model_class, settings)
        return settings.method if getattr(model_class, "report", None) is Observer.report else "ibs"

    def limited(self, space: Space, settings: Settings) -> Space:
        """Boundaries stay in order, so a limit on one is also a limit on its neighbours."""
        space = super().limited(space, settings)
        names = [name for name in boundary_names(MAX_LEVELS) if name in space.names or name in space.fixed]
        if not issubclass(space.model_class, Observer) or not {*settings.fix, *settings.bounds} & set(names):
            return space
        lows, highs = np.array([space.range_of(name) for name in names], float).T
        lows, highs = np.maximum.accumulate(lows), np.minimum.accumulate(highs[::-1])[::-1]
        spans = {name: (low, high) for name, low, high in zip(names, lows.tolist(), highs.tolist(), strict=True)}
        if (lows > highs).any():
            raise ValueError(f"The boundaries {', '.join(names)} cannot be in order within these limits.")
        pinned = {name: low for name, (low, high) in spans.items() if low == high}
        return space.limited(pinned, {name: span for name, span in spans.items() if name not in pinned})

    def answered(self, model: Model, table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
        """These stimuli, with the responses of a model that reads tables."""
        table = table.assign(choice=0, confidence=1)
        responses, count = np.zeros(len(table), np.int64), self.layout.responses(table)[1]
        if not needs_order(model):
            responses = simulated_responses(model, table.drop(columns=["choice", "confidence"]), random, count)
        for trial in range(len(table) if needs_order(model) else 0):
            so_far = table.iloc[: trial + 1].assign(**self.layout.response_columns(table, responses[: trial + 1]))
            responses[trial] = simulated_responses(model, so_far, random, count)[-1]
        return table.assign(**self.layout.response_columns(table, responses))


def drawn_boundaries(confidences: Array, random: np.random.Generator) -> Parameters:
    """For a simulated participant, so that each of four levels gets used."""
    boundaries = np.quantile(confidences, random.uniform([0.15, 0.4, 0.65], [0.35, 0.6, 0.85]))
    return dict(zip(BOUNDARIES, boundaries.tolist(), strict=True))


class SourceObservers(Observers):
    layout: SourceLayout
    simulated_settings: ClassVar[Mapping[str, object]]  # of the experiment that recovery imitates

    def space(self, model_class: type[Model], trials: pd.DataFrame | None = None) -> Space:
        space = super().space(model_class)
        if issubclass(model_class, SensoryNoise) and not self.layout.template.noise_is_the_observers:
            return space.without(SensoryNoise.bounds())
        return space

    def likelihood(self, space: Space, trials: pd.DataFrame, settings: Settings, seed: int) -> Likelihood:
        return ObserverLikelihood(space, self.layout.task_for(trials), trials, seed, settings.effort)

    def simulator(self, model_class: type[Model], trials: pd.DataFrame) -> Simulate:
        if reads_tables(model_class):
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
        task, observations = cast(CategorizationTask, env.task), env.reset(seed=seeds)[0]
        table, space = pd.DataFrame(task.columns(observations)), self.space(model_class)
        if reads_tables(model_class) or not issubclass(model_class, Observer):
            parameters = self.draw_parameters(space, random)
            return self.answered(model_class(**parameters), table, random), parameters
        parameters = self.draw_parameters(space.without([*BOUNDARIES, "lapse"]), random)
        parameters["lapse"] = random.uniform(0.01, 0.15)
        _, runs = ObserverInTask(model_class.named(parameters), task).respond(
            task.read(observations), agent_streams(seeds)
        )
        parameters |= drawn_boundaries(runs.confidence, random)
        actions = predict(model_class.named(parameters), self.layout.task_for(table), table, int(seeds[0]))[0][0]
        choice, confidence = decode(actions)
        return table.assign(choice=choice, confidence=confidence), parameters


class ColorCloudsObservers(SourceObservers):
    usual_trials = 480
    simulated_settings: ClassVar[Mapping[str, object]] = {"configuration": [1, 2, 3, 4]}


class GaborObservers(SourceObservers):
    usual_trials = 3240
    simulated_settings: ClassVar[Mapping[str, object]] = {"sensory_noise": False}
