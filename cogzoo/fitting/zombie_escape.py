"""Fitting the models of role choice."""

from typing import cast

import numpy as np
import pandas as pd

from cogzoo.agents import run
from cogzoo.agents.catalog import people_agent
from cogzoo.compiled import Array
from cogzoo.data.session import Session
from cogzoo.envs.role_choice import RoleChoice
from cogzoo.envs.zombie_escape.conditions import FORMAL
from cogzoo.fitting.ble import search_ble
from cogzoo.fitting.exact import ExactLikelihood
from cogzoo.fitting.family import ModelFamily
from cogzoo.fitting.likelihood import Likelihood, Settings
from cogzoo.fitting.space import Space
from cogzoo.models import BLE, Model, RoleModel
from cogzoo.models.parameters import Parameters
from cogzoo.models.roles import histories
from cogzoo.models.tables import reads_tables
from cogzoo.tasks import role_choice

INTENDED = "simulated_intention"  # a column that only recovery's tables have, which is then the choice


def _choices(trials: pd.DataFrame) -> Array:
    return trials.get(INTENDED, trials["baiter"]).to_numpy(np.int64)


class RoleLikelihood(ExactLikelihood):
    def __init__(self, space: Space, trials: pd.DataFrame, seed: int, effort: float) -> None:
        super().__init__(space, _choices(trials), seed)
        self.effort = effort
        self.known = histories(trials["baiter"], trials["margin"], trials["trial"] == 1)

    def probabilities(self, parameters: Parameters) -> Array:
        model = cast(RoleModel, self.space.model_class(**parameters))
        return np.column_stack([model.p_baiter(self.known, np.full(len(self.known), baiter)) for baiter in range(2)])

    def chances(self, parameters: Parameters) -> Array:
        return cast(RoleModel, self.space.model_class(**parameters)).p_baiter(self.known, self.responses)

    def fit(self, starts: int) -> Parameters:
        if self.space.model_class is BLE:
            return search_ble(self.space, self.known, self.responses, starts, self.effort, self.seed)
        return super().fit(starts)


class RoleModels(ModelFamily):
    base = RoleModel

    def responses(self, trials: pd.DataFrame) -> Array:
        return _choices(trials)

    def likelihood(self, space: Space, trials: pd.DataFrame, settings: Settings, seed: int) -> Likelihood:
        return RoleLikelihood(space, trials, seed, settings.effort)

    def simulate(self, model_class: type[Model], trials: int | None, seed: int) -> tuple[pd.DataFrame, Parameters]:
        if trials:
            raise ValueError(
                "A simulated dyad plays the 18 formal conditions to their end, so --trials does not apply."
            )
        parameters = self.draw_parameters(self.space(model_class), np.random.default_rng(seed))
        agent = people_agent(RoleChoice(), model_class, [parameters])
        if reads_tables(model_class):  # which may learn across conditions, so one dyad plays them in turn
            rows = filter(None, Session(role_choice.ENV_ID, {}, len(FORMAL), seed).played_by(agent))
            table = pd.DataFrame(rows).rename(columns={"intended_baiter": INTENDED})
            table["order"] = (table["trial"] == 1).cumsum()
            return table[["condition", "order", "trial", "baiter", "success", "margin", INTENDED]], parameters
        played = pd.DataFrame(run(role_choice.ENV_ID, [agent], len(FORMAL), seed, purpose="fitting").trials)
        played = played.sort_values("episode", kind="stable")
        columns = {
            INTENDED: played["intended_baiter"],
            "condition": (played["condition_index"] + 1).astype(str),
            "trial": played.groupby("episode").cumcount() + 1,
        }
        return played[["baiter", "success", "margin"]].assign(**columns), parameters

    def as_people_give_it(self, simulated: pd.DataFrame) -> pd.DataFrame:
        return simulated.drop(columns=INTENDED)
