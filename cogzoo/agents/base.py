"""The interface of everything that plays: scripts, models of people and trained policies."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cogzoo.compiled import Array, Field, kernel, record_type
from cogzoo.envs import Task
from cogzoo.envs.partner import Transition
from cogzoo.envs.pixels import ImageSize
from cogzoo.randomness import STREAM, as_seeds, keys, uniforms

NO_ANSWER = -1
SEAT_BIT = np.uint64(2**63)  # a dyad's two seeds differ in this bit alone, so that it can share a coin


class Agent(ABC):
    """Plays one seat for a batch of participants, one participant per row. Only `act` has to be written.

    Attributes:
        task: The task's settings.
        remembers: The NumPy fields of `memory`, as (name, type) or (name, type, shape).
        memory: A structured array with a row for each participant, which starts at zero.
        image_size: The (height, width) of the images that it sees, or None if it sees the task's features.
        adapts: Whether it sees what the environment shows, images or features, whatever its own `image_size`.
        may_abstain: Whether `act` may give `NO_ANSWER`. Such an episode is reported, and left out of every score.
    """

    remembers: Sequence[Field] = ()
    image_size: ImageSize | None = None
    adapts = True
    may_abstain = False

    def __init__(self, task: Task) -> None:
        self.task = task

    def reset(self, seeds: ArrayLike) -> None:
        """Start afresh, with one participant for each seed."""
        seeds = as_seeds(seeds)
        self.memory = np.zeros(len(seeds), record_type([*STREAM, *self.remembers]))
        self.replace(np.arange(len(seeds)), seeds)

    def replace(self, rows: Array, seeds: Array) -> None:
        """Put new participants in these rows, and leave the others as they are."""
        if (count := len(self.memory["stream"][rows])) != len(seeds):
            raise ValueError(f"Give one seed for each of the {count} rows, not {len(seeds)}.")
        self.memory[rows] = np.zeros(1, self.memory.dtype)
        self.memory["stream"][rows] = keys(as_seeds(seeds), 1)

    @abstractmethod
    def act(self, observations: Array) -> Array:
        """An action for each row. Choosing never learns: the action taken may be another."""

    def update(self, transition: Transition) -> None:  # noqa: B027
        """Learn from a step."""

    def retire(self, rows: Array) -> None:  # noqa: B027
        """These rows have finished, and only keep the others company. A costly agent can stop thinking about them."""

    def log_prob(self, observations: Array, actions: Array) -> Array:
        """For each row, the log-probability that `act` would give this action."""
        raise NotImplementedError(f"{type(self).__name__} has no tractable log_prob.")

    def uniform(self) -> Array:
        """A draw between 0 and 1 for each row, from that row's own seed."""
        return uniforms(self.memory)

    def choose(self, probabilities: Array) -> Array:
        """An index for each row, drawn with that row's probabilities."""
        return (probabilities[:, :-1].cumsum(1) < self.uniform()[:, None]).sum(1)

    def checked(self, observations: ArrayLike) -> Array:
        """The observations, if they can be this task's for these participants. Compiled code relies on that."""
        if not hasattr(self, "memory"):
            raise ValueError(f"Call reset(seeds) on this {type(self).__name__} before it plays.")
        if self.image_size:
            return self._checked_images(np.asarray(observations), self.image_size)
        array, limits = np.asarray(observations, np.float32), self._limits
        if array.shape != (len(self.memory), len(limits)):
            raise ValueError(
                f"This {type(self).__name__} plays {len(self.memory)} participant(s) of {self.task}, so observations "
                f"must have the shape {(len(self.memory), len(limits))}, not {array.shape}."
            )
        if not _within(array, limits):
            raise ValueError(f"The observations hold NaN, or values far outside {self.task.observation_space}.")
        return array

    def _checked_images(self, images: Array, size: ImageSize) -> Array:
        if images.shape != (shape := (len(self.memory), *size, 3)) or images.dtype != np.uint8:
            raise ValueError(
                f"This {type(self).__name__} sees images, so observations must be uint8 with the shape {shape}, "
                f"not {images.dtype} with the shape {images.shape}."
            )
        return images

    def checked_transition(self, transition: Transition) -> Transition:
        flags = np.asarray(transition.trial_ended, bool), np.asarray(transition.episode_ended, bool)
        if any(each.shape != self.memory.shape for each in flags):
            raise ValueError(f"trial_ended and episode_ended must hold one flag for each of {len(self.memory)} rows.")
        return Transition(*transition[:3], self.checked(transition.next_observations), *flags)

    @cached_property
    def _limits(self) -> Array:
        """The largest size of each feature, with room for noise that a wrapper adds."""
        space = self.task.observation_space
        return np.minimum(10 * np.maximum(np.abs(space.low), np.abs(space.high)).astype(float), 1e38).astype(np.float32)


@kernel
def _within(observations: Array, limits: Array) -> bool:
    fine = True
    for row in range(len(observations)):
        for feature in range(len(limits)):
            fine &= abs(observations[row, feature]) <= limits[feature]
    return fine


class Random(Agent):
    """Takes every action equally often."""

    adapts = False

    def act(self, observations: Array) -> Array:
        return (self.uniform() * self.task.n_actions).astype(np.int64)

    def log_prob(self, observations: Array, actions: Array) -> Array:
        return np.full(len(actions), -np.log(self.task.n_actions))
