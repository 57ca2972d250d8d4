"""Stable-Baselines3's `VecEnv` over a native batch. Each seat of each game is one of its environments."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from cogzoo.compiled import Array
from cogzoo.envs import make_batch
from cogzoo.envs.screen import frame


class SeatVecEnv(VecEnv):
    """`n_games` games of any cogzoo id. With two seats it has 2 x `n_games` environments: self-play."""

    def __init__(self, env_id: str, n_games: int, **env_args: Any) -> None:
        self.batch = make_batch(env_id, n_games, **env_args)
        self.task, self.seats = self.batch.task, self.batch.game.seats
        self.render_mode = self.batch.render_mode
        super().__init__(n_games * self.seats, self.task.observation_space, spaces.Discrete(self.task.n_actions))

    def reset(self) -> Array:
        options = self._options[:: self.seats]
        merged = {name: [each[name] for each in options] for name in options[0]}
        observations, _ = self.batch.reset(seed=self._seeds[:: self.seats], options=merged)
        self._reset_seeds()
        self._reset_options()
        return observations.reshape(self.num_envs, -1)

    def step_async(self, actions: Array) -> None:
        self._actions = np.reshape(actions, (-1, self.seats)) if self.seats > 1 else actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, ended, _, info = self.batch.step(self._actions)
        observations, dones = observations.reshape(self.num_envs, -1), ended.repeat(self.seats)
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(self.num_envs)]
        if info:
            rows = np.flatnonzero(info["trial_ended"].repeat(self.seats))
            for name in self.batch.game.result_names:
                for row, value in zip(rows.tolist(), info[name][rows // self.seats].tolist(), strict=True):
                    infos[row][name] = value
        if ended.any():
            for row, last in zip(np.flatnonzero(dones).tolist(), observations[dones], strict=True):
                infos[row]["terminal_observation"] = last
            observations = self.batch.reset(options={"reset_mask": ended})[0].reshape(self.num_envs, -1)
        return observations, rewards.astype(np.float32).repeat(self.seats), dones, infos

    def get_images(self) -> list[Array]:
        return [frame(self.batch.game, row) for row in range(self.batch.num_envs)]

    def close(self) -> None:
        self.batch.close()

    # The games share one batch, so its attributes and methods stand in for theirs.

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.batch, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._need_all(indices)
        setattr(self.batch, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list:
        self._need_all(indices)
        return [getattr(self.batch, method_name)(*args, **kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _need_all(self, indices: VecEnvIndices) -> None:
        if indices is not None:
            raise ValueError("The games share one batch, which cannot be changed for some indices alone.")
