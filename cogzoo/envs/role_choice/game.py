"""A batch of conditions, in each of which one step is a whole trial."""

from typing import cast

import numpy as np

from cogzoo.compiled import Array
from cogzoo.envs.game import CompiledGame, Options
from cogzoo.envs.picture import Picture
from cogzoo.envs.role_choice import rules
from cogzoo.envs.role_choice.task import RoleChoice
from cogzoo.envs.zombie_escape import ZombieEscape
from cogzoo.envs.zombie_escape.control.controller import Population
from cogzoo.envs.zombie_escape.control.solver import best_retreat
from cogzoo.envs.zombie_escape.game import TeamGame


class RoleChoiceGame(CompiledGame):
    task_type = RoleChoice
    task: RoleChoice
    kernels = rules.reset, rules.step
    results = rules.RESULTS

    def __init__(self, count: int, **arguments: object) -> None:
        self.task = task = self.task_type.from_arguments(arguments)
        self.team = TeamGame(count, condition=task.condition, reward=task.reward, episode="condition")
        self.rows = self.team.rows
        retreats = [[best_retreat(ZombieEscape(), each, baiter)[0] for baiter in range(2)] for each in task.conditions]
        tables = rules.Tables(
            games=self.rows,
            dyads=np.zeros((count, 2), rules.PLAYER),
            pool=self.team.pool,
            retreats=np.array(retreats),
            population=Population.of(task.skill).numbers,
            future=self.rows[:1].copy(),
        )
        self.tables = (tables,)

    def take_options(self, chosen: Array, options: Options) -> None:
        self.team.take_options(chosen, options)

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        return self.team.balanced_options(episodes, seed)

    def observations_after(self, baiters: Array, margins: Array) -> tuple[Array, bool]:
        """What one game shows before and after each of these trials, and whether they end its episode."""
        seen = np.zeros((len(baiters) + 1, 1, *self.task.observation_space.shape), np.float32)
        self.reset(np.ones(1, bool), seen[0], None)
        for trial, outcome in enumerate(zip(baiters.tolist(), margins.tolist(), strict=True), 1):
            rules.impose_outcome(cast(rules.Tables, self.tables[0]), *outcome)
            seen[trial] = self.observe_again()
        return seen[:, 0], bool(self.rows["over"][0])

    def picture(self, row: int) -> Picture:
        return self.team.picture(row)

    def feedback_picture(self, row: int) -> Picture:
        return self.picture(row)
