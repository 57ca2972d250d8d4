"""One trial: a stimulus is drawn or replayed, and one response ends it."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from cogzoo.compiled import Array, Record, inline, jit, kernel, record_type
from cogzoo.envs.categorization.stimuli import draw_stimulus, log_likelihood, measure
from cogzoo.envs.game import ROW, results_of
from cogzoo.envs.row_loop import reset_rows, step_rows
from cogzoo.randomness import below, uniform

RESULTS = results_of(("correct", "?"), ("category", "i8"), ("confidence", "i8"), ("p_correct", "f8"))
UNRECORDED, NO_CATEGORY = -1, -2  # the stimulus came from a category that was not kept, or from none
MAX_OBSERVED = 1000.0


@cache
def game_type(further_coordinates: int) -> np.dtype:
    settings = [("scored", "?"), ("levels", "u1")]  # whether it pays the scoring rule; the levels of confidence
    trial = [("cell", "i1"), ("category", "i1"), ("response", "i2"), ("next_recorded", "i8")]
    return record_type([*ROW, *settings, *trial, ("x", "f8"), ("y", "f8", further_coordinates), ("measured_x", "f8")])


@cache
def recorded_type(further_coordinates: int) -> np.dtype:
    return record_type([("cell", "i8"), ("category", "i8"), ("x", "f8"), ("y", "f8", further_coordinates)])


class Tables(NamedTuple):
    games: Array
    cells: Array
    in_play: Array  # indices of cells
    recorded: Array  # trials to replay, if any


@inline
def stated_probability(level: int, levels: int, n_categories: int) -> float:
    """What a confidence level from 0 claims: the middle of its share of the way from chance to certainty."""
    return (1 + (n_categories - 1) * (level + 0.5) / levels) / n_categories


@inline
def brier_reward(level: int, levels: int, n_categories: int, correct: float) -> float:
    """1 less half the Brier score, with the rest of the probability spread evenly over the other categories."""
    stated = stated_probability(level, levels, n_categories)
    other = (1 - stated) / (n_categories - 1)
    return 0.5 + correct * stated + (1 - correct) * other - (stated**2 + (1 - stated) * other) / 2


@inline
def _posterior(game: Record, cell: Record, category: int) -> float:
    own, total = log_likelihood(cell, category, game.measured_x, game.y), 1.0
    for step in range(1, cell.n):
        other = category + step if category + step < cell.n else category + step - cell.n
        total += math.exp(log_likelihood(cell, other, game.measured_x, game.y) - own)
    return 1 / total


@inline
def _begin(tables: Tables, row: int) -> None:
    game, cells, recorded = tables.games[row], tables.cells, tables.recorded
    if len(recorded) == 0:
        game.cell = tables.in_play[below(game, len(tables.in_play))]
        game.category, game.x = draw_stimulus(game, cells[game.cell])
    else:
        at = game.next_recorded % len(recorded)
        game.cell, game.category = recorded[at].cell, recorded[at].category
        game.x, game.next_recorded = recorded[at].x, at + 1
        for axis in range(len(game.y)):
            game.y[axis] = recorded[at].y[axis]
    game.measured_x = measure(game, cells[game.cell], game.x)
    if game.category == UNRECORDED:
        _draw_category(game, cells[game.cell])


@jit
def _draw_category(game: Record, cell: Record) -> None:
    """From the true posterior, so that a choice earns on average its chance of being right."""
    left, game.category = uniform(game), 0
    while game.category < cell.n - 1:
        left -= _posterior(game, cell, game.category)
        if left < 0:
            break
        game.category += 1


@inline
def _answer(tables: Tables, row: int, action: int, result: Record) -> float:
    game = tables.games[row]
    cell, choice = tables.cells[game.cell], int(np.uint32(action) // np.uint32(game.levels))
    level = action - choice * game.levels
    game.over, game.response = True, action
    result.correct, result.category = choice == game.category, game.category
    result.confidence, result.p_correct = level + 1, _posterior(game, cell, choice)
    correct = result.p_correct if game.category == NO_CATEGORY else 1.0 * result.correct
    return brier_reward(level, game.levels, cell.n, correct) if game.scored else correct


@inline
def _observe(tables: Tables, row: int, out: Array) -> None:
    game = tables.games[row]
    cell = tables.cells[game.cell]
    out[row, 0] = min(max(game.measured_x / cell.unit, -MAX_OBSERVED), MAX_OBSERVED)
    for axis in range(min(len(game.y), cell.shown - 1)):
        out[row, 1 + axis] = game.y[axis] / cell.unit
    for feature in range(out.shape[1] - cell.shown):
        out[row, cell.shown + feature] = cell.features[feature]


@kernel
def reset(tables: Tables, chosen: Array, observations: Array) -> None:
    reset_rows(_begin, _observe, tables, chosen, observations)


@kernel
def step(tables: Tables, actions: Array, observations: Array, rewards: Array, ended: Array, results: Array) -> int:
    return step_rows(_begin, _answer, _observe, tables, actions, observations, rewards, ended, results)
