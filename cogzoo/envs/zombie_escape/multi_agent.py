"""Zombie Escape through PettingZoo's parallel and turn-by-turn APIs."""

from collections.abc import Mapping
from copy import deepcopy
from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import OrderEnforcingWrapper
from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from cogzoo import checks
from cogzoo.compiled import Array, bound
from cogzoo.envs.actions import USUAL_TYPES, read_action
from cogzoo.envs.pixels import image_space, take_image_size
from cogzoo.envs.screen import Screen
from cogzoo.envs.single import NOT_RUNNING
from cogzoo.envs.zombie_escape import episodes, rules
from cogzoo.envs.zombie_escape.game import PLAYERS, TeamGame
from cogzoo.randomness import as_seeds, fresh_seeds

TOP, BOTTOM = PLAYERS


class ZombieEscapeEnv(ParallelEnv):
    metadata = {"name": "ZombieEscape-v0", "render_modes": ["human", "rgb_array"], "is_parallelizable": True}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **arguments: object) -> None:
        self._image_size, arguments = take_image_size(arguments)
        self.game = TeamGame(1, **arguments)
        self.task = self.game.task
        self.metadata = {**self.metadata, "render_fps": self.game.frames_per_second}
        self.render_mode = render_mode
        self._screen = Screen(render_mode)
        self._screen.check(self.game)
        self.possible_agents = list(PLAYERS)
        self.agents: list[str] = []
        space = image_space(self._image_size) if self._image_size else self.task.observation_space
        self.observation_spaces = {player: deepcopy(space) for player in PLAYERS}
        self.action_spaces = {player: self.task.action_space(self._image_size) for player in PLAYERS}
        self.state_space = self.game.spaces()[0]
        self._only_row = np.ones(1, bool)
        self._blank = np.zeros((1, *self.state_space.shape), np.float32)
        self._width = self._blank.size // 2
        self._results = np.zeros(1, episodes.RESULTS)
        self._seeded = False  # seeding waits for a reset, so that earlier copies differ
        self._bind()

    def _bind(self) -> None:
        self._step = bound(episodes.step_within_trial, self.game.rows, later=(0, 0, self._blank))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_step": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._bind()

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict | None = None) -> tuple[dict, dict]:
        if seed is not None or not self._seeded:
            self.game.seed(self._only_row, fresh_seeds(1) if seed is None else as_seeds(seed))
            self._seeded = True
        both = self._blank.copy()
        self.game.reset(self._only_row, both, options)
        self.agents = list(PLAYERS)
        if self.render_mode == "human":
            self.render()
        return self._observations(both), {TOP: {}, BOTTOM: {}}

    def step(self, actions: dict[str, Any]) -> tuple[dict, dict, dict, dict, dict]:
        if not self.agents:
            raise ResetNeeded(NOT_RUNNING)
        try:
            top, bottom = actions[TOP], actions[BOTTOM]
            usual = type(top) in USUAL_TYPES and type(bottom) in USUAL_TYPES and len(actions) == 2
            top, bottom = index(top), index(bottom)
        except KeyError, TypeError, IndexError:
            usual = False
        if not (usual and 0 <= top < 3 and 0 <= bottom < 3):
            top, bottom = self._read_actions(actions)
        both, game = self._blank.copy(), self.game
        reward, over, info = 0.0, False, {}
        if self._step(top, bottom, both):
            reward = episodes.finish_trial(game.rows, game.pool, both, self._results)
            info = dict(zip(game.result_names, self._results.item(0), strict=False))
            if over := game.rows["over"].item(0):
                self.agents = []
        if self.render_mode == "human":
            self.render()
        return (
            self._observations(both),
            {TOP: reward, BOTTOM: reward},
            {TOP: over, BOTTOM: over},
            {TOP: False, BOTTOM: False},
            {TOP: info, BOTTOM: info.copy()},
        )

    def _observations(self, both: Array) -> dict[str, Array]:
        if self._image_size:
            return dict(zip(PLAYERS, self.game.images(both.reshape(2, -1), self._image_size), strict=True))
        return {TOP: both[0, : self._width], BOTTOM: both[0, self._width :]}

    def _read_actions(self, actions: object) -> tuple[int, int]:
        if not isinstance(actions, Mapping):
            raise ValueError(f"Actions must be a dict with the keys {TOP} and {BOTTOM}, not {actions!r}.")
        if actions.keys() - PLAYERS:
            checks.known("player", actions, PLAYERS)
        return self._read_seat(actions.get(TOP), 0), self._read_seat(actions.get(BOTTOM), 1)

    def _read_seat(self, action: object, seat: int) -> int:
        if action is not None:
            return read_action(action, 3)
        if self.game.rows["alive"][0, seat]:
            raise ValueError(f"{PLAYERS[seat]} is alive and needs an action: 0 (left), 1 (stay) or 2 (right).")
        return rules.STAY

    def state(self) -> Array:
        """Both players' observations, seat 0 first."""
        return self.game.observe_again()[0]

    def render(self) -> Array | str | None:
        return self._screen.render(self.game)

    def close(self) -> None:
        self._screen.close()


class _TurnByTurn(parallel_to_aec_wrapper):
    """Refuses a bad action on its own turn, where the player can still give another."""

    def step(self, action: object) -> None:
        if not self.terminations[self.agent_selection]:
            self.env._read_seat(action, PLAYERS.index(self.agent_selection))
        super().step(action)


def aec_env(**arguments: Any) -> AECEnv:
    return OrderEnforcingWrapper(_TurnByTurn(ZombieEscapeEnv(**arguments)))
