"""Simulated people: a model that chooses the baiter, and a controller that plays the role."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cogzoo import checks
from cogzoo.agents.base import Agent, Transition
from cogzoo.agents.role_choice import Chooser, chooser_of
from cogzoo.agents.zombie_escape.scripted import Scripted
from cogzoo.compiled import Array, jit
from cogzoo.envs.zombie_escape import Feature, ZombieEscape
from cogzoo.envs.zombie_escape.conditions import PRACTICE
from cogzoo.envs.zombie_escape.control import controller
from cogzoo.envs.zombie_escape.control.controller import Population
from cogzoo.envs.zombie_escape.observation import reconstruct_trial
from cogzoo.models.parameters import Parameters
from cogzoo.models.roles import RoleModel
from cogzoo.randomness import as_seeds, keys, normals, streams, uniforms


class SimulatedPerson(Scripted):
    """Two of them choose as one dyad, as in the source, unless the chooser is `per_seat`."""

    remembers = (*Scripted.remembers, *controller.MOVEMENT_FIELDS)

    def __init__(self, task: ZombieEscape, chooser: Chooser, population: Population) -> None:
        super().__init__(task)
        self.chooser, self.population = chooser, population
        self.is_practice = np.array([condition in PRACTICE for condition in task.conditions])

    def reset(self, seeds: ArrayLike) -> None:
        self.coins = streams(0, len(as_seeds(seeds)))  # the same in both seats of a dyad
        self.chooser.reset(seeds)
        super().reset(seeds)

    def replace(self, rows: Array, seeds: Array) -> None:
        super().replace(rows, seeds)
        self.chooser.replace(rows, seeds)
        coins, people = streams(keys(self.chooser.own_seeds(seeds), 4), len(seeds)), self.memory[rows]
        _recruit(people, self.population.numbers, normals(coins))
        self.coins[rows], self.memory[rows] = coins, people

    def choose_baiters(self, rows: Array, observations: Array) -> Array:
        coins = self.coins[rows]
        baiters = self.chooser.draw_baiters(rows, uniforms(coins))
        self.coins[rows] = coins
        return baiters

    def start_trial(self, rows: Array, observations: Array) -> None:
        super().start_trial(rows, observations)
        _take_roles(self.memory, rows, self.is_practice, self.task.frame_skip)

    def move(self, observations: Array) -> Array:
        return _move(observations, self.memory, self.now, self.future, self.task.frame_skip)

    def update(self, transition: Transition) -> None:
        if not np.count_nonzero(transition.trial_ended):
            return
        transition = self.checked_transition(transition)
        _practise(self.memory, transition.trial_ended, transition.episode_ended)
        if self.task.episode == "condition":
            seen = transition.next_observations
            top_baited = seen[:, Feature.LAST_BAITER] == seen[:, Feature.TOP]
            self.chooser.remember(transition, top_baited, seen[:, Feature.LAST_MARGIN])


def model_agent(
    task: ZombieEscape, model_class: type[RoleModel], people: Sequence[Parameters], arguments: Mapping[str, Any]
) -> Agent:
    """`skill` is a number or a `Population`. With `alone`, each seat chooses its role for itself."""
    checks.known("parameter", arguments, [*model_class.bounds(), "skill", "alone"])
    parameters = dict(arguments)
    skill, alone = parameters.pop("skill", None), parameters.pop("alone", False)
    checks.flag("alone", alone)
    chooser = chooser_of(task, [model_class(**each | parameters) for each in people], per_seat=alone)
    return SimulatedPerson(task, chooser, skill if isinstance(skill, Population) else Population.of(skill))


@jit
def _practise(memory: Array, trial_ended: Array, episode_ended: Array) -> None:
    for row in range(len(memory)):
        if trial_ended[row]:
            controller.practise(memory[row], episode_ended[row])


@jit
def _recruit(people: Array, population: tuple[float, ...], deviations: Array) -> None:
    for i in range(len(people)):
        controller.recruit(people[i], population, deviations[i])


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
        seat = reconstruct_trial(observations[row], now[0])
        actions[row] = controller.move(memory[row], now, future, seat, frame_skip)
    return actions
