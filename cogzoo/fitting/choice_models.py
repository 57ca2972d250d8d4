"""The exact likelihood of a `ChoiceModel`."""

from typing import cast

import numpy as np
import pandas as pd

from cogzoo.compiled import Array
from cogzoo.fitting.exact import ExactLikelihood
from cogzoo.fitting.space import Space
from cogzoo.models import ChoiceModel
from cogzoo.models.parameters import Parameters


class ChoiceLikelihood(ExactLikelihood):
    """Replays all of a participant's episodes side by side, a step at a time."""

    def __init__(self, space: Space, trials: pd.DataFrame, n_actions: int, seed: int) -> None:
        super().__init__(space, trials["action"].to_numpy(), seed)
        self.n_actions, self.rewards = n_actions, trials["reward"].to_numpy()
        self.observations = trials.filter(regex=r"^observation_\d+$").to_numpy(np.float32)
        episodes = pd.factorize(trials["episode"])[0]
        steps = trials.groupby(episodes).cumcount().to_numpy()
        # Longest episodes first, so that those still going are always the first rows of the memory.
        order = np.lexsort([episodes, -np.bincount(episodes)[episodes], steps])
        self.rows_by_step = np.split(order, np.bincount(steps).cumsum()[:-1])

    def probabilities(self, parameters: Parameters) -> Array:
        model = cast(ChoiceModel, self.space.model_class(**parameters))
        try:
            return self._replay(model)
        except (ArithmeticError, IndexError, ValueError) as error:
            raise ValueError(
                f"{type(model).__name__} failed on a table with {self.observations.shape[1]} observation column(s) "
                f"(observation_0 and so on): {error}"
            ) from error

    def _replay(self, model: ChoiceModel) -> Array:
        memory = model.initial_memory(len(self.rows_by_step[0]), self.n_actions)
        table = np.empty((len(self.responses), self.n_actions))
        for rows in self.rows_by_step:
            memory, observations = memory[: len(rows)], self.observations[rows]
            table[rows] = model.checked_probabilities(memory, observations, self.n_actions)
            model.apply_learning(memory, observations, self.responses[rows], self.rewards[rows])
        return table
