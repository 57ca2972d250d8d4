"""Simulated participants with known parameters, in the same tables as real ones."""

import pandas as pd

from cogzoo.data.datasets import Dataset
from cogzoo.fitting.likelihood import Settings
from cogzoo.fitting.problem import Problem
from cogzoo.models.parameters import Parameters
from cogzoo.randomness import derive_seeds


def simulated_people(
    model: str, task: str, count: int, trials: int | None, seed: int
) -> tuple[Dataset, list[Parameters]]:
    """The data, and each participant's true parameters."""
    problem, tables, truths = Problem.of(model, task, Settings()), [], []
    for index, own_seed in enumerate(derive_seeds(seed, "fitting", count).tolist()):
        table, parameters = problem.family.simulate(problem.model_class, trials, own_seed)
        tables.append(table.assign(participant=str(index + 1)))
        truths.append(parameters)
    return Dataset(task, f"simulated-{model}", pd.concat(tables, ignore_index=True)), truths
