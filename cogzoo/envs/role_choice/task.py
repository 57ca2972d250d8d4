"""The role-choice task's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from cogzoo.compiled import Array
from cogzoo.envs.task import Question, Task
from cogzoo.envs.zombie_escape import Condition, ZombieEscape
from cogzoo.envs.zombie_escape.control.controller import Population
from cogzoo.envs.zombie_escape.observation import MAX_OBSERVED_MARGIN
from cogzoo.envs.zombie_escape.rules import WINS_NEEDED
from cogzoo.envs.zombie_escape.task import summarise
from cogzoo.models.roles import LOSSES_ALLOWED
from cogzoo.support.rows import Row


@dataclass(frozen=True)
class RoleChoice(Task):
    """With no `skill`, each episode draws a dyad from the calibrated population."""

    condition: Any = "formal"  # becomes a tuple of `Condition`
    reward: str = "success"
    skill: float | None = None
    incidental = ("condition", "reward")

    def __post_init__(self) -> None:
        object.__setattr__(self, "condition", ZombieEscape(self.condition, reward=self.reward).conditions)
        Population.of(self.skill)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.condition

    @cached_property
    def observation_space(self) -> spaces.Box:
        tallies, margin = [(0, 1), (0, 1)], (-MAX_OBSERVED_MARGIN, 2)
        bounds = [(-4, 4), (0, 3), (-1, 1), (0, 1), *tallies, (-1, 1), (-1, 1), margin, *[*tallies, margin] * 2]
        return spaces.Box(*np.array(bounds, np.float32).T)

    @property
    def n_actions(self) -> int:
        return 2

    def instructions(self) -> list[str]:
        return [
            "Two simulated players win if either reaches the cure, the green line. A faster zombie chases whoever is "
            "nearer, so one player has to be the bait while the other runs.\n\n"
            "Before each trial you choose who baits, with the up or down arrow. "
            f"Each round ends after {WINS_NEEDED} wins or {LOSSES_ALLOWED} losses."
        ]

    def action_labels(self) -> Sequence[str]:
        return ["the top player", "the bottom player"]

    def action_keys(self) -> Sequence[str]:
        return ["up", "down"]

    def questions(self, observation: Array) -> list[Question]:
        return [question._replace(prompt="Who baits?") for question in super().questions(observation)]

    def summary(self, trials: Mapping[str, Array]) -> Row:
        return summarise(trials, self.conditions, whole_conditions=True)
