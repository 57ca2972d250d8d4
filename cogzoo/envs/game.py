"""A batch of games of one task, written in NumPy or compiled."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from cogzoo import checks
from cogzoo.compiled import Array, Field, bound, field_names, record_type, without_gil
from cogzoo.envs.picture import Bitmap, Picture
from cogzoo.envs.pixels import ImageSize, image_of
from cogzoo.envs.task import Task
from cogzoo.envs.threads import shares_of, step_in_shares
from cogzoo.randomness import STREAM, keys, next_episodes

if TYPE_CHECKING:
    import pygame

ROW: list[Field] = [*STREAM, ("episodes", "u8"), ("over", "?")]  # the fields that every game's state starts with
MAX_GAMES = 2**22
type Options = Mapping[str, Any]  # of `reset`
type Kernels = tuple[Callable[..., None], Callable[..., int]]


def results_of(*named_types: tuple[str, str]) -> np.dtype:
    """The record in which a game reports a finished trial. These fields become `info`."""
    return record_type([("trial_ended", "?"), *named_types])


class Game(ABC):
    """Many games of one task, one per row.

    You write `reset` and `step`, but never call them: they check nothing, and the environments call them with arrays
    that they have checked.

    Attributes:
        task: The settings.
        rows: The state, as a structured array that starts with the fields of `ROW`.
        results: The fields of `info`, from `results_of`.
    """

    seats: ClassVar[int] = 1
    frames_per_second: float = 2
    image_size: ImageSize | None = None  # set where the observations are images
    results: np.dtype = results_of()
    task: Task
    rows: Array

    @cached_property
    def result_names(self) -> tuple[str, ...]:
        return field_names(self.results)

    def seed(self, chosen: Array, seeds: Array) -> None:
        self.rows["episodes"][chosen] = keys(seeds)

    @abstractmethod
    def reset(self, chosen: Array, observations: Array, options: Options | None) -> None:
        """Start the next episode in the chosen rows (a mask), and write every row's observation."""

    @abstractmethod
    def step(self, actions: Array, observations: Array, rewards: Array, terminated: Array, results: Array) -> int:
        """Write every row's observation, reward and end, and the results of the trials that end.

        A row whose episode is over ignores its action and starts the next one, with no reward.
        Returns how many trials ended.
        """

    def observe_again(self) -> Array:
        """Every row's observation as it stands. A reset that chooses no row only observes."""
        space = self.spaces()[0]
        observations = np.zeros((len(self.rows), *space.shape), space.dtype)
        self.reset(np.zeros(len(self.rows), bool), observations, None)
        return observations

    def picture(self, row: int) -> Picture:
        """What a person sees of one game. The window, the browser, `render` and GIFs all show it."""
        from cogzoo.envs.painter import to_pixels

        surface = self.draw(row)
        return Picture(surface.width, surface.height, [Bitmap(to_pixels(surface))])

    def feedback_picture(self, row: int) -> Picture | None:
        """What a person sees just after a trial. With None, it is the picture to which they responded.

        By default that is so until the episode is over, because `picture` may already show the next stimulus.
        """
        return self.picture(row) if self.rows["over"][row] else None

    def scene(self, row: int, observation: Array) -> Picture:
        """What `observation="pixels"` shows to the seat with this observation. By default, the picture less its text.

        Write it where the text holds something that a player needs, or the picture something that they must not see.
        """
        return self.picture(row).without_text()

    def images(self, views: Array, size: ImageSize) -> Array:
        """Every game's scene, as (games, height, width, RGB) bytes. `views` holds one seat's observations."""
        return np.array([image_of(self.scene(row, view), size) for row, view in enumerate(views)])

    def episode_info(self) -> dict[str, Array]:
        """Further fields of `info` that hold for a whole episode, in a new array each. `reset` gives them too."""
        return {}

    def draw(self, row: int) -> pygame.Surface:
        """Write this in place of `picture` to draw with pygame what plain shapes cannot show."""
        raise ValueError(f"{type(self).__name__} has no picture. Give it a method picture(row).")

    def bind(self, chosen: Array, *arrays: Array) -> tuple[Callable[[], None], Callable[[], int]]:
        """`reset` with no options, and `step`, for a caller that always passes the same arrays."""
        return partial(self.reset, chosen, arrays[1], None), partial(self.step, *arrays)

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        """Reset options, one value per episode, that spread an evaluation evenly over the task's design."""
        return {}

    def session_options(self, episodes: int, seed: int) -> dict[str, Array]:
        """The same, for the episodes that one person plays in turn."""
        return self.balanced_options(episodes, seed)

    def spaces(self) -> tuple[spaces.Box, spaces.Space]:
        """The observation and action spaces of all seats together, seat 0 first."""
        seat = self.task.observation_space
        observation = spaces.Box(np.tile(seat.low, self.seats), np.tile(seat.high, self.seats))
        if self.seats == 1:
            return observation, self.task.action_space()
        return observation, spaces.MultiDiscrete([self.task.n_actions] * self.seats)


class NumpyGame(Game):
    """A game in plain NumPy. Write `begin`, `advance` and `observe`, which each get the games that they concern.

    `games` is a structured array with the fields of `state`. Draw random numbers with `uniforms(games)` and
    `normals(games)` from `cogzoo.randomness`, so that each episode depends on its seed and number alone.

    Attributes:
        task_type: The `Task` class, whose fields are the environment's arguments.
        state: The fields of a game, as (name, type) or (name, type, shape). Make it a property if the settings
            decide a shape.
    """

    task_type: ClassVar[type[Task]]
    state: Sequence[Field] = ()

    def __init__(self, count: int, **arguments: object) -> None:
        self.task = self.task_type.from_arguments(arguments)
        self.rows = np.zeros(count, record_type([*ROW, *self.state]))
        if isinstance(self.task.averaged, str):
            raise ValueError(f"averaged must be a tuple, such as ({self.task.averaged!r},).")
        checks.known(f"field of {type(self).__name__}.results", self.task.averaged, self.result_names)

    @abstractmethod
    def begin(self, games: Array) -> None:
        """Set up a new episode in each of `games`, whose state starts at zero."""

    @abstractmethod
    def advance(self, games: Array, actions: Array) -> tuple[ArrayLike, ArrayLike, Mapping[str, ArrayLike]]:
        """Play one step in each of `games`.

        Returns:
            Each game's reward, whether its episode has ended, and a value for each field of `results`. Those
            values become `info` where a trial ends, which is at the end of an episode and wherever the further
            key `trial_ended` is true.
        """

    @abstractmethod
    def observe(self, games: Array) -> ArrayLike:
        """Each game's observation, with the shape (games, features)."""

    def reset(self, chosen: Array, observations: Array, options: Options | None) -> None:
        self._begin_episodes(chosen)
        self._write_observations(observations)

    def step(self, actions: Array, observations: Array, rewards: Array, terminated: Array, results: Array) -> int:
        restarting = self.rows["over"].copy()
        playing, trials_ended = np.flatnonzero(~restarting), 0
        rewards[:] = 0
        if len(playing):
            games = self.rows[playing]
            rewards[playing], games["over"], info = self.advance(games, actions[playing])
            self.rows[playing] = games
            checks.known(f"field of {type(self).__name__}.results", info, self.result_names)
            outcomes = np.zeros(len(playing), self.results)
            for name, values in info.items():
                outcomes[name] = values
            outcomes["trial_ended"] |= games["over"]
            finished = outcomes["trial_ended"]
            results[playing[finished]], trials_ended = outcomes[finished], int(finished.sum())
        self._begin_episodes(restarting)
        terminated[:] = self.rows["over"]
        self._write_observations(observations)
        return trials_ended

    def _begin_episodes(self, chosen: Array) -> None:
        if chosen.any():
            games = np.zeros(np.count_nonzero(chosen), self.rows.dtype)
            games["episodes"] = self.rows["episodes"][chosen]
            next_episodes(games)
            self.begin(games)
            self.rows[chosen] = games

    def _write_observations(self, observations: Array) -> None:
        seen = np.asarray(self.observe(self.rows))
        if seen.shape != observations.shape:
            raise ValueError(
                f"{type(self).__name__}.observe must return the shape {observations.shape}, which is (games, features "
                f"of the observation_space), not {seen.shape}."
            )
        observations[:] = seen


class CompiledGame(Game):
    """A game whose `reset` and `step` are compiled.

    Attributes:
        kernels: `reset(*tables, chosen, observations)` and `step(*tables, actions, observations, rewards, ended,
            results)`, which do what the methods of `Game` with those names do.
        tables: The kernels' first arguments: `rows`, and whatever else they need.
    """

    kernels: Kernels
    tables: tuple[object, ...]
    _bound_tables: tuple[object, ...] | None = None

    def take_options(self, chosen: Array, options: Options) -> None:
        """Note reset options in the chosen rows. Unknown ones are ignored, as both APIs expect."""

    def reset(self, chosen: Array, observations: Array, options: Options | None) -> None:
        if options:
            self.take_options(chosen, options)
        reset, _ = self.kernels
        reset(*self.tables, chosen, observations)

    def step(self, actions: Array, observations: Array, rewards: Array, terminated: Array, results: Array) -> int:
        arrays = actions, observations, rewards, terminated, results
        if self._bound_tables is not self.tables:
            self._bound_step, self._bound_tables = self._bind_step(arrays), self.tables
        return self._bound_step(*arrays)

    def tables_of(self, rows: Array) -> tuple[object, ...] | None:
        """Write this to let large batches step on several threads: `tables` for a slice of `rows`.

        Whatever else the kernels write to must be new for each call.
        """
        return None

    def _bind_step(self, arrays: tuple[Array, ...]) -> Callable[..., int]:
        (_, step), shares = self.kernels, shares_of(len(self.rows))
        parts = [self.tables_of(self.rows[share]) for share in shares] if len(shares) > 1 else [None]
        if parts[0] is None:
            return bound(step, *self.tables, later=arrays)
        steps = [bound(without_gil(step), *tables or (), later=arrays) for tables in parts]
        return partial(step_in_shares, list(zip(steps, shares, strict=True)))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_bound_step": None, "_bound_tables": None}

    def bind(self, chosen: Array, *arrays: Array) -> tuple[Callable[[], None], Callable[[], int]]:
        reset, step = self.kernels
        return bound(reset, *self.tables, chosen, arrays[1]), bound(step, *self.tables, *arrays)
