"""BLE and WSLS at play: as role choosers alone, and as full players with a movement controller."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cogzoo.agents.base import Agent, Transition
from cogzoo.agents.people import People
from cogzoo.agents.zombie_escape import Scripted
from cogzoo.compiled import Array, jit
from cogzoo.envs import role_choice
from cogzoo.envs.zombie_escape import Feature, ZombieEscape
from cogzoo.envs.zombie_escape.conditions import PRACTICE
from cogzoo.envs.zombie_escape.control import controller
from cogzoo.envs.zombie_escape.control.controller import Population
from cogzoo.envs.zombie_escape.observation import UNIT, imagine
from cogzoo.models.roles import HISTORY_FIELDS, RoleModel, forget, learn
from cogzoo.randomness import keys, normals, streams, uniforms

_MARGIN_UNIT = 4 * UNIT


class Chooser(People):
    """Chooses the baiter from the scored baiters and margins of this condition."""

    remembers = (*People.remembers, *HISTORY_FIELDS)

    def __init__(self, task: Any, models: Sequence[RoleModel]) -> None:
        super().__init__(task)
        self.models = models

    def p_baiter(self, rows: Array, baiters: Array) -> Array:
        chances = np.empty(len(rows))
        for index, part in self.groups(rows):
            chances[part] = self.models[index].p_baiter(self.memory[rows[part]], baiters[part])
        return chances

    def act(self, observations: Array) -> Array:
        rows = np.arange(len(observations))
        return (self.uniform() >= self.p_baiter(rows, 0 * rows)).astype(np.int64)

    def log_prob(self, observations: Array, actions: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(self.p_baiter(np.arange(len(actions)), np.asarray(actions)))

    def update(self, transition: Transition) -> None:
        seen = transition.next_observations
        top_baited = seen[:, role_choice.Feature.LAST_BAITER]
        margins = seen[:, role_choice.Feature.LAST_MARGIN]
        _remember(self.memory, transition.trial_ended, transition.episode_ended, top_baited > 0, margins * _MARGIN_UNIT)


class Player(Chooser, Scripted):
    """A simulated person. Two of them choose as one dyad, as in the source, or with `alone` each for itself."""

    remembers = (*Chooser.remembers, *Scripted.remembers, *controller.MOVEMENT_FIELDS)

    def __init__(self, task: ZombieEscape, models: Sequence[RoleModel], population: Population, alone: bool) -> None:
        super().__init__(task, models)
        self.population, self.alone = population, alone
        self.is_practice = np.array([condition in PRACTICE for condition in task.conditions])

    def reset(self, seeds: Any) -> None:
        self.coins = streams(0, len(seeds))
        super().reset(seeds)

    def shared_seeds(self, seeds: Array) -> Array:
        return seeds if self.alone else super().shared_seeds(seeds)

    def replace(self, rows: Array, seeds: Array) -> None:
        super().replace(rows, seeds)
        coins = streams(keys(self.shared_seeds(seeds), 4), len(seeds))
        _recruit(self.memory, rows, self.population.numbers, normals(coins))
        self.coins[rows] = coins

    act = Scripted.act
    log_prob = Agent.log_prob

    def choose_baiters(self, rows: Array, observations: Array) -> Array:
        coins = self.coins[rows]
        baiters = uniforms(coins) >= self.p_baiter(rows, 0 * rows)
        self.coins[rows] = coins
        return baiters.astype(np.int64)

    def start_trial(self, rows: Array, observations: Array) -> None:
        super().start_trial(rows, observations)
        _take_roles(self.memory, rows, self.is_practice, self.task.frame_skip)

    def move(self, observations: Array) -> Array:
        return _move(observations, self.memory, self.now, self.future, self.task.frame_skip)

    def update(self, transition: Transition) -> None:
        _review(self.memory, transition.trial_ended, transition.episode_ended, transition.next_observations)


@jit
def _remember(memory: Array, trial_ended: Array, episode_ended: Array, top_baited: Array, margins: Array) -> None:
    for row in range(len(memory)):
        if episode_ended[row]:
            forget(memory[row])
        elif trial_ended[row]:
            learn(memory[row], 1 - top_baited[row], np.float64(margins[row]))


@jit
def _review(memory: Array, trial_ended: Array, episode_ended: Array, seen: Array) -> None:
    for row in range(len(memory)):
        if trial_ended[row]:
            controller.practise(memory[row], episode_ended[row])
        if episode_ended[row]:
            forget(memory[row])
        elif trial_ended[row]:
            baiter = int(seen[row, Feature.LAST_BAITER.value] != seen[row, Feature.TOP.value])
            learn(memory[row], baiter, seen[row, Feature.LAST_MARGIN.value] * _MARGIN_UNIT)


@jit
def _recruit(memory: Array, rows: Array, population: tuple, deviations: Array) -> None:
    for i in range(len(rows)):
        controller.recruit(memory[rows[i]], population, deviations[i])


@jit
def _take_roles(memory: Array, rows: Array, is_practice: Array, frame_skip: int) -> None:
    for row in rows:
        # People never met another condition before practising, so only a start in practice is a novice's.
        if memory[row].experience == 0 and not is_practice[memory[row].condition]:
            memory[row].experience = controller.PAST_PRACTICE
        controller.take_role(memory[row], memory[row].baiter, memory[row].retreat, frame_skip)


@jit
def _move(observations: Array, memory: Array, now: Array, future: Array, frame_skip: int) -> Array:
    actions = np.empty(len(memory), np.int64)
    for row in range(len(memory)):
        actions[row] = controller.move(memory[row], now, future, imagine(observations[row], now[0]), frame_skip)
    return actions
