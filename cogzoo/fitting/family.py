"""How one task's models are fitted, and how participants are simulated from them."""

from typing import ClassVar, cast

import numpy as np
import pandas as pd

from cogzoo.agents.catalog import people_agent
from cogzoo.agents.model_agent import Simulator, simulated_responses
from cogzoo.compiled import Array
from cogzoo.data.layout import layout_of
from cogzoo.data.session import Session
from cogzoo.fitting.choice_models import ChoiceLikelihood
from cogzoo.fitting.ibs import IbsLikelihood, Simulate
from cogzoo.fitting.likelihood import Likelihood, Settings
from cogzoo.fitting.space import Space
from cogzoo.models import ChoiceModel, Model
from cogzoo.models.parameters import Parameters
from cogzoo.registry import Declaration, resolve
from cogzoo.support.table import Table

_SPREAD = 0.2  # simulated people's values lie this far either side of a typical one, as a share of the search range


class ModelFamily:
    """A task's `fitting`. This default fits a `ChoiceModel` exactly. In every task, a simulator is fitted by IBS.

    Attributes:
        base: The class whose subclasses `likelihood` takes.
        usual_trials: How many trials a simulated participant plays by default.
        typical: The values around which simulated participants lie, where those are not the defaults.
    """

    base: ClassVar[type[Model]] = ChoiceModel
    usual_trials: ClassVar[int] = 400
    typical: ClassVar[Parameters] = {}

    def __init__(self, declared: Declaration) -> None:
        self.declared, self.layout = declared, layout_of(declared)

    def space(self, model_class: type[Model]) -> Space:
        """The parameters that are fitted."""
        return Space(model_class, [name for name in model_class.bounds() if model_class.search_range(name)])

    def method(self, model_class: type[Model], settings: Settings) -> str:
        """Which route fits this model: "fast" or "ibs"."""
        if hasattr(model_class, "respond"):
            return "ibs"
        if settings.method == "ibs":
            raise ValueError(
                f"{model_class.__name__} has an exact likelihood, so IBS has nothing to estimate. Leave out --method."
            )
        return "fast"

    def likelihood(self, model_class: type[Model], trials: pd.DataFrame, settings: Settings, seed: int) -> Likelihood:
        return ChoiceLikelihood(self.space(model_class), trials, self.layout.responses(trials)[1], seed)

    def ibs_likelihood(
        self, model_class: type[Model], trials: pd.DataFrame, settings: Settings, seed: int
    ) -> IbsLikelihood:
        responses, count = self.layout.responses(trials)
        return IbsLikelihood(
            self.space(model_class), self.simulator(model_class, trials), responses, count, seed, settings.effort
        )

    def simulator(self, model_class: type[Model], trials: pd.DataFrame) -> Simulate:
        count = self.layout.responses(trials)[1]

        def simulate(parameters: Parameters, rows: Array, rng: np.random.Generator) -> Array:
            return simulated_responses(cast(Simulator, model_class(**parameters)), trials.iloc[rows], rng, count)

        return simulate

    def draw_parameters(self, space: Space, random: np.random.Generator) -> Parameters:
        centre = space.point(self.typical).clip(_SPREAD + 0.01, 0.99 - _SPREAD)
        return space.parameters(centre + random.uniform(-_SPREAD, _SPREAD, len(space)))

    def simulate(self, model_class: type[Model], trials: int | None, seed: int) -> tuple[pd.DataFrame, Parameters]:
        """One simulated participant's table, of whole episodes, and their true parameters."""
        parameters = self.draw_parameters(self.space(model_class), np.random.default_rng(seed))
        session = Session(
            self.declared.env_id, self.declared.human_args, episodes=trials or self.usual_trials, seed=seed
        )
        agent, rows = people_agent(session.task, model_class, [parameters]), []
        for row in session.played_by(agent):
            rows.append(row)
            if session.rows >= (trials or self.usual_trials) and session.episode_is_over:
                break
        table = pd.DataFrame(filter(None, rows))
        return pd.DataFrame(self.layout.read(Table.of(table, "The simulated table"), "")), parameters

    def as_people_give_it(self, simulated: pd.DataFrame) -> pd.DataFrame | None:
        """A simulated table without what only a simulation can know, if it holds such a thing."""
        return None


def family_of(declared: Declaration) -> ModelFamily:
    return (resolve(declared.fitting) or ModelFamily)(declared)
