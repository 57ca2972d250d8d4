"""Zombie Escape's scripted, optimal and trained players."""

from typing import Any

import numpy as np

from cogzoo.agents.base import Agent
from cogzoo.agents.policy import PolicyAgent
from cogzoo.compiled import Array, jit
from cogzoo.envs.zombie_escape import RIGHT, Feature, ZombieEscape, rules
from cogzoo.envs.zombie_escape.control import solver, tactics
from cogzoo.envs.zombie_escape.observation import imagine, ticks_seen


class Dash(Agent):
    """Runs for the cure, whatever happens."""

    def act(self, observations: Array) -> Array:
        return np.full(len(observations), RIGHT)


class Scripted(Agent):
    """Takes the role that the condition favours, and plays it closed-loop."""

    task: ZombieEscape
    remembers: tuple[tuple[Any, ...], ...] = (("condition", "i8"), ("baiter", "i8"), ("retreat", "f8"))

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
        starting = _recognise(observations, self.geometries, self.memory, self.now)
        if len(starting):
            self.start_trial(starting, observations)
        return self.move(observations)

    def start_trial(self, rows: Array, observations: Array) -> None:
        conditions = self.memory["condition"][rows]
        for index in set(conditions[np.isnan(self.margins[conditions, 0])].tolist()):
            self.study(index)
        baiters = self.choose_baiters(rows, observations)
        self.memory["baiter"][rows] = baiters
        self.memory["retreat"][rows] = self.retreats[conditions, baiters]

    def study(self, index: int) -> None:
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

    def study(self, index: int) -> None:
        super().study(index)
        solution = solver.solve(self.task, self.task.conditions[index], int(self.margins[index].argmin()))
        if solution:
            self.plans[index, : len(solution.actions)] = solution.actions

    def move(self, observations: Array) -> Array:
        actions = super().move(observations)
        _follow_plans(observations, self.memory, self.plans, self.task.frame_skip, actions)
        return actions


class SeatPolicy(PolicyAgent):
    """A trained policy that keeps its own pace and inputs under any frame skip and kind of episode."""

    task: ZombieEscape
    remembers = (("action", "i8"), ("next_choice", "i8"))

    def inputs(self, observations: Array) -> Array:
        missing = self.n_inputs - observations.shape[1]
        return np.pad(observations, [(0, 0), (0, missing)]) if missing > 0 else observations[:, : self.n_inputs]

    def act(self, observations: Array) -> Array:
        due = _due(observations, self.memory, self.network.about.get("frame_skip", 1))
        if self.sample:
            self.memory["action"][due] = super().act(observations)[due]
        elif len(due):
            self.memory["action"][due] = super().act(observations[due])
        return self.memory["action"].copy()

    def log_prob(self, observations: Array, actions: Array) -> Array:
        if self.network.about.get("frame_skip", 1) > self.task.frame_skip:
            raise NotImplementedError("This policy has a log_prob only at the frame skip of its training.")
        return super().log_prob(observations, actions)


@jit
def _recognise(observations: Array, geometries: Array, memory: Array, now: Array) -> Array:
    """Note which condition each starting trial shows, and return the rows that start one."""
    starting = np.empty(len(memory), np.int64)
    count, trial = 0, now[0]
    for row in range(len(memory)):
        if observations[row, Feature.TIME.value] > 0:
            continue
        imagine(observations[row], trial)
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
        seat = imagine(observations[row], now[0])
        actions[row] = tactics.play_role(now, future, seat, memory[row].baiter, memory[row].retreat, frame_skip)
    return actions


@jit
def _follow_plans(observations: Array, memory: Array, plans: Array, frame_skip: int, actions: Array) -> None:
    for row in range(len(memory)):
        view, mind = observations[row], memory[row]
        step, seat = ticks_seen(view) // frame_skip, int(view[Feature.TOP.value] < 0)
        if step == 0:
            mind.on_plan = True
        elif view[Feature.PARTNER_ALIVE.value]:
            mind.on_plan &= view[Feature.PARTNER_MOVE.value] + 1 == plans[mind.condition, step - 1, 1 - seat]
        if mind.on_plan and step < plans.shape[1] and plans[mind.condition, step, seat] >= 0:
            actions[row] = plans[mind.condition, step, seat]


@jit
def _due(observations: Array, memory: Array, frame_skip: int) -> Array:
    due = np.zeros(len(memory), np.bool_)
    for row in range(len(memory)):
        ticks = ticks_seen(observations[row])
        if ticks == 0 or ticks >= memory[row].next_choice:
            due[row], memory[row].next_choice = True, (ticks // frame_skip + 1) * frame_skip
    return np.flatnonzero(due)
