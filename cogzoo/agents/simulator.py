"""A user's own simulator, as `cogzoo fit` takes one, at play."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cogzoo.agents.people import People
from cogzoo.compiled import Array
from cogzoo.randomness import new_seeds


class Simulator(People):
    """Each model has `respond(trials, rng)`. One generator serves the batch, so rows are not independent of it."""

    task: Any

    def __init__(self, task: Any, models: Sequence[Any]) -> None:
        if not hasattr(task, "columns"):
            raise ValueError("A fitted simulator plays the colour clouds, Gabors and urn only. Write an Agent for it.")
        if getattr(task, "sensory_noise", False):
            raise ValueError("A fitted simulator has its own sensory noise. Make Gabor with sensory_noise=False.")
        super().__init__(task)
        self.models = models

    def act(self, observations: Array) -> Array:
        import pandas as pd

        trials, rng = pd.DataFrame(self.task.columns(observations)), np.random.default_rng(new_seeds(self.memory)[0])
        actions = np.empty(len(trials), np.int64)
        for index, rows in self.groups():
            actions[rows] = self.models[index].respond(trials.iloc[rows], rng)
        return actions
