"""A task's settings, and how it presents itself to a person."""

import hashlib
import string
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import ClassVar, NamedTuple, Self, TypedDict

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.pixels import ImageSize
from cogzoo.support.rows import Row

ORIGIN = "cogzoo_origin"
_DEFAULT_KEYS = string.digits[1:] + string.ascii_lowercase


class Question(NamedTuple):
    """One key press that a person is asked for."""

    name: str
    prompt: str
    options: Mapping[str, str]  # each key's label. A key is a letter, a digit, "space", "up", "down", "left" or "right"


class Origin(TypedDict):
    """What a policy must know of the environment in which it learned."""

    task: str  # the class's name
    settings: Row
    observation_shape: list[int]  # of one seat, before any wrapper
    bounds: list[list[float]]  # the lowest and highest features
    pace: Row  # `frame_skip` and `episode`, in a task that has them


@dataclass(frozen=True)
class Task(ABC):
    """The settings of a task: what a participant would be told, and all that an agent is told.

    A subclass is a frozen dataclass with a field for each argument of the environment.

    Attributes:
        averaged: The fields of `info` whose means an evaluation reports.
        metric: A field of `info` by which training ranks policies. By default it is the return.
        incidental: Settings that a trained policy may meet with other values than in its training, without a notice.
        flashed: Whether a person sees the stimulus only briefly, after a fixation cross.
        example: Settings that make the picture in a study's instructions easy to see.
        playable_in_words: Whether `describe` tells a player enough.
        has_memory: Whether an episode's earlier steps belong in a prompt. Without, an observation says it all.
    """

    averaged: ClassVar[tuple[str, ...]] = ()
    metric: ClassVar[str | None] = None
    incidental: ClassVar[tuple[str, ...]] = ("reward",)
    flashed: ClassVar[bool] = False
    example: ClassVar[Mapping[str, object]] = {}
    playable_in_words: ClassVar[bool] = True
    has_memory: ClassVar[bool] = True

    @property
    @abstractmethod
    def observation_space(self) -> spaces.Box:
        """What one seat sees: a flat `Box` with finite bounds."""

    @property
    @abstractmethod
    def n_actions(self) -> int:
        """Each seat's actions are 0 to `n_actions` - 1."""

    def instructions(self) -> list[str]:
        """The pages that a person reads before playing. A blank line starts a paragraph."""
        return ["Choose with the keys that are shown, and collect as much reward as you can."]

    def action_labels(self) -> Sequence[str]:
        """What each action is called."""
        return [f"action {action}" for action in range(self.n_actions)]

    def action_keys(self) -> Sequence[str]:
        """The key for each action. By default they are 1 to 9, then a to z."""
        if self.n_actions > len(_DEFAULT_KEYS):
            raise ValueError(f"{type(self).__name__} has more actions than there are keys. Give it `questions`.")
        return _DEFAULT_KEYS[: self.n_actions]

    def questions(self, observation: Array) -> list[Question]:
        """What a person is asked in one step. Several answers make one action, as the digits of a number do."""
        return [Question("action", "", dict(zip(self.action_keys(), self.action_labels(), strict=True)))]

    def describe(self, observation: Array) -> str:
        """One observation in words, for `render_mode="ansi"` and language models. By default it lists `columns`."""
        values = {name: column.item() for name, column in self.columns(observation[None]).items()}
        return ", ".join(
            f"{name}: {f'{value:.4g}' if isinstance(value, float) else value}" for name, value in values.items()
        )

    def columns(self, observations: Array) -> dict[str, Array]:
        """Observations as columns of a table of trials."""
        return {f"observation_{index}": column for index, column in enumerate(observations.T)}

    def action_columns(self, actions: Array) -> dict[str, Array]:
        """Actions as columns of that table. The first is the choice, and any others are ratings."""
        return {"action": actions}

    def summary(self, trials: Mapping[str, Array]) -> Row:
        """What an evaluation reports beside the return, from each trial's `info`."""
        return {f"mean_{name}": float(trials[name].mean()) for name in self.averaged if name in trials}

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, object], *others: str) -> Self:
        """The task with these settings. `others` are the arguments that its game keeps, for the error message."""
        checks.keywords(cls.__name__, arguments, [*(field.name for field in fields(cls)), *others])
        return cls(**arguments)

    def action_space(self, image_size: ImageSize | None = None) -> spaces.Discrete:
        """One seat's. It carries the `Origin`: libraries save this space with a model, and wrappers leave it alone."""
        space = spaces.Discrete(self.n_actions)
        setattr(space, ORIGIN, self.origin(image_size))
        return space

    def origin(self, image_size: ImageSize | None = None) -> Origin:
        shape = (*image_size, 3) if image_size else self.observation_space.shape
        bounds = [] if image_size else [self.observation_space.low.tolist(), self.observation_space.high.tolist()]
        pace = {name: getattr(self, name) for name in ("frame_skip", "episode") if hasattr(self, name)}
        return Origin(
            task=type(self).__name__, settings=self.settings(), observation_shape=list(shape), pace=pace, bounds=bounds
        )

    def settings(self) -> Row:
        """The settings that are not incidental, as JSON can hold them."""
        names = [field.name for field in fields(self) if field.name not in self.incidental]
        return {name: _storable(getattr(self, name)) for name in names}


def _storable(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        return f"array {hashlib.sha256(value.tobytes()).hexdigest()[:8]}"
    if isinstance(value, (list, tuple)):
        return [_storable(each) for each in value]
    if value is None or isinstance(value, (str, int, float)):
        return value
    return getattr(value, "__qualname__", None) or repr(value)
