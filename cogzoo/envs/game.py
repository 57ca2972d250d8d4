"""What a task has to supply: its public settings, and a batch of games."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array, bound, field_names, record_type
from cogzoo.randomness import STREAM, keys

if TYPE_CHECKING:
    import pygame

ROW = [*STREAM, ("episodes", "u8"), ("over", "?")]  # the fields that every game's state starts with
MAX_GAMES = 2**22


@dataclass(frozen=True)
class Task(ABC):
    """The settings of a task: what a participant would be told, and all that an agent is told."""

    averaged: ClassVar[tuple[str, ...]] = ()  # the fields of `info` whose means an evaluation reports
    yardstick: ClassVar[str | None] = None  # a field that ranks policies with less noise than the return does

    @property
    @abstractmethod
    def observation_space(self) -> spaces.Box:
        """What one seat sees."""

    @property
    @abstractmethod
    def n_actions(self) -> int:
        """Each seat's actions are 0 to `n_actions` - 1."""

    @classmethod
    def from_arguments(cls, arguments: dict[str, Any], *others: str) -> Self:
        """`others` are the arguments that the game keeps for itself, for the error message."""
        checks.known("argument", arguments, [*(field.name for field in fields(cls)), *others])
        return cls(**arguments)


def results_of(*named_types: tuple[str, str]) -> np.dtype:
    """The record in which a game reports a finished trial. These fields become `info`."""
    return record_type([("trial_ended", "?"), *named_types])


class Game(ABC):
    """Many games of one task, one a row. Callers check the actions and own the arrays to fill."""

    seats: ClassVar[int] = 1
    frames_per_second: float = 2
    results: np.dtype
    task: Task
    rows: Array  # structured, starting with the fields of ROW

    @property
    def result_names(self) -> tuple[str, ...]:
        return field_names(self.results)

    def seed(self, chosen: Array, seeds: Array) -> None:
        self.rows["episodes"][chosen] = keys(seeds)

    @abstractmethod
    def reset(self, chosen: Array, observations: Array, options: dict[str, Any] | None) -> None:
        """Start the next episode in the chosen rows (a mask), and write every row's observation."""

    @abstractmethod
    def step(self, actions: Array, observations: Array, rewards: Array, terminated: Array, results: Array) -> int:
        """Write every row's observation, reward and end, and the results of the trials that end.

        A row whose episode is over ignores its action and starts the next one, with no reward.
        Returns how many trials ended.
        """

    def draw(self, row: int) -> "pygame.Surface":
        raise ValueError(f"{type(self).__name__} has no picture. Give it a draw method.")

    def bind(self, chosen: Array, *arrays: Array) -> tuple[Callable[[], None], Callable[[], int]]:
        """`reset` with no options, and `step`, for a caller that always passes the same arrays."""
        return partial(self.reset, chosen, arrays[1], None), partial(self.step, *arrays)

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        """Reset options, one value an episode, that spread an evaluation evenly over the task's design."""
        return {}

    def spaces(self) -> tuple[spaces.Box, spaces.Space]:
        """The observation and action spaces of all seats together, seat 0 first."""
        seat = self.task.observation_space
        observation = spaces.Box(np.tile(seat.low, self.seats), np.tile(seat.high, self.seats))
        if self.seats == 1:
            return observation, spaces.Discrete(self.task.n_actions)
        return observation, spaces.MultiDiscrete([self.task.n_actions] * self.seats)


class CompiledGame(Game):
    """A game whose `reset` and `step` are two kernels, which take its `tables` first."""

    kernels: ClassVar[tuple[Any, Any]]
    tables: tuple[Any, ...]

    def take_options(self, chosen: Array, options: dict[str, Any]) -> None:
        """Note reset options in the chosen rows. Unknown ones are ignored, as both APIs expect."""

    def reset(self, chosen: Array, observations: Array, options: dict[str, Any] | None) -> None:
        if options:
            self.take_options(chosen, options)
        self.kernels[0](*self.tables, chosen, observations)

    def step(self, actions: Array, observations: Array, rewards: Array, terminated: Array, results: Array) -> int:
        return self.kernels[1](*self.tables, actions, observations, rewards, terminated, results)

    def bind(self, chosen: Array, *arrays: Array) -> tuple[Callable[[], None], Callable[[], int]]:
        return bound(self.kernels[0], *self.tables, chosen, arrays[1]), bound(self.kernels[1], *self.tables, *arrays)


def build_game(game: str | Callable[..., Game], count: int, arguments: dict[str, Any]) -> Game:
    checks.whole("num_envs", count, 1, MAX_GAMES)
    return (resolve_name(game) if isinstance(game, str) else game)(count, **arguments)
