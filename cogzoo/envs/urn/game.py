"""The urn task's settings, and a batch of trials."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.game import CompiledGame, Task
from cogzoo.envs.urn import rules
from cogzoo.models.urn import MAX_OTHERS, UrnObserver

if TYPE_CHECKING:
    import pygame


@dataclass(frozen=True)
class Urn(Task):
    sample_size: int = 8
    n_others: int = 4
    k_red: float = 10.0
    k_conf: float = 10.0
    reward: str = "outcome"
    averaged = ("p_correct",)
    yardstick = "p_correct"

    def __post_init__(self) -> None:
        self.observer()
        checks.whole("n_others", self.n_others, 0, MAX_OTHERS)
        checks.one_of("reward", self.reward, ["outcome", "expected"])

    def observer(self, **parameters: Any) -> UrnObserver:
        """An observer who knows these settings, unless `parameters` say otherwise."""
        known: dict[str, Any] = {"k_red": self.k_red, "k_conf": self.k_conf}
        return UrnObserver(self.sample_size, **known | parameters)

    @cached_property
    def observation_space(self) -> spaces.Box:
        return spaces.Box(-1, 1, (1 + 2 * self.n_others,))

    @property
    def n_actions(self) -> int:
        return 2

    def read(self, observations: Array) -> tuple[Array, Array, Array]:
        """`own_red`, `chose_red` and `confident`, as `UrnObserver` takes them."""
        own_red = np.rint((observations[:, 0] + 1) / 2 * self.sample_size).astype(np.int64)
        return own_red, observations[:, 1::2] > 0, observations[:, 2::2] != 0

    def columns(self, observations: Array) -> dict[str, Any]:
        """Observations as the columns of a table of trials."""
        own_red, chose_red, confident = self.read(observations)
        columns = {"sample_size": self.sample_size, "own_red": own_red, "k_red": self.k_red, "k_conf": self.k_conf}
        for other in range(self.n_others):
            columns |= {f"chose_red_{other + 1}": chose_red[:, other], f"confident_{other + 1}": confident[:, other]}
        return columns

    def show(self, own_red: Array, chose_red: Array, confident: Array) -> Array:
        """The inverse of `read`."""
        direction = 2.0 * chose_red - 1
        others = np.stack([direction, direction * confident], axis=-1).reshape(len(own_red), -1)
        return np.column_stack([2 * own_red / self.sample_size - 1, others]).astype(np.float32)


class UrnGame(CompiledGame):
    task: Urn
    kernels = rules.reset, rules.step
    results = rules.RESULTS

    def __init__(self, count: int, **arguments: Any) -> None:
        self.task = task = Urn.from_arguments(arguments)
        observer = task.observer()
        responses = np.exp(observer.log_responses).cumsum(1)
        self.rows = np.zeros(count, rules.GAME)
        self.rows["sample_size"], self.rows["n_others"] = task.sample_size, task.n_others
        self.rows["expected"] = task.reward == "expected"
        self.tables = self.rows, responses, observer.table(task.n_others), np.zeros((rules.MEMO_SIZE, 2))

    def draw(self, row: int) -> "pygame.Surface":
        from cogzoo.envs.urn.drawing import draw

        return draw(self.rows[row])
