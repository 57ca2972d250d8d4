"""One decision. The beliefs and their updates are the model's own."""

from functools import cache

import numpy as np

from cogzoo.compiled import Array, Record, inline, jit, record_type
from cogzoo.envs.categorization.stimuli import draw_stimulus, log_likelihood, measure
from cogzoo.envs.game import ROW, results_of
from cogzoo.models.aias import draw_sample, open_beliefs, world_fields
from cogzoo.models.confidence import best_choice
from cogzoo.randomness import below, next_episode, normal

RESULTS = results_of(("correct", "?"), ("choice", "i8"), ("category", "i8"), ("samples", "i8"))
MAX_MEAN = 1e8  # far beyond any valid likelihood plus noise


@cache
def game_type(n_categories: int) -> np.dtype:
    settings = [("max_samples", "i2"), ("samples", "i2"), ("choice", "i2"), ("cost", "f8")]
    return record_type([*ROW, *settings, *world_fields(n_categories)])


@inline
def _begin(game: Record, cells: Array, pool: Array) -> None:
    """The truth comes from a stimulus in one of `cells`, a row of `pool`, or else the prior itself."""
    next_episode(game)
    game.over, game.samples = False, 0
    if len(cells):
        cell = cells[below(game, len(cells))]
        _, x, y = draw_stimulus(game, cell)
        x = measure(game, cell, x)
        for category in range(game.n):
            game.truth[category] = log_likelihood(cell, category, x, y)
    elif len(pool):
        row = below(game, len(pool))
        for category in range(game.n):
            game.truth[category] = pool[row, category]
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
    result.trial_ended, result.correct, result.category = True, best == game.choice, best
    result.choice, result.samples = game.choice, game.samples
    return 1.0 * result.correct


@inline
def _observe(game: Record, out: Array, row: int) -> None:
    count = out.shape[1] // 2
    for category in range(count):
        out[row, category] = game.mean[category]
        out[row, count + category] = np.sqrt(np.float32(game.variance[category]))
    out[row, 2 * count] = np.float32(game.max_samples - game.samples) / np.float32(game.max_samples)


@jit
def reset(games: Array, cells: Array, pool: Array, chosen: Array, observations: Array) -> None:
    for i in range(len(games)):
        if chosen[i]:
            _begin(games[i], cells, pool)
        _observe(games[i], observations, i)


@jit
def step(
    games: Array,
    cells: Array,
    pool: Array,
    actions: Array,
    observations: Array,
    rewards: Array,
    ended: Array,
    results: Array,
) -> int:
    trials_ended = 0
    for i in range(len(games)):
        game = games[i]
        rewards[i] = 0.0
        if game.over:
            _begin(game, cells, pool)
        else:
            if actions[i] < game.n:
                draw_sample(game, actions[i])
                game.samples += 1
                rewards[i] = -game.cost
            if actions[i] == game.n or game.samples == game.max_samples:
                rewards[i] += _stop(game, results[i])
                trials_ended += 1
        ended[i] = game.over
    for i in range(len(games)):
        _observe(games[i], observations, i)
    return trials_ended
