"""Zombie Escape's settings, and a batch of games in which the caller moves both players."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.actions import read_option
from cogzoo.envs.game import CompiledGame, Task
from cogzoo.envs.zombie_escape import episodes, rules
from cogzoo.envs.zombie_escape.conditions import Condition, read_conditions
from cogzoo.envs.zombie_escape.observation import observation_space

if TYPE_CHECKING:
    import pygame

PLAYERS = ("player_0", "player_1")


@dataclass(frozen=True)
class ZombieEscape(Task):
    condition: Any = "formal"
    episode: str = "trial"
    reward: str = "success"
    frame_skip: int = 1
    zombie: str = "nearest"
    catch_radius: float = rules.CATCH_RADIUS
    yardstick = "success"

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


class TeamGame(CompiledGame):
    seats = 2
    kernels = episodes.reset, episodes.step
    results = episodes.RESULTS
    task: ZombieEscape

    def __init__(self, count: int, *other_arguments: str, **arguments: Any) -> None:
        self.task = task = ZombieEscape.from_arguments(arguments, *other_arguments)
        self.frames_per_second = rules.TICKS_PER_SECOND / task.frame_skip
        self.pool = np.array([condition.geometry for condition in task.conditions])
        self.rows = task.blank_trials(count, episodes.GAME)
        self.rows["frame_skip"] = task.frame_skip
        self.rows["whole_condition"] = task.episode == "condition"
        self.rows["shaped"] = task.reward == "margin"
        self.rows["wanted"], self.tables = -1, (self.rows, self.pool)

    def take_options(self, chosen: Array, options: dict[str, Any]) -> None:
        if "condition_index" in options:
            self.rows["wanted"][chosen] = read_option(options, "condition_index", len(self.rows), len(self.pool))[
                chosen
            ]

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        return {"condition_index": np.resize(np.random.default_rng(seed).permutation(len(self.pool)), episodes)}

    def draw(self, row: int, labels: tuple[str, str] = PLAYERS, progress: str = "") -> "pygame.Surface":
        from cogzoo.envs.zombie_escape.drawing import draw

        game = self.rows[row]
        return draw(game, progress or f"Condition: {self.task.conditions[game['condition_index']].name}", labels)
