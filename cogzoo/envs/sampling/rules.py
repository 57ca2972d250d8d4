"""One decision. The beliefs and their updates are the model's own."""

from functools import cache
from typing import NamedTuple

import numpy as np

from cogzoo.compiled import Array, Record, inline, kernel, record_type
from cogzoo.envs.categorization.stimuli import draw_stimulus, log_likelihood, measure
from cogzoo.envs.game import ROW, results_of
from cogzoo.envs.row_loop import reset_rows, step_rows
from cogzoo.models.aias import draw_sample, open_beliefs, world_fields
from cogzoo.models.confidence import best_choice
from cogzoo.randomness import below, normal

RESULTS = results_of(("correct", "?"), ("choice", "i8"), ("category", "i8"), ("samples", "i8"))
MAX_MEAN = 1e8  # far beyond any valid likelihood plus noise


class Tables(NamedTuple):
    games: Array
    cells: Array  # of a categorization task, if the log-likelihoods come from its stimuli
    pool: Array  # (trials, categories), if they come from the user


@cache
def game_type(n_categories: int) -> np.dtype:
    settings = [("max_samples", "i2"), ("samples", "i2"), ("choice", "i2"), ("cost", "f8")]
    return record_type([*ROW, *settings, *world_fields(n_categories), ("y", "f8", 1)])


@inline
def _begin(tables: Tables, row: int) -> None:
    """The truth comes from a stimulus in one of `cells`, a row of `pool`, or else the prior itself."""
    game, cells, pool = tables.games[row], tables.cells, tables.pool
    game.samples = 0
    if len(cells):
        cell = cells[below(game, len(cells))]
        x = measure(game, cell, draw_stimulus(game, cell)[1])
        for category in range(game.n):
            game.truth[category] = log_likelihood(cell, category, x, game.y)
    elif len(pool):
        drawn = below(game, len(pool))
        for category in range(game.n):
            game.truth[category] = pool[drawn, category]
    else:
        for category in range(game.n):
            game.truth[category] = normal(game)
    open_beliefs(game)


@inline
def _stop(game: Record, result: Record) -> float:
    game.over, game.choice = True, best_choice(game)
    best = game.choice
    for category in range(game.n):
        best = category if game.truth[category] > game.truth[best] else best
    result.correct, result.category = best == game.choice, best
    result.choice, result.samples = game.choice, game.samples
    return 1.0 * result.correct


@inline
def _act(tables: Tables, row: int, action: int, result: Record) -> float:
    game, reward = tables.games[row], 0.0
    if action < game.n:
        draw_sample(game, action)
        game.samples += 1
        reward = -game.cost
    if action == game.n or game.samples == game.max_samples:
        reward += _stop(game, result)
    return reward


@inline
def _observe(tables: Tables, row: int, out: Array) -> None:
    game, count = tables.games[row], out.shape[1] // 2
    for category in range(count):
        out[row, category] = game.mean[category]
        out[row, count + category] = np.sqrt(np.float32(game.variance[category]))
    out[row, 2 * count] = np.float32(game.max_samples - game.samples) / np.float32(game.max_samples)


@kernel
def reset(tables: Tables, chosen: Array, observations: Array) -> None:
    reset_rows(_begin, _observe, tables, chosen, observations)


@kernel
def step(tables: Tables, actions: Array, observations: Array, rewards: Array, ended: Array, results: Array) -> int:
    return step_rows(_begin, _act, _observe, tables, actions, observations, rewards, ended, results)
