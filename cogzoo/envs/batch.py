"""Gymnasium's `VectorEnv` over a batch of games. It behaves as `SyncVectorEnv` does."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.actions import read_indices
from cogzoo.envs.game import Game
from cogzoo.envs.pixel_game import build_game
from cogzoo.envs.screen import Screen, in_words, render_modes
from cogzoo.randomness import as_seeds, seed_from
from cogzoo.registry import game_of

type Seeds = int | Sequence[int | None] | Array | None


class BatchEnv(VectorEnv):
    def __init__(
        self,
        game: str | Callable[..., Game],
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **arguments: object,
    ) -> None:
        self._screen = Screen(render_mode)  # first, since Gymnasium closes even a batch that failed to build
        self.game = build_game(game, num_envs, arguments)
        self._screen.check(self.game)
        self.task = self.game.task
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = self.game.spaces()
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {
            "render_modes": render_modes(self.game),
            "render_fps": self.game.frames_per_second,
            "autoreset_mode": self.autoreset_mode,
        }
        self.render_mode = render_mode
        self._n_actions = self.task.n_actions
        self._observation_shape = (num_envs, *self.single_observation_space.shape)
        self._observation_type = self.single_observation_space.dtype
        self._action_shape = (num_envs, *self.single_action_space.shape)  # type: ignore[misc]
        self._has_episode_info, self._started = bool(self.game.episode_info()), False
        self._waiting: Array | None = None  # with autoreset disabled, the rows that have ended
        self._seeded_by: object = False  # the generator; seeding waits for a reset, so that earlier copies differ
        self._time_limit = None if max_episode_steps in (None, -1) else _TimeLimit(max_episode_steps, num_envs)

    # Built on first use: the bounds of every row take more memory than the games do.
    @cached_property
    def observation_space(self) -> Space:  # type: ignore[override]
        return batch_space(self.single_observation_space, self.num_envs)

    @cached_property
    def action_space(self) -> Space:  # type: ignore[override]
        return batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[Array, dict]:
        """`seed` is one seed per row, or a number to which each row adds its index."""
        chosen = np.ones(self.num_envs, bool)
        if options and "reset_mask" in options:
            chosen = np.ascontiguousarray(options["reset_mask"])
            if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
                raise ValueError(f"reset_mask must hold {self.num_envs} booleans, not {chosen!r}.")
            if not (self._started or chosen.all()):
                raise ResetNeeded("Reset every row once before resetting some with reset_mask.")
        if seed is not None or self._seeded_by is not self._np_random:
            self._seed(chosen, seed)
        observations = np.empty(self._observation_shape, self._observation_type)
        self.game.reset(chosen, observations, options)
        self._started = True
        if self._time_limit:
            self._time_limit.restart(chosen)
        if self._waiting is not None:
            self._waiting &= ~chosen
        if self.render_mode == "human":
            self.render()
        return observations, self._episode_info(chosen)

    def _seed(self, chosen: Array, seed: Seeds) -> None:
        offsets = np.arange(self.num_envs, dtype=np.uint64)
        if seed is not None and not isinstance(seed, (Sequence, np.ndarray)):
            self.game.seed(chosen, (as_seeds(seed) + offsets)[chosen])
            super().reset(seed=int(seed))
        elif self._seeded_by is not self._np_random:
            self.game.seed(np.ones(self.num_envs, bool), as_seeds(seed_from(self.np_random)) + offsets)
        self._seeded_by = self._np_random
        if isinstance(seed, (Sequence, np.ndarray)):
            if (shape := np.asarray(seed).shape) != (self.num_envs,):
                raise ValueError(f"Give one seed for each of the {self.num_envs} rows, not the shape {shape}.")
            if not isinstance(seed, np.ndarray):
                chosen = chosen & [each is not None for each in seed]
                seed = np.array(seed, object)
            self.game.seed(chosen, as_seeds(seed[chosen]))

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        count, waiting = self.num_envs, self._waiting
        if not self._started:
            raise ResetNeeded("Call reset() before step().")
        if waiting is not None and waiting.any():
            raise ResetNeeded(
                f"The episode in row {waiting.argmax()} has ended and autoreset is disabled. "
                'Call reset(options={"reset_mask": terminated}) before step().'
            )
        restarting = self.game.rows["over"].copy() if self._has_episode_info else None
        actions = read_indices("Actions", actions, self._action_shape, self._n_actions)
        observations = np.empty(self._observation_shape, self._observation_type)
        rewards, terminated = np.empty(count), np.empty(count, bool)
        results = np.zeros(count, self.game.results)
        trials_ended = self.game.step(actions, observations, rewards, terminated, results)
        truncated, ended = np.zeros(count, bool), terminated
        if self._time_limit:
            if self._time_limit.cut_short.any():  # the game does not know that these episodes are over
                cut_short = self._time_limit.cut_short
                self.game.reset(cut_short, observations, None)
                rewards[cut_short], terminated[cut_short], results[cut_short] = 0, False, 0
                restarting = None if restarting is None else restarting | cut_short
                trials_ended = results["trial_ended"].sum()
            truncated = self._time_limit.count_step(terminated)
            ended = terminated | truncated
        info = self._info(results) if trials_ended else {}
        if restarting is not None and (trials_ended or restarting.any()):
            info |= self._episode_info(restarting | results["trial_ended"])

        if self.autoreset_mode is AutoresetMode.DISABLED:
            self._waiting = ended.copy() if trials_ended or self._time_limit else None
        elif self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            info = self._final_info(results, ended, observations)
            self.game.reset(ended, observations, None)
            info |= self._episode_info(ended | results["trial_ended"])
            if self._time_limit:
                self._time_limit.restart(ended)
        if self.render_mode == "human":
            self.render()
        return observations, rewards, terminated, truncated, info

    def _info(self, results: Array) -> dict[str, Any]:
        info, ended = {}, results["trial_ended"].copy()
        for name in self.game.result_names:
            info[name], info["_" + name] = results[name], ended.copy()
        return info

    def _episode_info(self, rows: Array) -> dict[str, Any]:
        """As in `SyncVectorEnv`, the other rows hold 0, or None for text."""
        info = {}
        for name, values in self.game.episode_info().items():
            info[name], info["_" + name] = values, rows.copy()
            values[~rows] = None if values.dtype == object else 0
        return info

    def _final_info(self, results: Array, ended: Array, observations: Array) -> dict[str, Any]:
        final_results = np.zeros_like(results)
        final_results[ended] = results[ended]
        results[ended] = 0
        final_observations = np.full(len(results), None, object)
        final_observations[ended] = np.fromiter(observations[ended], object)
        with_results = final_results["trial_ended"]
        return {
            **(self._info(results) if results["trial_ended"].any() else {}),
            "final_obs": final_observations,
            "_final_obs": ended.copy(),
            "final_info": self._info(final_results) | self._episode_info(with_results) if with_results.any() else {},
            "_final_info": ended.copy(),
        }

    def render(self) -> tuple[Any, ...] | None:
        """A frame or a text for each row; a window shows row 0 alone."""
        if self.render_mode == "ansi":
            return tuple(in_words(self.game))
        if self.render_mode == "rgb_array":
            return tuple(self._screen.render(self.game, row) for row in range(self.num_envs))
        self._screen.render(self.game)
        return None

    def close_extras(self, **kwargs: object) -> None:
        self._screen.close()


class _TimeLimit:
    """Counts each row's steps, as Gymnasium's `TimeLimit` wrapper does."""

    def __init__(self, limit: int | None, rows: int) -> None:
        checks.whole("max_episode_steps", limit, 1)
        self.limit, self.steps, self.cut_short = limit, np.zeros(rows, np.int64), np.zeros(rows, bool)

    def restart(self, chosen: Array) -> None:
        self.steps[chosen], self.cut_short[chosen] = 0, False

    def count_step(self, terminated: Array) -> Array:
        """Returns which rows are truncated."""
        self.steps += 1
        truncated = self.steps == self.limit
        self.cut_short = truncated & ~terminated
        self.steps[terminated | truncated] = -1  # the next step is an autoreset, which does not count
        return truncated


def make_batch(env_id: str, num_envs: int, /, **arguments: Any) -> BatchEnv:
    """The batch behind any cogzoo id, with autoreset off: the caller decides what each row plays next."""
    render_mode = arguments.pop("render_mode", None)
    for name in ("game", "count", "num_envs", "autoreset_mode", "max_episode_steps"):
        if name in arguments:
            raise checks.UnknownArgumentError(f"{name} is no setting of the task, and cannot be given here.")
    return BatchEnv(game_of(env_id), num_envs, AutoresetMode.DISABLED, render_mode, **arguments)


def trial_fields(info: dict[str, Array]) -> list[str]:
    """The names in a batch's `info`, without their masks."""
    return [name for name in info if name[0] != "_"]
