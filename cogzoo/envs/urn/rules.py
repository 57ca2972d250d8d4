"""One trial: an urn, a sample each, the others' responses, and one prediction."""

import numpy as np

from cogzoo.compiled import Array, Record, inline, jit, record_type
from cogzoo.envs.game import ROW, results_of
from cogzoo.models.urn import MAX_OTHERS, posterior_mean
from cogzoo.randomness import next_episode, random_bits, scramble, uniform

RED, GREEN = 0, 1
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
        ("others", "i1", MAX_OTHERS),  # 2 * chose_red + confident
    ]
)
RESULTS = results_of(("correct", "?"), ("marble", "i8"), ("share", "f8"), ("p_correct", "f8"))
MEMO_SIZE = 8191  # a prime


@inline
def _sample(random: Record, size: int, threshold: np.uint64) -> int:
    """Red marbles in a sample, two marbles to a draw."""
    red, first = 0, random_bits(random)
    for pair in range((size + 1) // 2):
        bits = scramble(first + np.uint64(pair)) if pair else first
        red += int(bits >> np.uint64(32) < threshold)
        red += int(bits & np.uint64(2**32 - 1) < threshold) * (2 * pair + 1 < size)
    return red


@inline
def _begin(game: Record, responses: Array) -> None:
    next_episode(game)
    game.over, game.share = False, uniform(game)
    threshold = np.uint64(np.int64(game.share * 2.0**32))
    game.marble = uniform(game) >= game.share
    if game.sample_size == 8:  # a constant size lets the compiler unroll the usual case
        _draw_everyone(game, responses, 8, threshold)
    else:
        _draw_everyone(game, responses, game.sample_size, threshold)


@inline
def _draw_everyone(game: Record, responses: Array, size: int, threshold: np.uint64) -> None:
    game.own_red, tally = _sample(game, size, threshold), 0
    for other in range(game.n_others):
        red, draw = np.uint64(_sample(game, size, threshold)), uniform(game)
        kind = (draw > responses[red, 0]) + (draw > responses[red, 1]) + (draw > responses[red, 2])
        game.others[other], tally = kind, tally + (1 << 8 * kind)
    for kind in range(4):
        game.kinds[kind] = tally >> 8 * kind & 255


@inline
def _evidence_key(game: Record) -> int:
    return 1 + game.own_red + 64 * (game.kinds[0] + 131 * (game.kinds[1] + 131 * game.kinds[2]))


@inline
def _observe(game: Record, out: Array, row: int) -> None:
    out[row, 0] = 2 * game.own_red / game.sample_size - 1
    for other in range(out.shape[1] // 2):
        direction = (game.others[other] & 2) - 1
        out[row, 1 + 2 * other], out[row, 2 + 2 * other] = direction, direction * (game.others[other] & 1)


@jit
def reset(games: Array, responses: Array, table: Array, memo: Array, chosen: Array, observations: Array) -> None:
    for i in range(len(games)):
        if chosen[i]:
            _begin(games[i], responses)
        _observe(games[i], observations, i)


@jit
def step(
    games: Array,
    responses: Array,
    table: Array,
    memo: Array,
    actions: Array,
    observations: Array,
    rewards: Array,
    ended: Array,
    results: Array,
) -> int:
    trials_ended = 0
    for i in range(len(games)):
        game, result = games[i], results[i]
        if game.over:
            _begin(game, responses)
            rewards[i] = 0.0
        else:
            game.over, game.choice = True, actions[i]
            result.trial_ended, result.correct = True, game.choice == game.marble
            result.marble, result.share = game.marble, game.share
            key = _evidence_key(game)  # the same evidence recurs often, so recent posteriors are kept
            slot = np.uint64(key) % np.uint64(MEMO_SIZE)
            if memo[slot, 0] != key:
                memo[slot, 0], memo[slot, 1] = key, posterior_mean(game.own_red, game.kinds, table)
            result.p_correct = abs(game.choice - memo[slot, 1])  # RED is 0
            rewards[i] = result.p_correct if game.expected else 1.0 * result.correct
            trials_ended += 1
        ended[i] = game.over
        _observe(game, observations, i)
    return trials_ended
