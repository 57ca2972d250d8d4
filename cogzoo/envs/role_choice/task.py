"""The role-choice task's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from cogzoo.compiled import Array
from cogzoo.envs.role_choice.rules import Feature
from cogzoo.envs.task import Question, Task
from cogzoo.envs.zombie_escape import Condition, ZombieEscape
from cogzoo.envs.zombie_escape.control.controller import Population
from cogzoo.envs.zombie_escape.observation import MAX_OBSERVED_MARGIN, UNIT
from cogzoo.envs.zombie_escape.rules import CURE_X, MEAN_SPEED, START_X, TICKS_PER_SECOND, WINS_NEEDED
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

    def describe(self, observation: Array) -> str:
        dx, dv = observation[Feature.DX] * UNIT, observation[Feature.DV]
        wins, losses = np.rint(observation[[Feature.WINS, Feature.LOSSES]] * (WINS_NEEDED, LOSSES_ALLOWED))
        lines = [
            f"The {name} player starts at x = {START_X + side * dx:.0f} and runs at "
            f"{MEAN_SPEED * TICKS_PER_SECOND * (1 + side * dv):.0f} a second."
            for name, side in (("top", 1), ("bottom", -1))
        ]
        lines.append(
            f"Their lanes are {2 * UNIT * observation[Feature.DY]:.0f} apart. The zombie starts between them at "
            f"x = {8 * UNIT * observation[Feature.ZOMBIE_X]:.0f}, and the cure is at x = {CURE_X:.0f}."
        )
        if wins + losses:
            margin = 4 * UNIT * observation[Feature.LAST_MARGIN]
            outcome = f"lost, {margin:.0f} short of the cure" if margin > 0 else f"won, with {-margin:.0f} to spare"
            baiter = "top" if observation[Feature.LAST_BAITER] > 0 else "bottom"
            lines.append(f"In the last trial the {baiter} player was the bait, and they {outcome}.")
        return "\n".join([*lines, f"So far: {wins:.0f} won, {losses:.0f} lost."])

    def action_labels(self) -> Sequence[str]:
        return ["the top player", "the bottom player"]

    def action_keys(self) -> Sequence[str]:
        return ["up", "down"]

    def questions(self, observation: Array) -> list[Question]:
        return [question._replace(prompt="Who baits?") for question in super().questions(observation)]

    def summary(self, trials: Mapping[str, Array]) -> Row:
        return summarise(trials, self.conditions, whole_conditions=True)
