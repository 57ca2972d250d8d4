"""Episodes over the rules: which condition comes next, tallies, rewards and frame skip."""

import math
from typing import NamedTuple

from cogzoo.compiled import Array, Record, inline, jit, kernel, record_type
from cogzoo.envs.game import ROW, results_of
from cogzoo.envs.row_loop import reset_rows, step_rows
from cogzoo.envs.zombie_escape import rules
from cogzoo.envs.zombie_escape.observation import observe
from cogzoo.models.roles import LOSSES_ALLOWED
from cogzoo.randomness import below

GAME = record_type(
    [
        *rules.TRIAL_FIELDS,
        *ROW,
        ("frame_skip", "i1"),
        ("whole_condition", "?"),
        ("shaped", "?"),
        ("wins", "i1"),
        ("losses", "i1"),
        ("success", "?"),  # success, baiter and margin are the last finished trial's
        ("baiter", "i1"),
        ("condition_index", "i4"),
        ("wanted", "i4"),  # the next episode's index into the pool, or -1 for a random one
        ("margin", "f8"),
    ]
)
RESULT_FIELDS = (("success", "?"), ("margin", "f8"), ("baiter", "i8"), ("ticks", "i8"), ("condition_index", "i8"))
RESULTS = results_of(*RESULT_FIELDS)
MARGIN_SCALE = 300.0


class Tables(NamedTuple):
    games: Array
    pool: Array  # each condition's geometry


@inline
def _begin_trial(game: Record, pool: Array) -> None:
    at = game.condition_index
    rules.place(game, pool[at, 0], pool[at, 1], pool[at, 2], pool[at, 3], below(game, 2))


@jit
def begin_episode(game: Record, pool: Array) -> None:
    drawn = below(game, len(pool))
    game.condition_index, game.wanted = drawn if game.wanted < 0 else game.wanted, -1
    game.wins = game.losses = 0
    _begin_trial(game, pool)


@inline
def count_trial(game: Record) -> None:
    game.wins += game.success
    game.losses += not game.success
    game.over = not game.whole_condition or game.wins == rules.WINS_NEEDED or game.losses == LOSSES_ALLOWED


@jit
def end_trial(game: Record, pool: Array, result: Record) -> float:
    game.success, game.margin, game.baiter = rules.score(game)
    result.trial_ended, result.ticks, result.condition_index = True, game.ticks, game.condition_index
    result.success, result.margin, result.baiter = game.success, game.margin, game.baiter
    count_trial(game)
    if not game.over:
        _begin_trial(game, pool)
    if game.shaped:
        return (game.success - math.tanh(game.margin / MARGIN_SCALE)) / 2
    return 1.0 * game.success


@inline
def _play(game: Record, top_action: int, bottom_action: int) -> bool:
    for _ in range(game.frame_skip):  # noqa: SIM110
        if rules.tick(game, top_action, bottom_action):
            return True
    return False


@inline
def _begin(tables: Tables, row: int) -> None:
    begin_episode(tables.games[row], tables.pool)


@inline
def _score(tables: Tables, row: int, actions: Array, result: Record) -> float:
    game = tables.games[row]
    return end_trial(game, tables.pool, result) if game.ended else 0.0


@inline
def _observe(tables: Tables, row: int, out: Array) -> None:
    observe(tables.games[row], out, row)


@kernel
def reset(tables: Tables, chosen: Array, observations: Array) -> None:
    reset_rows(_begin, _observe, tables, chosen, observations)


@kernel
def step(tables: Tables, actions: Array, observations: Array, rewards: Array, ended: Array, results: Array) -> int:
    # Everyone moves first: short loops let the processor work on several games at once, which one long loop does not.
    games = tables.games
    for _ in range(games[0].frame_skip):
        for i in range(len(games)):
            if not games[i].ended:
                rules.players_turn(games[i], actions[i, 0], actions[i, 1])
        for i in range(len(games)):
            rules.zombies_turn(games[i])
    return step_rows(_begin, _score, _observe, tables, actions, observations, rewards, ended, results)


@kernel
def step_within_trial(games: Array, top_action: int, bottom_action: int, observations: Array) -> bool:
    """The first half of `step` for one game, with the fewest arrays: passing them is most of its cost."""
    ended = _play(games[0], top_action, bottom_action)
    observe(games[0], observations, 0)
    return ended


@jit
def finish_trial(games: Array, pool: Array, observations: Array, results: Array) -> float:
    """The second half, once `step_within_trial` has said that the trial ended."""
    reward = end_trial(games[0], pool, results[0])
    observe(games[0], observations, 0)
    return reward
