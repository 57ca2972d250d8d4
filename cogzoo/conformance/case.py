"""An environment under test, and ways to compare what it returns."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv

from cogzoo.compiled import Array

LONGEST_EPISODE = 20_000  # steps of random play


@dataclass(frozen=True)
class Case:
    env_id: str
    env_args: Mapping[str, Any]

    def make(self, **more: Any) -> gymnasium.Env:
        return gymnasium.make(self.env_id, **self.env_args, **more)

    def started(self, seed: int = 0, **more: Any) -> gymnasium.Env:
        env = self.make(**more)
        env.reset(seed=seed)
        return env

    def batch(self, size: int, **more: Any) -> VectorEnv:
        return gymnasium.make_vec(self.env_id, size, **self.env_args, **more)


def require(condition: object, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)


def assert_same(ours: Any, theirs: Any) -> None:
    """Exact equality of nested outputs, types included."""
    require(type(ours) is type(theirs), f"{type(ours)} is not {type(theirs)}.")
    if isinstance(ours, dict):
        require(ours.keys() == theirs.keys(), f"The keys {list(ours)} are not {list(theirs)}.")
        for key in ours:
            assert_same(ours[key], theirs[key])
    elif _holds_objects(ours):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


def arrays_in(value: Any) -> list[Array]:
    if isinstance(value, dict):
        value = list(value.values())
    if _holds_objects(value):
        return [array for each in value for array in arrays_in(each)]
    return [value] if isinstance(value, np.ndarray) else []


def share_memory(arrays: Sequence[Array]) -> bool:
    return any(np.shares_memory(*pair) for pair in itertools.combinations(arrays, 2))


def random_actions(env: gymnasium.Env | VectorEnv, count: int, seed: int = 0) -> list[Any]:
    env.action_space.seed(seed)
    return [env.action_space.sample() for _ in range(count)]


def trajectory(env: gymnasium.Env, actions: Iterable[Any]) -> list[tuple[Any, ...]]:
    """Every output of a single environment, with a reset after each episode."""
    outputs: list[tuple[Any, ...]] = []
    for action in actions:
        outputs.append(env.step(action))
        if outputs[-1][2]:
            outputs.append(env.reset())
    return outputs


def _holds_objects(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or getattr(value, "dtype", None) == "O"
