"""Gymnasium's `VectorEnv` over a batch of games. It behaves as `SyncVectorEnv` does."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cogzoo.compiled import Array, field_names
from cogzoo.envs.actions import read_indices
from cogzoo.envs.game import Game, build_game
from cogzoo.envs.screen import RENDER_MODES, Screen
from cogzoo.randomness import as_seeds, fresh_seeds
from cogzoo.registry import game_of


class BatchEnv(VectorEnv):
    def __init__(
        self,
        game: str | Callable[..., Game],
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **arguments: Any,
    ) -> None:
        self.game = build_game(game, num_envs, arguments)
        self.task = self.game.task
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = self.game.spaces()
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {
            "render_modes": RENDER_MODES,
            "render_fps": self.game.frames_per_second,
            "autoreset_mode": self.autoreset_mode,
        }
        self.render_mode = render_mode
        self._screen = Screen(render_mode)
        self._n_actions = self.task.n_actions
        self._observation_shape = (num_envs, *self.single_observation_space.shape)
        self._action_shape = (num_envs, *self.single_action_space.shape)  # type: ignore[misc]
        self._started = False
        self._waiting: Array | None = None  # with autoreset disabled, the rows that have ended
        self.game.seed(np.ones(num_envs, bool), fresh_seeds(num_envs))

    # Built on first use: the bounds of every row take more memory than the games do.
    @cached_property
    def observation_space(self) -> Space:  # type: ignore[override]
        return batch_space(self.single_observation_space, self.num_envs)

    @cached_property
    def action_space(self) -> Space:  # type: ignore[override]
        return batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Array, dict]:
        """`seed` is one seed a row, or a number to which each row adds its index."""
        chosen = np.ones(self.num_envs, bool)
        if options and "reset_mask" in options:
            chosen = np.ascontiguousarray(options["reset_mask"])
            if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
                raise ValueError(f"reset_mask must hold {self.num_envs} booleans, not {chosen!r}.")
            if not (self._started or chosen.all()):
                raise ResetNeeded("Reset every row once before resetting some with reset_mask.")
        if seed is not None:
            self._seed(chosen, seed)
        observations = np.empty(self._observation_shape, np.float32)
        self.game.reset(chosen, observations, options)
        self._started = True
        if self._waiting is not None:
            self._waiting &= ~chosen
        if self.render_mode == "human":
            self.render()
        return observations, {}

    def _seed(self, chosen: Array, seed: Any) -> None:
        if np.ndim(seed) == 0:
            seed = as_seeds(seed) + np.arange(self.num_envs, dtype=np.uint64)
        if len(seed) != self.num_envs:
            raise ValueError(f"Give one seed for each of the {self.num_envs} rows, not {len(seed)}.")
        if not isinstance(seed, np.ndarray):
            seed = np.array(seed, object)
            chosen = chosen & np.not_equal(seed, None)  # type: ignore[call-overload]
        self.game.seed(chosen, as_seeds(seed[chosen]))

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        count, waiting = self.num_envs, self._waiting
        if not self._started:
            raise ResetNeeded("Call reset() before step().")
        if waiting is not None and waiting.any():
            raise ResetNeeded(
                f"The episode in row {waiting.argmax()} has ended and autoreset is disabled. "
                'Call reset(options={"reset_mask": terminated}) before step().'
            )
        actions = read_indices("Actions", actions, self._action_shape, self._n_actions)
        observations = np.empty(self._observation_shape, np.float32)
        rewards, terminated = np.empty(count), np.empty(count, bool)
        results = np.zeros(count, self.game.results)
        trials_ended = self.game.step(actions, observations, rewards, terminated, results)
        info = _info(results, results["trial_ended"].copy()) if trials_ended else {}

        if self.autoreset_mode is AutoresetMode.DISABLED:
            self._waiting = terminated.copy() if trials_ended else None
        elif self.autoreset_mode is AutoresetMode.SAME_STEP and terminated.any():
            info = _final_info(results, terminated, observations)
            self.game.reset(terminated, observations, None)
        if self.render_mode == "human":
            self.render()
        return observations, rewards, terminated, np.zeros(count, bool), info

    def render(self) -> Any:
        """A frame for each row; a window shows row 0 alone."""
        if self.render_mode == "rgb_array":
            return tuple(self._screen.render(self.game, row) for row in range(self.num_envs))
        return self._screen.render(self.game)

    def close_extras(self, **kwargs: Any) -> None:
        self._screen.close()


def _info(results: Array, ended: Array) -> dict[str, Any]:
    info = {}
    for name in field_names(results.dtype):
        info[name], info["_" + name] = results[name], ended.copy()
    return info


def _final_info(results: Array, terminated: Array, observations: Array) -> dict[str, Any]:
    final_results = np.zeros_like(results)
    final_results[terminated] = results[terminated]
    results[terminated] = 0
    final_observations = np.full(len(results), None, object)
    final_observations[terminated] = np.fromiter(observations[terminated], object)
    mid_episode = results["trial_ended"]
    return {
        **(_info(results, mid_episode) if mid_episode.any() else {}),
        "final_obs": final_observations,
        "_final_obs": terminated.copy(),
        "final_info": _info(final_results, terminated),
        "_final_info": terminated.copy(),
    }


def make_batch(env_id: str, num_envs: int, **arguments: Any) -> BatchEnv:
    """The batch behind any cogzoo id, with autoreset off: the caller decides what each row plays next."""
    return BatchEnv(game_of(env_id), num_envs, AutoresetMode.DISABLED, **arguments)
