"""Any game, with images in place of its observations."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.game import MAX_GAMES, Game, Options
from cogzoo.envs.picture import Picture
from cogzoo.envs.pixels import MAX_BYTES, ImageSize, take_image_size


class PixelGame(Game):
    """A game that draws another.

    Attributes:
        features: What the game inside last observed.
        draws_endings: False for a caller that resets as soon as any episode ends, and skips that step's images.
    """

    image_size: ImageSize
    draws_endings = True

    def __init__(self, inner: Game, size: ImageSize) -> None:
        self.inner, self.image_size = inner, size
        self.task, self.rows, self.results = inner.task, inner.rows, inner.results
        self.seats, self.frames_per_second = inner.seats, inner.frames_per_second  # type: ignore[misc]
        self.features = np.zeros((len(self.rows), *inner.spaces()[0].shape), np.float32)
        if len(self.rows) * self.seats * size[0] * size[1] * 3 > MAX_BYTES:
            raise ValueError(f"{len(self.rows):,} games of {size} images need over 4 GB a step. Use fewer or smaller.")

    def spaces(self) -> tuple[spaces.Box, spaces.Space]:
        """With several seats, the first axis is the seat."""
        shape = (*self.image_size, 3) if self.seats == 1 else (self.seats, *self.image_size, 3)
        actions = self.task.action_space(self.image_size) if self.seats == 1 else self.inner.spaces()[1]
        return spaces.Box(0, 255, shape, np.uint8), actions

    def reset(self, chosen: Array, observations: Array, options: Options | None) -> None:
        self.inner.reset(chosen, self.features, options)
        self._draw(observations)

    def step(self, actions: Array, observations: Array, rewards: Array, terminated: Array, results: Array) -> int:
        trials_ended = self.inner.step(actions, self.features, rewards, terminated, results)
        if self.draws_endings or not terminated.any():
            self._draw(observations)
        return trials_ended

    def _draw(self, observations: Array) -> None:
        count = len(self.rows)
        views, images = self.features.reshape(count, self.seats, -1), observations.reshape(count, self.seats, -1)
        for seat in range(self.seats):
            images[:, seat] = self.inner.images(views[:, seat], self.image_size).reshape(count, -1)

    @property
    def result_names(self) -> tuple[str, ...]:
        return self.inner.result_names

    def seed(self, chosen: Array, seeds: Array) -> None:
        self.inner.seed(chosen, seeds)

    def picture(self, row: int) -> Picture:
        return self.inner.picture(row)

    def images(self, views: Array, size: ImageSize) -> Array:
        return self.inner.images(views, size)

    def episode_info(self) -> dict[str, Array]:
        return self.inner.episode_info()

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        return self.inner.balanced_options(episodes, seed)

    def session_options(self, episodes: int, seed: int) -> dict[str, Array]:
        return self.inner.session_options(episodes, seed)


def build_game(game: str | Callable[..., Game], count: int, arguments: Mapping[str, object]) -> Game:
    checks.whole("num_envs", count, 1, MAX_GAMES)
    size, arguments = take_image_size(arguments)
    built = (resolve_name(game) if isinstance(game, str) else game)(count, **arguments)
    return PixelGame(built, size) if size else built


def features_of(game: Game, observations: Array) -> Array:
    """(rows, seats, features), from what the game's environment has just returned."""
    features = game.features.copy() if isinstance(game, PixelGame) else observations
    return features.reshape(len(game.rows), game.seats, -1)
