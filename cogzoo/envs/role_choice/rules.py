"""One step picks a baiter, and two simulated people then play the whole trial."""

from enum import IntEnum
from typing import NamedTuple

from cogzoo.compiled import Array, Record, inline, kernel, record_type
from cogzoo.envs.game import results_of
from cogzoo.envs.row_loop import reset_rows, step_rows
from cogzoo.envs.zombie_escape import episodes
from cogzoo.envs.zombie_escape.control import controller
from cogzoo.envs.zombie_escape.observation import MAX_OBSERVED_MARGIN, UNIT, observe_history
from cogzoo.envs.zombie_escape.rules import WINS_NEEDED, tick
from cogzoo.models.roles import LOSSES_ALLOWED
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


class Tables(NamedTuple):
    games: Array
    dyads: Array  # (games, seat)
    pool: Array  # each condition's geometry
    retreats: Array  # (condition, baiter): the dasher's best retreat
    population: tuple[float, ...]
    future: Array  # scratch space for looking ahead


@inline
def _begin(tables: Tables, row: int) -> None:
    game = tables.games[row]
    episodes.begin_episode(game, tables.pool)
    deviation = normal(game)
    for seat in range(2):
        player = tables.dyads[row, seat]
        controller.recruit(player, tables.population, deviation)
        player.stream, player.experience = random_bits(game), controller.PAST_PRACTICE
        player.tries[0] = player.tries[1] = player.margin = player.wins = player.losses = 0


@kernel
def _play_trial(now: Array, future: Array, dyad: Array, baiter: int, retreat: float) -> None:
    for seat in range(2):
        controller.take_role(dyad[seat], baiter, retreat, 1)
    while not now[0].ended:
        tick(now[0], controller.move(dyad[0], now, future, 0, 1), controller.move(dyad[1], now, future, 1, 1))
    for seat in range(2):
        controller.practise(dyad[seat], False)


@inline
def _choose(tables: Tables, row: int, baiter: int, result: Record) -> float:
    game = tables.games[row]
    retreat = tables.retreats[game.condition_index, baiter]
    _play_trial(tables.games[row : row + 1], tables.future, tables.dyads[row], baiter, retreat)
    reward, result.intended_baiter = episodes.end_trial(game, tables.pool, result), baiter
    _credit(tables.dyads[row, game.baiter], game)
    return reward


@inline
def _credit(baiter: Record, game: Record) -> None:
    baiter.margin = game.margin
    baiter.wins += game.success
    baiter.losses += not game.success


@kernel
def impose_outcome(tables: Tables, baiter: int, margin: float) -> None:
    """In the first game, count a trial that somebody else played."""
    game = tables.games[0]
    game.success, game.margin, game.baiter = margin <= 0, margin, baiter
    episodes.count_trial(game)
    _credit(tables.dyads[0, baiter], game)


@inline
def _observe(tables: Tables, row: int, out: Array) -> None:
    game, pool, dyad = tables.games[row], tables.pool, tables.dyads[row]
    for column, unit in enumerate((UNIT, UNIT, 1.0, 8 * UNIT)):
        out[row, column] = pool[game.condition_index, column] / unit
    observe_history(game, 0, out, row, Feature.WINS.value)
    for seat in range(2):
        at, player = Feature.TOP_WINS.value + 3 * seat, dyad[seat]
        out[row, at], out[row, at + 1] = player.wins / WINS_NEEDED, player.losses / LOSSES_ALLOWED
        out[row, at + 2] = max(player.margin / (4 * UNIT), -MAX_OBSERVED_MARGIN)


@kernel
def reset(tables: Tables, chosen: Array, observations: Array) -> None:
    reset_rows(_begin, _observe, tables, chosen, observations)


@kernel
def step(tables: Tables, actions: Array, observations: Array, rewards: Array, ended: Array, results: Array) -> int:
    return step_rows(_begin, _choose, _observe, tables, actions, observations, rewards, ended, results)
