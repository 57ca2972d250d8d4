"""Role choosers that are no model of people."""

from functools import lru_cache

import numpy as np

from cogzoo.agents.base import Agent
from cogzoo.agents.loop import run
from cogzoo.compiled import Array
from cogzoo.envs.role_choice import Feature, RoleChoice
from cogzoo.envs.zombie_escape import Condition
from cogzoo.envs.zombie_escape.observation import UNIT


class Always(Agent):
    def __init__(self, task: RoleChoice, baiter: int) -> None:
        super().__init__(task)
        self.baiter = baiter

    def act(self, observations: Array) -> Array:
        return np.full(len(observations), self.baiter)


@lru_cache(maxsize=4096)
def _better_baiter(condition: Condition, skill: float | None) -> int:
    def score(baiter: int) -> float:
        agent = Always(RoleChoice(), baiter)
        arguments = {"condition": condition, "skill": skill}
        return run("RoleChoice", [agent], 150, env_args=arguments, purpose="fitting").trials["success"].mean()

    return max(range(2), key=score)


class Optimal(Agent):
    """The best that we know, not a proven optimum: in each condition, the baiter that wins more in simulation."""

    task: RoleChoice

    def act(self, observations: Array) -> Array:
        seen, which = np.unique(observations[:, : Feature.WINS], axis=0, return_inverse=True)
        pool = np.array([condition.geometry for condition in self.task.conditions]) / (UNIT, UNIT, 1, 8 * UNIT)
        conditions = [self.task.conditions[np.abs(pool - each).sum(1).argmin()] for each in seen]
        return np.array([_better_baiter(condition, self.task.skill) for condition in conditions])[which]
