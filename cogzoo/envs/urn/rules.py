"""One trial: an urn, a sample each, the others' responses, and one prediction."""

from typing import NamedTuple

import numpy as np

from cogzoo.compiled import Array, Record, inline, kernel, record_type
from cogzoo.envs.game import ROW, results_of
from cogzoo.envs.row_loop import reset_rows, step_rows
from cogzoo.envs.urn.posterior_cache import cached_p_red
from cogzoo.models.urn import MAX_OTHERS
from cogzoo.randomness import random_bits, scramble, uniform

RED, GREEN = 0, 1
COLOURS = ("red", "green")
GAME = record_type(
    [
        *ROW,
        ("expected", "?"),  # pay the chance of being right, not the outcome
        ("sample_size", "i1"),
        ("n_others", "i1"),
        ("own_red", "i1"),
        ("marble", "i1"),
        ("choice", "i1"),
        ("kinds", "i1", 4),  # how many others gave each kind of response
        ("share", "f8"),
        ("others", "i1", MAX_OTHERS),  # each one's kind of response: 2 * chose_red + confident
    ]
)
RESULTS = results_of(("correct", "?"), ("marble", "i8"), ("share", "f8"), ("p_correct", "f8"))


class Tables(NamedTuple):
    games: Array
    responses: Array  # (red marbles seen, kind of response): cumulative probabilities
    quadrature: Array  # from `UrnObserver.table`
    cache: Array


@inline
def _sample(random: Record, size: int, threshold: np.uint64) -> int:
    """Red marbles in a sample. Each half of a 64-bit draw decides one marble."""
    red, first = 0, random_bits(random)
    for pair in range((size + 1) // 2):
        bits = scramble(first + np.uint64(pair)) if pair else first
        red += int(bits >> np.uint64(32) < threshold)
        if 2 * pair + 1 < size:
            red += int(bits & np.uint64(2**32 - 1) < threshold)
    return red


@inline
def _begin(tables: Tables, row: int) -> None:
    game = tables.games[row]
    game.share = uniform(game)
    threshold = np.uint64(np.int64(game.share * 2.0**32))
    game.marble = RED if uniform(game) < game.share else GREEN
    if game.sample_size == 8:  # a constant size lets the compiler unroll the usual case
        _draw_everyone(game, tables.responses, 8, threshold)
    else:
        _draw_everyone(game, tables.responses, game.sample_size, threshold)


@inline
def _draw_everyone(game: Record, responses: Array, size: int, threshold: np.uint64) -> None:
    game.own_red = _sample(game, size, threshold)
    for kind in range(4):
        game.kinds[kind] = 0
    for other in range(game.n_others):
        red, draw = np.uint64(_sample(game, size, threshold)), uniform(game)
        kind = (draw > responses[red, 0]) + (draw > responses[red, 1]) + (draw > responses[red, 2])
        game.others[other] = kind
        game.kinds[kind] += 1


@inline
def predict(tables: Tables, row: int, choice: int, result: Record) -> float:
    game = tables.games[row]
    game.over, game.choice = True, choice
    p_red = cached_p_red(game, tables.quadrature, tables.cache)
    result.correct, result.marble, result.share = choice == game.marble, game.marble, game.share
    result.p_correct = p_red if choice == RED else 1 - p_red
    return result.p_correct if game.expected else 1.0 * result.correct


@inline
def observe(tables: Tables, row: int, out: Array) -> None:
    game = tables.games[row]
    out[row, 0] = 2 * game.own_red / game.sample_size - 1
    for other in range(out.shape[1] // 2):
        direction, confident = (game.others[other] & 2) - 1, game.others[other] & 1
        out[row, 1 + 2 * other], out[row, 2 + 2 * other] = direction, direction * confident


@kernel
def reset(tables: Tables, chosen: Array, observations: Array) -> None:
    reset_rows(_begin, observe, tables, chosen, observations)


@kernel
def step(tables: Tables, actions: Array, observations: Array, rewards: Array, ended: Array, results: Array) -> int:
    return step_rows(_begin, predict, observe, tables, actions, observations, rewards, ended, results)
