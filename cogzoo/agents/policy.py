"""What a trained policy is, and the plain multi-layer perceptron that most are."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from threadpoolctl import ThreadpoolController

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.pixels import ImageSize
from cogzoo.support.files import replacing
from cogzoo.support.rows import Row

FORMAT = "cogzoo-policy"
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "Tanh": np.tanh,
    "ReLU": lambda values: np.maximum(values, 0, out=values),
}
_FEW_ROWS, _BLOCK = 32, 256
_thread_pools = cache(ThreadpoolController)


class About(TypedDict, total=False):
    """How a policy was trained."""

    algo: str
    steps: int
    seed: int
    env_id: str
    env_args: Row
    settings: Row  # from `Task.settings`
    validation_score: float
    # These three also govern how the policy plays.
    frame_skip: int
    episode: str
    sample: bool


class Policy(ABC):
    """From observations, and a memory of the episode's earlier ones, to a score for each action.

    Attributes:
        task: The name of the `Task` class that it learned, if that is known.
        about: How it was trained.
        state_size: How many numbers it remembers for each participant. They start an episode at zero.
        can_sample: Whether the softmax of its scores is a distribution that it learned.
    """

    task: str | None
    about: About
    state_size = 0
    can_sample = True

    @property
    @abstractmethod
    def observation_shape(self) -> tuple[int, ...]: ...

    @property
    @abstractmethod
    def n_actions(self) -> int | None:
        """None if it does not say."""

    @abstractmethod
    def step(self, observations: Array, state: Array) -> tuple[Array, Array]:
        """The scores, or else the actions themselves, and the next state."""

    @property
    def image_size(self) -> ImageSize | None:
        shape = self.observation_shape
        return (shape[0], shape[1]) if len(shape) == 3 else None

    def __deepcopy__(self, memo: dict) -> Policy:
        return self  # it never changes

    def __str__(self) -> str:
        return self.about.get("algo", "policy")


def save_policy(policy: Policy, path: str | Path, version: int, header: Row, arrays: dict[str, Any]) -> None:
    """Whole or not at all."""
    header = {"format": FORMAT, "version": version, "task": policy.task, **header, "about": policy.about}
    with replacing(Path(path)) as temporary, temporary.open("wb") as file:
        np.savez(file, metadata=json.dumps(header, default=repr), **arrays)


@dataclass(frozen=True)
class Network(Policy):
    """A multi-layer perceptron from an observation to a score for each action."""

    layers: list[tuple[Array, Array]]  # weights (inputs, outputs) and biases
    activation: str
    task: str
    about: About

    def __post_init__(self) -> None:
        checks.one_of("activation", self.activation, ACTIVATIONS)
        checks.whole("frame_skip", self.about.get("frame_skip", 1), 1)
        checks.whole("The number of layers", len(self.layers), 1)
        width = len(self.layers[0][0])
        for index, (weights, biases) in enumerate(self.layers):
            if weights.shape != (width, biases.size) or biases.ndim != 1:
                raise ValueError(f"Layer {index} does not fit the one before it.")
            if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
                raise ValueError(f"Layer {index} has weights that are NaN or infinite.")
            width = len(biases)

    @property
    def observation_shape(self) -> tuple[int, ...]:
        return (len(self.layers[0][0]),)

    @property
    def n_actions(self) -> int:
        return len(self.layers[-1][1])

    def step(self, observations: Array, state: Array) -> tuple[Array, Array]:
        return self.scores(observations), state

    def scores(self, observations: Array) -> Array:
        # In double precision, so that the choice does not depend on how BLAS splits the batch.
        if len(observations) < _FEW_ROWS:
            return self._forward(observations)
        # Blocks stay in the cache, and at this size BLAS's threads cost far more than they save.
        with _thread_pools().limit(limits=1, user_api="blas"):
            blocks = range(0, len(observations), _BLOCK)
            return np.concatenate([self._forward(observations[at : at + _BLOCK]) for at in blocks])

    def _forward(self, values: Array) -> Array:
        for index, (weights, biases) in enumerate(self.layers):
            values = (ACTIVATIONS[self.activation](values) if index else values) @ weights
            values += biases
        return values

    def save(self, path: str | Path) -> None:
        """Write the policy file, whole or not at all."""
        arrays = {}
        for index, (weights, biases) in enumerate(self.layers):
            arrays[f"weights_{index}"], arrays[f"biases_{index}"] = np.float32(weights), np.float32(biases)
        save_policy(self, path, 1, {"activation": self.activation}, arrays)
