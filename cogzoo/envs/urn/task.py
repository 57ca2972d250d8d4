"""The urn task's settings, and how its observations are laid out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.task import Task
from cogzoo.envs.urn.rules import COLOURS
from cogzoo.models.urn import MAX_OTHERS, UrnObserver


class Evidence(NamedTuple):
    """As `UrnObserver` takes it."""

    own_red: Array  # (trials,)
    chose_red: Array  # (trials, others)
    confident: Array


@dataclass(frozen=True)
class Urn(Task):
    sample_size: int = 8
    n_others: int = 4
    k_red: float = 10.0
    k_conf: float = 10.0
    reward: str = "outcome"
    averaged = ("p_correct",)
    metric = "p_correct"

    def __post_init__(self) -> None:
        self.observer()
        checks.whole("n_others", self.n_others, 0, MAX_OTHERS)
        checks.one_of("reward", self.reward, ["outcome", "expected"])

    def observer(self, model_class: type[UrnObserver] = UrnObserver, **parameters: float) -> UrnObserver:
        """An observer who knows these settings, unless `parameters` say otherwise."""
        known = {"sample_size": self.sample_size, "k_red": self.k_red, "k_conf": self.k_conf}
        return model_class.named(known | parameters)

    @cached_property
    def observation_space(self) -> spaces.Box:
        return spaces.Box(-1, 1, (1 + 2 * self.n_others,))

    @property
    def n_actions(self) -> int:
        return 2

    def instructions(self) -> list[str]:
        paragraphs = [
            f"Each round has a new urn of red and green marbles. You see a sample of {self.sample_size} from it. "
            "Green things have a black ring."
        ]
        if self.n_others:
            who = "1 simulated person" if self.n_others == 1 else f"Each of {self.n_others} simulated people"
            paragraphs.append(
                f"{who} saw another sample of that size. A face's colour is that person's guess, and it smiles if "
                "they are confident."
            )
        return ["\n\n".join([*paragraphs, "Press R or G for the colour that you expect of the next marble."])]

    def action_labels(self) -> Sequence[str]:
        return COLOURS

    def action_keys(self) -> Sequence[str]:
        return ["r", "g"]

    def describe(self, observation: Array) -> str:
        (own_red,), (chose_red,), (confident,) = self.read(observation[None])
        lines = [f"Your sample: {own_red} red, {self.sample_size - own_red} green."]
        for number, (red, sure) in enumerate(zip(chose_red, confident, strict=True), 1):
            lines.append(
                f"Person {number} guesses {'red' if red else 'green'} and is {'confident' if sure else 'unsure'}."
            )
        return "\n".join([*lines, "Will the next marble be red or green?"])

    def read(self, observations: Array) -> Evidence:
        own_red = np.rint((observations[:, 0] + 1) / 2 * self.sample_size).astype(np.int64)
        return Evidence(own_red, observations[:, 1::2] > 0, observations[:, 2::2] != 0)

    def observations(self, evidence: Evidence) -> Array:
        """The inverse of `read`."""
        direction = 2.0 * evidence.chose_red - 1
        others = np.stack([direction, direction * evidence.confident], axis=-1).reshape(len(direction), -1)
        return np.column_stack([2 * evidence.own_red / self.sample_size - 1, others]).astype(np.float32)

    def action_columns(self, actions: Array) -> dict[str, Array]:
        return {"choice": actions}

    def columns(self, observations: Array) -> dict[str, Array]:
        own_red, chose_red, confident = self.read(observations)
        count = len(own_red)
        columns = {"sample_size": np.full(count, self.sample_size), "own_red": own_red}
        columns |= {"k_red": np.full(count, self.k_red), "k_conf": np.full(count, self.k_conf)}
        for other in range(self.n_others):
            columns |= {f"chose_red_{other + 1}": chose_red[:, other], f"confident_{other + 1}": confident[:, other]}
        return columns
