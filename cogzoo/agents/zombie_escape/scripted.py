"""Zombie Escape's scripted and optimal players."""

from collections.abc import Sequence

import numpy as np

from cogzoo.agents.base import Agent
from cogzoo.compiled import Array, Field, jit
from cogzoo.envs.zombie_escape import RIGHT, Feature, ZombieEscape, rules
from cogzoo.envs.zombie_escape.control import solver, tactics
from cogzoo.envs.zombie_escape.observation import reconstruct_trial, ticks_seen


class Dash(Agent):
    """Runs for the cure, whatever happens."""

    def act(self, observations: Array) -> Array:
        return np.full(len(observations), RIGHT)


class Scripted(Agent):
    """Takes the role that the condition favours, and plays it closed-loop."""

    task: ZombieEscape
    remembers: Sequence[Field] = (("condition", "i8"), ("baiter", "i8"), ("retreat", "f8"))

    def __init__(self, task: ZombieEscape) -> None:
        super().__init__(task)
        self.geometries = np.array([condition.geometry for condition in task.conditions])
        # By condition and baiter; worked out when a condition is first met.
        self.retreats = np.full((len(self.geometries), 2), np.nan)
        self.margins = self.retreats.copy()
        self.now, self.future = task.blank_trials(1), task.blank_trials(1)

    @property
    def intended_baiter(self) -> Array:
        return self.memory["baiter"]

    def act(self, observations: Array) -> Array:
        observations = self.checked(observations)
        starting = _recognise(observations, self.geometries, self.memory, self.now)
        if len(starting):
            self.start_trial(starting, observations)
        return self.move(observations)

    def start_trial(self, rows: Array, observations: Array) -> None:
        conditions = self.memory["condition"][rows]
        for index in set(conditions[np.isnan(self.margins[conditions, 0])].tolist()):
            self.prepare(index)
        baiters = self.choose_baiters(rows, observations)
        self.memory["baiter"][rows] = baiters
        self.memory["retreat"][rows] = self.retreats[conditions, baiters]

    def prepare(self, index: int) -> None:
        for baiter in range(2):
            found = solver.best_retreat(self.task, self.task.conditions[index], baiter)
            self.retreats[index, baiter], self.margins[index, baiter] = found

    def choose_baiters(self, rows: Array, observations: Array) -> Array:
        """The seat that should bait, in each of these rows."""
        return self.margins[self.memory["condition"][rows]].argmin(1)

    def move(self, observations: Array) -> Array:
        return _play_roles(observations, self.memory, self.now, self.future, self.task.frame_skip)


class Baiter(Scripted):
    """Always baits."""

    def choose_baiters(self, rows: Array, observations: Array) -> Array:
        return (observations[rows, Feature.TOP] < 0).astype(np.int64)


class Dasher(Scripted):
    """Always leaves the baiting to its partner."""

    def choose_baiters(self, rows: Array, observations: Array) -> Array:
        return (observations[rows, Feature.TOP] > 0).astype(np.int64)


class Optimal(Scripted):
    """Plays the solver's moves, and the same role closed-loop once its partner departs from them."""

    remembers = (*Scripted.remembers, ("on_plan", "?"))

    def __init__(self, task: ZombieEscape) -> None:
        super().__init__(task)
        self.plans = np.full((len(self.geometries), rules.MAX_TICKS, 2), -1, np.int8)

    def prepare(self, index: int) -> None:
        super().prepare(index)
        solution = solver.solve(self.task, self.task.conditions[index], int(self.margins[index].argmin()))
        if solution:
            self.plans[index, : len(solution.actions)] = solution.actions

    def move(self, observations: Array) -> Array:
        actions = super().move(observations)
        _follow_plans(observations, self.memory, self.plans, self.task.frame_skip, actions)
        return actions


@jit
def _recognise(observations: Array, geometries: Array, memory: Array, now: Array) -> Array:
    """Note which condition each starting trial shows, and return the rows that start one."""
    starting = np.empty(len(memory), np.int64)
    count, trial = 0, now[0]
    for row in range(len(memory)):
        if observations[row, Feature.TIME.value] > 0:
            continue
        reconstruct_trial(observations[row], trial)
        dx, dy = trial.x[0] - rules.START_X, rules.MIDDLE_Y - trial.y[0]
        dv, nearest = trial.speed[0] / rules.MEAN_SPEED - 1, np.inf
        for i in range(len(geometries)):
            gap = abs(geometries[i, 0] - dx) + abs(geometries[i, 1] - dy) + 100 * abs(geometries[i, 2] - dv)
            gap += abs(geometries[i, 3] - trial.zombie_x)
            if gap < nearest:
                nearest, memory[row].condition = gap, i
        starting[count] = row
        count += 1
    return starting[:count]


@jit
def _play_roles(observations: Array, memory: Array, now: Array, future: Array, frame_skip: int) -> Array:
    actions = np.empty(len(memory), np.int64)
    for row in range(len(memory)):
        seat = reconstruct_trial(observations[row], now[0])
        actions[row] = tactics.play_role(now, future, seat, memory[row].baiter, memory[row].retreat, frame_skip)
    return actions


@jit
def _follow_plans(observations: Array, memory: Array, plans: Array, frame_skip: int, actions: Array) -> None:
    for row in range(len(memory)):
        view, state = observations[row], memory[row]
        step, seat = ticks_seen(view) // frame_skip, int(view[Feature.TOP.value] < 0)
        if step >= plans.shape[1]:
            continue
        if step == 0:
            state.on_plan = True
        elif view[Feature.PARTNER_ALIVE.value]:
            state.on_plan &= view[Feature.PARTNER_MOVE.value] + 1 == plans[state.condition, step - 1, 1 - seat]
        if state.on_plan and plans[state.condition, step, seat] >= 0:
            actions[row] = plans[state.condition, step, seat]
