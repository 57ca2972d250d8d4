"""Gymnasium's `Env` over a batch of one game."""

from collections.abc import Callable
from operator import index
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike

from cogzoo.compiled import Array
from cogzoo.envs.actions import USUAL_TYPES, read_action, read_indices
from cogzoo.envs.game import Game
from cogzoo.envs.pixel_game import build_game
from cogzoo.envs.screen import RENDER_MODES, Screen, render_modes
from cogzoo.randomness import as_seeds, seed_from

NOT_RUNNING = "No episode is running: it has ended or not yet begun. Call reset() before step()."


class SingleEnv(gymnasium.Env):
    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, game: str | Callable[..., Game], render_mode: str | None = None, **arguments: object) -> None:
        self.game = build_game(game, 1, arguments)
        self.task = self.game.task
        self.observation_space, self.action_space = self.game.spaces()
        self.metadata = {
            **self.metadata,
            "render_modes": render_modes(self.game),
            "render_fps": self.game.frames_per_second,
        }
        self.render_mode = render_mode
        self._screen = Screen(render_mode)
        self._screen.check(self.game)
        self._running = False
        self._n_actions, self._result_names = self.task.n_actions, self.game.result_names
        self._has_episode_info = bool(self.game.episode_info())
        self._only_row = np.ones(1, bool)
        self._actions = np.zeros((1, *self.action_space.shape), np.int64)  # type: ignore[misc]
        self._observations = np.zeros((1, *self.observation_space.shape), self.observation_space.dtype)
        self._rewards, self._terminated = np.zeros(1), np.zeros(1, bool)
        self._results = np.zeros(1, self.game.results)
        self._seeded_by: object = False  # the generator; seeding waits for a reset, so that earlier copies differ
        self._bind()

    def _bind(self) -> None:
        """Shortcuts into the arrays above, where a step's time would otherwise go. A copy needs its own."""
        outputs = self._observations, self._rewards, self._terminated, self._results
        self._reset, self._step = self.game.bind(self._only_row, self._actions, *outputs)
        self._observation, self._action = self._observations[0].copy, self._actions.ravel().data
        self._reward, self._ended = self._rewards.data, self._terminated.data
        self._result = self._results[list(self._result_names)].item

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | dict.fromkeys(
            ["_reset", "_step", "_observation", "_action", "_reward", "_ended", "_result"]
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._bind()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        if seed is not None:
            self.game.seed(self._only_row, as_seeds(seed))
            super().reset(seed=int(seed))
            self._seeded_by = self._np_random
        elif self._seeded_by is not self._np_random:
            self.game.seed(self._only_row, as_seeds(seed_from(self.np_random)))
            self._seeded_by = self._np_random
        if options:
            self.game.reset(self._only_row, self._observations, options)
        else:
            self._reset()
        self._running = True
        if self.render_mode == "human":
            self.render()
        return self._observation(), self._episode_info() if self._has_episode_info else {}

    def step(self, action: ArrayLike) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise ResetNeeded(NOT_RUNNING)
        if len(self._action) > 1:
            self._actions[0] = read_indices("Actions", action, self._actions.shape[1:], self._n_actions)
        elif type(action) in USUAL_TYPES and 0 <= (number := index(action)) < self._n_actions:  # type: ignore[arg-type]
            self._action[0] = number
        else:
            self._action[0] = read_action(action, self._n_actions)
        terminated, info = False, {}
        if self._step():
            info = dict(zip(self._result_names, self._result()))  # noqa: B905
            if self._has_episode_info:
                info |= self._episode_info()
            terminated = self._ended[0]  # type: ignore[assignment]
            self._running = not terminated
        if self.render_mode == "human":
            self.render()
        return self._observation(), self._reward[0], terminated, False, info

    def _episode_info(self) -> dict[str, Any]:
        return {name: values.item() for name, values in self.game.episode_info().items()}

    def render(self) -> Any:
        return self._screen.render(self.game)

    def close(self) -> None:
        self._screen.close()
