"""Trained policies as plain arrays: the file format, and playing one without torch."""

import json
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from threadpoolctl import ThreadpoolController

from cogzoo import checks
from cogzoo.agents.base import Agent
from cogzoo.compiled import Array
from cogzoo.envs import Task
from cogzoo.support.files import check_format, replacing
from cogzoo.support.notices import notify
from cogzoo.support.rows import Row

FORMAT, VERSION = "cogzoo-policy", 1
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
    frame_skip: int  # it also governs how the policy plays


@dataclass(frozen=True)
class Network:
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
        header = {"format": FORMAT, "version": VERSION, "task": self.task, "activation": self.activation}
        arrays: dict[str, Any] = {"metadata": json.dumps(header | {"about": self.about}, default=repr)}
        for index, (weights, biases) in enumerate(self.layers):
            arrays[f"weights_{index}"], arrays[f"biases_{index}"] = np.float32(weights), np.float32(biases)
        with replacing(Path(path)) as temporary, temporary.open("wb") as file:
            np.savez(file, **arrays)


def load_network(path: Path) -> Network:
    if not path.exists():
        raise ValueError(f"There is no policy at {path}. For a fit, name its .json file.")
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            metadata = json.loads(arrays["metadata"].item())
            count = sum(name.startswith("weights_") for name in arrays)
            layers = [(arrays[f"weights_{i}"].astype(float), arrays[f"biases_{i}"].astype(float)) for i in range(count)]
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{path} is not a cogzoo policy. Give the policy.npz that `cogzoo train` writes, or its folder."
        ) from error
    check_format(path, metadata, FORMAT, VERSION)
    try:
        return Network(layers, metadata["activation"], metadata["task"], metadata["about"])
    except KeyError as error:
        raise ValueError(f"{path} is damaged: it has no {error}.") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


class PolicyAgent(Agent):
    """Takes a network's best action or, with `sample`, draws from the softmax of its scores."""

    def __init__(self, task: Task, network: Network, sample: bool = False) -> None:
        super().__init__(task)
        checks.flag("sample", sample)
        self.network, self.sample = network, sample
        self.n_inputs = len(network.layers[0][0])
        if network.task not in [each.__name__ for each in type(task).__mro__]:
            raise ValueError(f"This policy was trained on {network.task} and cannot play {type(task).__name__}.")
        trained = (self.n_inputs, len(network.layers[-1][1]))
        needed = (self.inputs(task.observation_space.low[None]).shape[1], task.n_actions)
        if trained != needed:
            raise ValueError(
                f"This policy has {trained[0]} inputs and {trained[1]} actions, but these settings need "
                f"{needed[0]} and {needed[1]}. Play it with the settings of its training, or train another."
            )
        if differences := _other_settings(network.about, task):
            notify(f"This policy was trained on other settings, and may play badly: {'; '.join(differences)}.")

    def inputs(self, observations: Array) -> Array:
        return observations

    def act(self, observations: Array) -> Array:
        observations = self.checked(observations)
        if self.sample:
            return self.choose(np.exp(self._log_probabilities(observations)))
        return self.network.scores(self.inputs(observations)).argmax(1)

    def log_prob(self, observations: Array, actions: Array) -> Array:
        table = self._log_probabilities(observations)
        if self.sample:
            return table[np.arange(len(table)), actions]
        return np.where(table.argmax(1) == actions, 0.0, -np.inf)

    def _log_probabilities(self, observations: Array) -> Array:
        scores = self.network.scores(self.inputs(observations))
        return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)


def _other_settings(about: About, task: Task) -> list[str]:
    """Those in which `task` goes beyond what the policy met in training."""
    settings, trained = task.settings(), about.get("settings", {})
    if not trained and "env_args" in about:  # the arguments that were given imply the rest
        with suppress(ValueError, TypeError):
            trained = type(task)(
                **{name: value for name, value in about["env_args"].items() if name in settings}
            ).settings()

    def was_met(name: str) -> bool:
        then, now = trained[name], settings[name]
        return all(each in then for each in now) if isinstance(now, list) and isinstance(then, list) else then == now

    return [
        f"{name}={trained[name]!r}, not {settings[name]!r}"
        for name in settings
        if name in trained and not was_met(name)
    ]
