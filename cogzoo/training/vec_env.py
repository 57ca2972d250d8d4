"""Stable-Baselines3's `VecEnv` over a native batch. Each seat of each game is one of its environments."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from cogzoo.agents.sb3.record import note_on_learning_model
from cogzoo.compiled import Array
from cogzoo.envs import make_batch
from cogzoo.envs.batch import trial_fields
from cogzoo.envs.pixel_game import PixelGame
from cogzoo.envs.pixels import image_space
from cogzoo.envs.screen import frame


class SeatVecEnv(VecEnv):
    """Games of any cogzoo id, for Stable-Baselines3. With two seats it has twice as many environments: self-play.

    Args:
        env_id: An id from `cogzoo list`, or "module:id" for your own.
        n_games: How many games run at once.
        **env_args: The environment's arguments.
    """

    def __init__(self, env_id: str, n_games: int, **env_args: object) -> None:
        self.batch = make_batch(env_id, n_games, **env_args)
        self.task, self.seats = self.batch.task, self.batch.game.seats
        self.render_mode, self._started = self.batch.render_mode, False
        size = self.batch.game.image_size
        seen = image_space(size) if size else self.task.observation_space
        self._seat_shape = seen.shape
        super().__init__(n_games * self.seats, seen, self.task.action_space(size))

    def reset(self) -> Array:
        note_on_learning_model(self)
        seeds, options = self._seeds[:: self.seats], self._options_of_games()
        kinds = {tuple(sorted(each)) for each in options}
        if len(kinds) > 1 and not self._started:
            self.batch.reset()  # a batch must be reset whole before it is reset in parts
        for names in kinds:
            chosen = np.array([tuple(sorted(each)) == names for each in options])
            stand_in = options[chosen.argmax()]  # for the games that this reset leaves alone
            merged = {name: [each.get(name, stand_in[name]) for each in options] for name in names}
            observations, _ = self.batch.reset(seed=seeds, options=merged | {"reset_mask": chosen})
        self._started = True
        self._reset_seeds()
        self._reset_options()
        return self._by_seat(observations)

    def _options_of_games(self) -> list[dict[str, Any]]:
        if len(self._options) != self.num_envs:
            raise ValueError(f"Give one dict of options, or one for each of the {self.num_envs} environments.")
        games: list[dict[str, Any]] = [{} for _ in range(self.batch.num_envs)]
        for index, options in enumerate(self._options):
            for name, value in options.items():
                if games[index // self.seats].setdefault(name, value) != value:
                    raise ValueError(f"The seats of game {index // self.seats} share it, and disagree on {name}.")
        return games

    def step_async(self, actions: Array) -> None:
        self._actions = np.reshape(actions, (-1, self.seats)) if self.seats > 1 else actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, ended, _, info = self.batch.step(self._actions)
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(self.num_envs)]
        if "trial_ended" in info:
            rows = np.flatnonzero(info["trial_ended"].repeat(self.seats))
            for name in trial_fields(info):
                for row, value in zip(rows.tolist(), info[name][rows // self.seats].tolist(), strict=True):
                    infos[row][name] = value
        if ended.any():
            rows = np.flatnonzero(ended.repeat(self.seats))
            for row, last in zip(rows.tolist(), self._by_seat(observations)[rows], strict=True):
                infos[row]["terminal_observation"] = last
        return *self._after_autoreset(observations, rewards, ended, {}), infos

    def _after_autoreset(
        self, observations: Array, rewards: Array, ended: Array, options: dict[str, Array]
    ) -> tuple[Array, Array, Array]:
        if ended.any():
            observations, _ = self.batch.reset(options=options | {"reset_mask": ended})
        return self._by_seat(observations), rewards.astype(np.float32).repeat(self.seats), ended.repeat(self.seats)

    def _by_seat(self, observations: Array) -> Array:
        return observations.reshape(self.num_envs, *self._seat_shape)

    def get_images(self) -> list[Array]:
        return [frame(self.batch.game, row) for row in range(self.batch.num_envs)]

    def close(self) -> None:
        self.batch.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Those attributes of a single environment that all the games share."""
        if attr_name in ("observation_space", "action_space", "task", "render_mode"):
            value = getattr(self, attr_name)
        elif attr_name in ("metadata", "spec"):
            value = getattr(self.batch, attr_name)
        else:
            raise AttributeError(
                f"The games of a SeatVecEnv have no attribute {attr_name}. Their settings are in `task`."
            )
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        raise AttributeError(
            f"A SeatVecEnv's settings are fixed. To change {attr_name}, make another and call set_env."
        )

    def env_method(self, method_name: str, *args: object, indices: VecEnvIndices = None, **kwargs: object) -> list[Any]:
        raise AttributeError(
            f"The games of a SeatVecEnv share one batch, so none has a method {method_name} of its own."
        )

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class RecipeEnv(SeatVecEnv):
    """What `train` learns from. Its infos are empty: no algorithm needs them, and they cost more than the steps.

    Attributes:
        cost_of_a_loss: What is taken off the reward of a trial whose `success` is false.
        autoreset_options: Reset options for the episodes to come, with one value per game.
    """

    def __init__(self, env_id: str, n_games: int, cost_of_a_loss: float, /, **env_args: object) -> None:
        super().__init__(env_id, n_games, **env_args)
        self.cost_of_a_loss = cost_of_a_loss
        self.autoreset_options: dict[str, Array] = {}
        if isinstance(self.batch.game, PixelGame):
            self.batch.game.draws_endings = False
        self._infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, ended, _, info = self.batch.step(self._actions)
        if self.cost_of_a_loss and "success" in info:
            rewards -= self.cost_of_a_loss * (info["trial_ended"] & ~info["success"])
        return *self._after_autoreset(observations, rewards, ended, self.autoreset_options), self._infos
