"""The role-choice task's settings, and a batch of conditions."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from cogzoo.compiled import Array
from cogzoo.envs.game import CompiledGame, Task
from cogzoo.envs.role_choice import rules
from cogzoo.envs.zombie_escape import Condition, ZombieEscape
from cogzoo.envs.zombie_escape.control.controller import Population
from cogzoo.envs.zombie_escape.control.solver import best_retreat
from cogzoo.envs.zombie_escape.game import TeamGame
from cogzoo.envs.zombie_escape.observation import MAX_MARGIN

if TYPE_CHECKING:
    import pygame


@dataclass(frozen=True)
class RoleChoice(Task):
    """With no `skill`, each episode draws a dyad from the calibrated population."""

    condition: Any = "formal"
    reward: str = "success"
    skill: float | None = None
    episode = "condition"

    def __post_init__(self) -> None:
        object.__setattr__(self, "condition", ZombieEscape(self.condition, reward=self.reward).conditions)
        Population.of(self.skill)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.condition

    @cached_property
    def observation_space(self) -> spaces.Box:
        tallies, margin = [(0, 1), (0, 1)], (-MAX_MARGIN, 2)
        bounds = [(-4, 4), (0, 3), (-1, 1), (0, 1), *tallies, (-1, 1), (-1, 1), margin, *[*tallies, margin] * 2]
        return spaces.Box(*np.array(bounds, np.float32).T)

    @property
    def n_actions(self) -> int:
        return 2


class RoleChoiceGame(CompiledGame):
    task: RoleChoice
    kernels = rules.reset, rules.step
    results = rules.RESULTS

    def __init__(self, count: int, **arguments: Any) -> None:
        self.task = task = RoleChoice.from_arguments(arguments)
        self.team = TeamGame(count, condition=task.condition, reward=task.reward, episode="condition")
        self.rows, self.dyads = self.team.rows, np.zeros((count, 2), rules.PLAYER)
        retreats = [[best_retreat(ZombieEscape(), each, baiter)[0] for baiter in range(2)] for each in task.conditions]
        self.tables = (self.rows, self.dyads, (self.team.pool, np.array(retreats), Population.of(task.skill).numbers))

    def take_options(self, chosen: Array, options: dict[str, Any]) -> None:
        self.team.take_options(chosen, options)

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        return self.team.balanced_options(episodes, seed)

    def draw(self, row: int) -> "pygame.Surface":
        return self.team.draw(row)
