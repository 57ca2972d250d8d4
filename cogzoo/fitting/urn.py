"""Fitting the urn observer. It is ideal, so only its choice rule is free."""

from typing import ClassVar, cast

import numpy as np
import pandas as pd

from cogzoo.agents import play
from cogzoo.agents.catalog import people_agent
from cogzoo.compiled import Array
from cogzoo.data.urn import evidence
from cogzoo.envs import make_batch
from cogzoo.fitting.exact import ExactLikelihood
from cogzoo.fitting.family import ModelFamily
from cogzoo.fitting.likelihood import Likelihood, Settings
from cogzoo.fitting.space import Space
from cogzoo.models import Model, UrnObserver
from cogzoo.models.parameters import Parameters
from cogzoo.models.tables import needs_order
from cogzoo.randomness import derive_seeds

_CHOICE_RULE = {"choice_noise", "red_bias", "lapse"}


class UrnLikelihood(ExactLikelihood):
    def __init__(self, space: Space, trials: pd.DataFrame, seed: int) -> None:
        super().__init__(space, trials["choice"].to_numpy(), seed)
        settings = trials[["sample_size", "k_red", "k_conf"]].drop_duplicates().to_dict("records")
        if len(settings) > 1:
            raise ValueError("the urn's settings differ between this participant's trials")
        self.settings, self.evidence = settings[0], evidence(trials)
        # A subclass may have parameters that change the belief as well.
        self.p_red = self._model({}).p_red(*self.evidence) if {*space.names, *space.fixed} <= _CHOICE_RULE else None

    def _model(self, parameters: Parameters) -> UrnObserver:
        return cast(UrnObserver, self.space.model_class.named(self.settings | parameters))

    def probabilities(self, parameters: Parameters) -> Array:
        model = self._model(parameters)
        p = model.p_choose_red(model.p_red(*self.evidence) if self.p_red is None else self.p_red)
        return np.column_stack([p, 1 - p])


class UrnObservers(ModelFamily):
    base = UrnObserver
    typical: ClassVar[Parameters] = {"choice_noise": 0.05}

    def likelihood(self, space: Space, trials: pd.DataFrame, settings: Settings, seed: int) -> Likelihood:
        return UrnLikelihood(space, trials, seed)

    def simulate(self, model_class: type[Model], trials: int | None, seed: int) -> tuple[pd.DataFrame, Parameters]:
        if needs_order(model_class):
            return super().simulate(model_class, trials, seed)
        random, names = np.random.default_rng(seed), self.space(model_class).names
        parameters = self.draw_parameters(Space(model_class, [name for name in names if name != "lapse"]), random)
        if "lapse" in names:
            parameters["lapse"] = random.uniform(0.01, 0.15)
        seeds = derive_seeds(seed, "fitting", trials or self.usual_trials)
        env = make_batch(self.declared.env_id, len(seeds))
        step = next(play(env, [people_agent(env.task, model_class, [parameters])], seeds))
        return pd.DataFrame(env.task.columns(step.observations[:, 0]) | {"choice": step.actions[:, 0]}), parameters
