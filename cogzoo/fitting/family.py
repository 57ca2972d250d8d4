"""How one task's models are fitted, and how participants are simulated from them."""

from typing import ClassVar

import numpy as np
import pandas as pd

from cogzoo.agents.catalog import people_agent
from cogzoo.compiled import Array
from cogzoo.data.layout import layout_of
from cogzoo.data.session import Session
from cogzoo.fitting.choice_models import ChoiceLikelihood
from cogzoo.fitting.ibs import IbsLikelihood, Simulate
from cogzoo.fitting.likelihood import HELD_OUT, Likelihood, Settings
from cogzoo.fitting.space import Space
from cogzoo.models import ChoiceModel, Model
from cogzoo.models.parameters import Parameters
from cogzoo.models.tables import is_exact, needs_order, reads_tables, simulated_responses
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

    def space(self, model_class: type[Model], trials: pd.DataFrame | None = None) -> Space:
        """The parameters that are fitted. In some tasks they depend on the participant's trials."""
        return Space(model_class, [name for name in model_class.bounds() if model_class.search_range(name)])

    def limited(self, space: Space, settings: Settings) -> Space:
        return space.limited(settings.fix, settings.bounds)

    def responses(self, trials: pd.DataFrame) -> Array:
        """What an exact likelihood is of."""
        return self.layout.responses(trials)[0]

    def holding_out(self, model_class: type[Model], trials: pd.DataFrame, held_out: Array) -> pd.DataFrame:
        """A fold's table. A model with a memory needs every trial as history, so there they are only marked."""
        if needs_order(model_class):
            return trials.assign(**{HELD_OUT: held_out})
        return trials[~held_out].reset_index(drop=True)

    def method(self, model_class: type[Model], settings: Settings) -> str:
        """Which route fits this model: "fast" or "ibs"."""
        if reads_tables(model_class) and not is_exact(model_class):
            return "ibs"
        if settings.method == "ibs":
            raise ValueError(
                f"{model_class.__name__} has an exact likelihood, so IBS has nothing to estimate. Leave out --method."
            )
        return "fast"

    def likelihood(self, space: Space, trials: pd.DataFrame, settings: Settings, seed: int) -> Likelihood:
        return ChoiceLikelihood(space, trials, self.layout.responses(trials)[1], seed)

    def ibs_likelihood(self, space: Space, trials: pd.DataFrame, settings: Settings, seed: int) -> IbsLikelihood:
        simulate = self.simulator(space.model_class, trials.drop(columns=HELD_OUT, errors="ignore"))
        likelihood = IbsLikelihood(space, simulate, *self.layout.responses(trials), seed, settings.effort)
        if HELD_OUT in trials:
            likelihood.counted = np.flatnonzero(~trials[HELD_OUT])
        return likelihood

    def simulator(self, model_class: type[Model], trials: pd.DataFrame) -> Simulate:
        count = self.layout.responses(trials)[1]

        def in_any_order(parameters: Parameters, rows: Array, rng: np.random.Generator) -> Array:
            return simulated_responses(model_class(**parameters), trials.iloc[rows], rng, count)

        def in_order(parameters: Parameters, rows: Array, rng: np.random.Generator) -> Array:
            """One pass over the table for each time that a row is asked for."""
            model, turn = model_class(**parameters), pd.Series(rows).groupby(rows).cumcount().to_numpy()
            seen = trials.iloc[: rows.max() + 1]
            return np.array([simulated_responses(model, seen, rng, count) for _ in range(turn.max() + 1)])[turn, rows]

        return in_order if needs_order(model_class) else in_any_order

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
