"""How to bait and how to dash, found by looking ahead with the rules.

Good play has one shape. The dasher hangs back for a moment and then runs. The baiter advances until it can
turn without losing the zombie's attention, and then flees. Trials here are arrays of one, so that they copy.
"""

import numpy as np

from cogzoo.compiled import Array, Record, inline, jit
from cogzoo.envs.zombie_escape import rules
from cogzoo.envs.zombie_escape.rules import LEFT, RIGHT, STAY

LONGEST_RETREAT = 60  # ticks
HORIZON = 300  # ticks; a plan's last moves are held beyond this
WRONG_BAITER = 1e6  # added to the margin of a trial in which the other player baited


@inline
def play_step(trial: Record, baiter: int, baiter_action: int, dasher_action: int, frame_skip: int) -> None:
    top, bottom = (dasher_action, baiter_action) if baiter else (baiter_action, dasher_action)
    for _ in range(frame_skip):
        if rules.tick(trial, top, bottom):
            break


@inline
def _holds_zombie(now: Array, future: Array, baiter: int, first_action: int, frame_skip: int) -> bool:
    """Would the zombie stay on a baiter who takes one action and then flees, while the dasher runs?"""
    future[0] = now[0]
    trial = future[0]
    play_step(trial, baiter, first_action, RIGHT, frame_skip)
    while trial.target == baiter and trial.first_caught < 0 and not trial.ended:
        if trial.strategy == rules.NEAREST and trial.x[baiter] <= trial.zombie_x <= trial.x[1 - baiter]:
            break  # the dasher is past, and only gets farther away
        play_step(trial, baiter, LEFT, RIGHT, 1)
    return trial.target == baiter


@jit
def bait(now: Array, future: Array, baiter: int, frame_skip: int) -> int:
    """The baiter's action. `future` is scratch space."""
    if now[0].first_caught < 0:
        for action in (LEFT, STAY):
            if _holds_zombie(now, future, baiter, action, frame_skip):
                return action
    return RIGHT


@inline
def dash(trial: Record, retreat: float, frame_skip: int, back: int = LEFT) -> int:
    """The action of a dasher who hangs back for `retreat` ticks. Standing still is half a step back."""
    steps_left = (retreat - trial.ticks) / frame_skip
    if trial.first_caught >= 0 or steps_left < 0.25:
        return RIGHT
    return back if steps_left > 0.75 else STAY


@jit
def play_role(now: Array, future: Array, seat: int, baiter: int, retreat: float, frame_skip: int) -> int:
    """One seat's action with any partner: a dasher also backs off when running on would draw the zombie."""
    trial = now[0]
    if seat == baiter:
        return bait(now, future, baiter, frame_skip)
    action = dash(trial, retreat, frame_skip)
    if action == RIGHT and trial.first_caught < 0 and trial.zombie_x > trial.x[seat]:
        future[0] = now[0]
        play_step(future[0], baiter, RIGHT, RIGHT, frame_skip)
        if future[0].target == seat:
            return LEFT
    return action


@inline
def cost(trial: Record, baiter: int) -> float:
    _, margin, scored_baiter = rules.score(trial)
    return margin + WRONG_BAITER * (scored_baiter != baiter)


@jit
def roll_out(start: Array, baiter: int, retreat: float, frame_skip: int, back: int, plan: Array) -> float:
    """Play both tactics from `start`, note (baiter, dasher) actions in `plan`, and return the cost."""
    now, future = start.copy(), start.copy()
    trial = now[0]
    action = RIGHT
    plan[:, 0], plan[:, 1] = LEFT, RIGHT
    while not trial.ended:
        dasher_action = dash(trial, retreat, frame_skip, back)
        # Once the baiter flees and the dasher runs, the look-ahead has already seen the rest.
        if action != LEFT or trial.move[1 - baiter] <= 0 or trial.first_caught == 1 - baiter:
            action = bait(now, future, baiter, frame_skip)
        step = trial.ticks // frame_skip
        if step < len(plan):
            plan[step, 0], plan[step, 1] = action, dasher_action
        play_step(trial, baiter, action, dasher_action, frame_skip)
    return cost(trial, baiter)


@jit
def retreat_costs(start: Array, baiter: int, frame_skip: int, back: int) -> tuple[Array, Array]:
    """Every length of retreat worth trying, and the cost that each leads to."""
    retreats = np.arange(0.0, LONGEST_RETREAT, frame_skip / 2)
    costs = np.empty(len(retreats))
    no_plan = np.empty((0, 2), np.int8)
    for i in range(len(retreats)):
        costs[i] = roll_out(start, baiter, retreats[i], frame_skip, back, no_plan)
    return retreats, costs
