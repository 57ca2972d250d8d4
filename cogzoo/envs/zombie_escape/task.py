"""Zombie Escape's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.task import Task
from cogzoo.envs.zombie_escape import rules
from cogzoo.envs.zombie_escape.conditions import Condition, read_conditions
from cogzoo.envs.zombie_escape.observation import observation_space
from cogzoo.models.roles import LOSSES_ALLOWED
from cogzoo.support.rows import Row

_PREY = {
    "nearest": "whoever is nearer to it",
    "nearest-to-cure": "whoever is nearer to the cure",
    "first-arrival": "whoever would reach the cure first",
}


@dataclass(frozen=True)
class ZombieEscape(Task):
    condition: Any = "formal"  # becomes a tuple of `Condition`
    episode: str = "trial"
    reward: str = "success"
    frame_skip: int = 1
    zombie: str = "nearest"
    catch_radius: float = rules.CATCH_RADIUS
    metric = "success"
    playable_in_words = False  # it runs in real time
    incidental = ("condition", "episode", "reward", "frame_skip")

    def __post_init__(self) -> None:
        object.__setattr__(self, "condition", read_conditions(self.condition))
        checks.one_of("episode", self.episode, ["trial", "condition"])
        checks.one_of("reward", self.reward, ["success", "margin"])
        checks.whole("frame_skip", self.frame_skip, 1, 60)
        checks.one_of("zombie", self.zombie, rules.ZOMBIES)
        checks.number("catch_radius", self.catch_radius, 0.01, 100)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The pool that episodes draw from."""
        return self.condition

    @cached_property
    def observation_space(self) -> spaces.Box:
        return observation_space(with_history=self.episode == "condition")

    @property
    def n_actions(self) -> int:
        return 3

    def blank_trials(self, count: int, dtype: np.dtype = rules.TRIAL) -> Array:
        """Trials under these rules, with nobody placed yet."""
        trials = np.zeros(count, dtype)
        trials["strategy"], trials["catch_radius"] = rules.ZOMBIES[self.zombie], self.catch_radius
        return trials

    def instructions(self) -> list[str]:
        return [
            "You and your partner are the two dots. You both win if either reaches the cure, the line on the right.\n\n"
            f"The zombie is the triangle. It is faster than you, and always chases {_PREY[self.zombie]}. If you both "
            f"just run, you both get caught. Each environment ends after {rules.WINS_NEEDED} wins or {LOSSES_ALLOWED} "
            "losses.\n\n"
            "Hold F or the left arrow to move left, and J or the right arrow to move right."
        ]

    def action_labels(self) -> Sequence[str]:
        return ["left", "stay", "right"]

    def action_keys(self) -> Sequence[str]:
        return ["f", "space", "j"]

    def summary(self, trials: Mapping[str, Array]) -> Row:
        return summarise(trials, self.conditions, whole_conditions=self.episode == "condition")


def summarise(trials: Mapping[str, Array], conditions: Sequence[Condition], whole_conditions: bool) -> Row:
    """The share of trials won and the mean margin, overall and in each condition."""

    def scores(chosen: Array | slice) -> Row:
        success, margin = trials["success"][chosen], trials["margin"][chosen]
        return {"success_rate": float(success.mean()), "mean_margin": float(margin.mean())}

    overall = scores(slice(None))
    if whole_conditions:
        wins = np.bincount(trials["episode"], trials["success"])
        overall["mastered_rate"] = float(np.mean(wins == rules.WINS_NEEDED))
    overall["conditions"] = [
        {"condition": conditions[index].name, **scores(trials["condition_index"] == index)}
        for index in np.unique(trials["condition_index"])
    ]
    return overall
