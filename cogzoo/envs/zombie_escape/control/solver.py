"""The best margin that we can find for a condition and a baiter, and the moves that reach it.

The tactics give a near-best plan for each length of retreat, and simulated annealing then edits the best few
move by move. The search is approximate: better plans may exist.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from cogzoo import checks
from cogzoo.compiled import Array, Record, jit
from cogzoo.envs.zombie_escape import rules
from cogzoo.envs.zombie_escape.conditions import Condition
from cogzoo.envs.zombie_escape.control import tactics
from cogzoo.envs.zombie_escape.rules import LEFT, RIGHT, STAY
from cogzoo.envs.zombie_escape.task import ZombieEscape
from cogzoo.randomness import below, streams, uniform

_STARTS, _EDITS, _TEMPERATURE = 3, 10_000, 15.0


@dataclass(frozen=True)
class Solution:
    baiter: int
    margin: float
    actions: Array  # (steps, 2), seat 0 first; they work whichever player the zombie faces at the start


def start_of(task: ZombieEscape, condition: Condition, first_target: int = 0) -> Array:
    trial = task.blank_trials(1)
    _place(trial, condition.geometry, first_target)
    return trial


@jit
def _place(trials: Array, geometry: tuple[float, ...], first_target: int) -> None:
    rules.place(trials[0], geometry[0], geometry[1], geometry[2], geometry[3], first_target)


def _rules_only(task: ZombieEscape) -> ZombieEscape:
    return replace(task, condition="P1", episode="trial", reward="success")


def _as_if_on_top(condition: Condition, baiter: int) -> Condition:
    return replace(condition, dx=-condition.dx, dv=-condition.dv) if baiter else condition


@lru_cache(maxsize=4096)
def _retreats_best_first(task: ZombieEscape, condition: Condition, back: int) -> tuple[Array, Array]:
    retreats, costs = tactics.retreat_costs(start_of(task, condition, first_target=1), 0, task.frame_skip, back)
    order = np.argsort(costs, kind="stable")
    return retreats[order], costs[order]


def best_retreat(task: ZombieEscape, condition: Condition, baiter: int) -> tuple[float, float]:
    """The tactics' best retreat for the dasher, and its margin: a quick estimate of what `solve` finds."""
    retreats, costs = _retreats_best_first(_rules_only(task), _as_if_on_top(condition, baiter), LEFT)
    return retreats[0], costs[0]


def dashing_margin(task: ZombieEscape, condition: Condition) -> float:
    """The margin when both players only run for the cure."""
    return _dash_together(start_of(task, condition))


@jit
def _dash_together(trials: Array) -> float:
    while not trials[0].ended:
        rules.tick(trials[0], RIGHT, RIGHT)
    return rules.score(trials[0])[1]


def solve(task: ZombieEscape, condition: Condition, baiter: int, retreat: bool = True) -> Solution | None:
    """None if no plan makes this player the baiter. Without `retreat`, the dasher never moves left."""
    checks.one_of("baiter", baiter, [0, 1])
    plan = _best_plan(_rules_only(task), _as_if_on_top(condition, baiter), LEFT if retreat else STAY)
    start = start_of(task, condition)
    end, played = start.copy(), np.empty((rules.MAX_TICKS, 2), np.int8)
    margin = _follow(start, end, baiter, plan, task.frame_skip, played)
    if margin > tactics.WRONG_BAITER / 2:
        return None
    actions = played[: math.ceil(end["ticks"][0] / task.frame_skip)]
    return Solution(baiter, margin, (actions[:, ::-1] if baiter else actions).astype(np.int64))


@lru_cache(maxsize=4096)
def _best_plan(task: ZombieEscape, condition: Condition, back: int) -> Array:
    start = start_of(task, condition, first_target=1)
    stream = streams(0, 1)
    found = []
    for retreat in _retreats_best_first(task, condition, back)[0][:_STARTS]:
        plan = np.empty((tactics.HORIZON // task.frame_skip, 2), np.int8)
        tactics.roll_out(start, 0, retreat, task.frame_skip, back, plan)
        found.append((_anneal(start, plan, task.frame_skip, back, stream), plan))
    return min(found, key=lambda each: each[0])[1]


@jit
def _follow(start: Array, now: Array, baiter: int, plan: Array, frame_skip: int, played: Array) -> float:
    """The cost of a plan. One whose first move leaves the zombie's choice to the coin is no plan."""
    trial = now[0]
    for coin in range(2):
        now[0] = start[0]
        trial.target = coin
        tactics.play_step(trial, baiter, plan[0, 0], plan[0, 1], 1)
        if coin == 0:
            first_target = trial.target
        elif trial.target != first_target:
            return 2 * tactics.WRONG_BAITER
    now[0] = start[0]
    step = 0
    while not trial.ended:
        at = min(step, len(plan) - 1)
        for player in range(2):
            played[step, player] = plan[at, player] if trial.first_caught < 0 else RIGHT
        tactics.play_step(trial, baiter, played[step, 0], played[step, 1], frame_skip)
        step += 1
    return tactics.cost(trial, baiter)


@jit
def _anneal(start: Array, best: Array, frame_skip: int, back: int, stream: Array) -> float:
    """Improve `best` in place, and return its cost."""
    now, played, random = start.copy(), np.empty((rules.MAX_TICKS, 2), np.int8), stream[0]
    current, edited = best.copy(), best.copy()
    lowest = current_cost = _follow(start, now, 0, best, frame_skip, played)
    reach = 2  # edits fall before the baiter's last turn; after it, both just run
    for step in range(len(best) - 1):
        if best[step, 0] != LEFT or best[step, 1] != RIGHT:
            reach = min(step + 10, len(best))
    for edit in range(_EDITS):
        _copy(current, edited)
        for _ in range(1 + below(random, 3)):
            _edit(edited, reach, back, random)
        new_cost = _follow(start, now, 0, edited, frame_skip, played)
        if new_cost <= current_cost - _TEMPERATURE * (1 - edit / _EDITS) * math.log(uniform(random)):
            current_cost = new_cost
            _copy(edited, current)
            if new_cost < lowest:
                lowest = new_cost
                _copy(edited, best)
    return lowest


@jit
def _edit(plan: Array, reach: int, back: int, random: Record) -> None:
    """Change, repeat or drop one move of one player."""
    player, at, kind = below(random, 2), below(random, reach), below(random, 3)
    if kind == 0:
        lowest_action = back if player else LEFT
        plan[at, player] = lowest_action + below(random, 3 - lowest_action)
    elif kind == 1:
        for step in range(len(plan) - 1, at, -1):
            plan[step, player] = plan[step - 1, player]
    else:
        for step in range(at, len(plan) - 1):
            plan[step, player] = plan[step + 1, player]


@jit
def _copy(source: Array, target: Array) -> None:
    for step in range(len(source)):  # compiles in a fraction of the time that slice assignment takes
        target[step, 0], target[step, 1] = source[step, 0], source[step, 1]
