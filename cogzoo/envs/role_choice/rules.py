"""One step picks a baiter, and two simulated people then play the whole trial."""

from enum import IntEnum

from cogzoo.compiled import Array, Record, inline, jit, record_type
from cogzoo.envs.game import results_of
from cogzoo.envs.zombie_escape import episodes
from cogzoo.envs.zombie_escape.control import controller
from cogzoo.envs.zombie_escape.observation import MAX_MARGIN, UNIT, observe_history
from cogzoo.envs.zombie_escape.rules import LOSSES_ALLOWED, WINS_NEEDED, tick
from cogzoo.randomness import STREAM, normal, random_bits

PLAYER = record_type([*STREAM, *controller.MOVEMENT_FIELDS, ("margin", "f8"), ("wins", "i8"), ("losses", "i8")])
RESULTS = results_of(*episodes.RESULT_FIELDS, ("intended_baiter", "i8"))


class Feature(IntEnum):
    DX = 0  # over UNIT
    DY = 1  # over UNIT
    DV = 2
    ZOMBIE_X = 3  # over 8 UNIT
    WINS = 4  # these five are as the top player sees them in Zombie Escape
    LOSSES = 5
    LAST_OUTCOME = 6
    LAST_BAITER = 7
    LAST_MARGIN = 8
    TOP_WINS = 9  # with the top player scored as the baiter
    TOP_LOSSES = 10
    TOP_MARGIN = 11  # the latest
    BOTTOM_WINS = 12
    BOTTOM_LOSSES = 13
    BOTTOM_MARGIN = 14


@jit
def _begin(game: Record, pool: Array, dyad: Array, population: tuple) -> None:
    episodes.begin_episode(game, pool)
    deviation = normal(game)
    for seat in range(2):
        player = dyad[seat]
        controller.recruit(player, population, deviation)
        player.stream, player.experience = random_bits(game), controller.PAST_PRACTICE
        player.tries[0] = player.tries[1] = player.margin = player.wins = player.losses = 0


@jit
def _play_trial(now: Array, future: Array, dyad: Array, baiter: int, retreat: float) -> None:
    for seat in range(2):
        controller.take_role(dyad[seat], baiter, retreat, 1)
    while not now[0].ended:
        tick(now[0], controller.move(dyad[0], now, future, 0, 1), controller.move(dyad[1], now, future, 1, 1))
    for seat in range(2):
        controller.practise(dyad[seat], False)


@inline
def _observe(game: Record, pool: Array, dyad: Array, out: Array, row: int) -> None:
    for column, unit in enumerate((UNIT, UNIT, 1.0, 8 * UNIT)):
        out[row, column] = pool[game.condition_index, column] / unit
    observe_history(game, 0, out, row, Feature.WINS.value)
    for seat in range(2):
        at, player = Feature.TOP_WINS.value + 3 * seat, dyad[seat]
        out[row, at], out[row, at + 1] = player.wins / WINS_NEEDED, player.losses / LOSSES_ALLOWED
        out[row, at + 2] = max(player.margin / (4 * UNIT), -MAX_MARGIN)


@jit
def reset(games: Array, dyads: Array, setup: tuple, chosen: Array, observations: Array) -> None:
    pool, _, population = setup
    for i in range(len(games)):
        if chosen[i]:
            _begin(games[i], pool, dyads[i], population)
        _observe(games[i], pool, dyads[i], observations, i)


@jit
def step(
    games: Array,
    dyads: Array,
    setup: tuple,
    actions: Array,
    observations: Array,
    rewards: Array,
    ended: Array,
    results: Array,
) -> int:
    pool, retreats, population = setup
    trials_ended, future = 0, games[:1].copy()
    for i in range(len(games)):
        game = games[i]
        if game.over:
            _begin(game, pool, dyads[i], population)
            rewards[i] = 0.0
        else:
            _play_trial(games[i : i + 1], future, dyads[i], actions[i], retreats[game.condition_index, actions[i]])
            rewards[i], results[i].intended_baiter = episodes.end_trial(game, pool, results[i]), actions[i]
            baiter = dyads[i, game.baiter]
            baiter.margin = game.margin
            baiter.wins = baiter.wins + game.success
            baiter.losses = baiter.losses + (not game.success)
            trials_ended += 1
        ended[i] = game.over
        _observe(game, pool, dyads[i], observations, i)
    return trials_ended
