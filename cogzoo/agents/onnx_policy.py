"""A policy as an ONNX graph, from `cogzoo train` or from any other library.

Its first input is a batch of observations, and its first output is their scores or their actions. Any further inputs
are its memory, whose next values are its last outputs, in the same order.
"""

import math
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cogzoo.agents.policy import About, Policy, save_policy
from cogzoo.compiled import Array

if TYPE_CHECKING:
    from onnxruntime import InferenceSession, NodeArg

_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(uint8)": np.uint8}


class _Input(NamedTuple):
    name: str
    dtype: type
    shape: tuple[int, ...]  # for one participant, without the batch's axis
    batch_axis: int
    has_any_batch: bool  # or else only a batch of one


class OnnxPolicy(Policy):
    def __init__(self, graph: bytes | Path, task: str | None, about: About, can_sample: bool = True) -> None:
        """A path is for a graph whose weights may lie in a file beside it."""
        self.graph, self.task, self.about = graph, task, about
        self._inputs = [_read_input(each) for each in self._session.get_inputs()]
        outputs = self._session.get_outputs()
        if not self._inputs or len(outputs) < len(self._inputs):
            raise ValueError("Its first input must be the observations, and each further one needs an output.")
        observed, *memory = self._inputs
        self._channels_first = len(observed.shape) == 3 and observed.shape[0] == 3 != observed.shape[2]
        self._sizes = [math.prod(each.shape) for each in memory]
        self._gives_actions, self._last_axis = "int" in outputs[0].type, (outputs[0].shape or [None])[-1]
        self.state_size, self.can_sample = sum(self._sizes), can_sample and not self._gives_actions

    @cached_property
    def _session(self) -> InferenceSession:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4  # errors are raised anyway
        try:
            return onnxruntime.InferenceSession(self.graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # its errors share no other base
            raise ValueError(f"ONNX Runtime cannot load it: {error}") from None

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    @property
    def observation_shape(self) -> tuple[int, ...]:
        shape = self._inputs[0].shape
        return (*shape[1:], shape[0]) if self._channels_first else shape

    @property
    def n_actions(self) -> int | None:
        return self._last_axis if isinstance(self._last_axis, int) and not self._gives_actions else None

    def step(self, observations: Array, state: Array) -> tuple[Array, Array]:
        if all(each.has_any_batch for each in self._inputs):
            return self._run(observations, state)
        rows = [self._run(observations[[row]], state[[row]]) for row in range(len(observations))]
        return np.concatenate([scores for scores, _ in rows]), np.concatenate([memory for _, memory in rows])

    def _run(self, observations: Array, state: Array) -> tuple[Array, Array]:
        count, memory = len(observations), self._inputs[1:]
        values = [np.moveaxis(observations, 3, 1) if self._channels_first else observations]
        values += np.split(state, np.cumsum(self._sizes)[:-1], axis=1) if memory else []
        feed: dict[str, Array] = {
            each.name: np.ascontiguousarray(
                np.moveaxis(value.reshape(count, *each.shape), 0, each.batch_axis), each.dtype
            )
            for each, value in zip(self._inputs, values, strict=True)
        }
        first, *others = self._session.run(None, feed)
        if memory:
            pairs = zip(memory, others[-len(memory) :], strict=True)
            state = np.hstack([np.moveaxis(value, each.batch_axis, 0).reshape(count, -1) for each, value in pairs])
        return first.reshape(count) if self._gives_actions else first.reshape(count, -1), state

    def save(self, path: str | Path) -> None:
        """Write the policy file, whole or not at all."""
        assert isinstance(self.graph, bytes)
        save_policy(self, path, 2, {"can_sample": self.can_sample}, {"onnx": np.frombuffer(self.graph, np.uint8)})


def _read_input(node: NodeArg) -> _Input:
    free = [axis for axis, size in enumerate(node.shape) if not isinstance(size, int)]
    batch_axes = free or [axis for axis, size in enumerate(node.shape) if size == 1]
    if node.type not in _TYPES or len(free) > 1 or not batch_axes:
        raise ValueError(
            f"Its input {node.name} is {node.type} of the shape {node.shape}. It must hold floats or bytes, with a "
            "batch axis of any size or of 1, and fixed sizes otherwise."
        )
    shape = tuple(size for axis, size in enumerate(node.shape) if axis != batch_axes[0])
    return _Input(node.name, _TYPES[node.type], shape, batch_axes[0], bool(free))
