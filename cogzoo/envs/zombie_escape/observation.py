"""What a player sees, and the trial that such a view implies."""

from enum import IntEnum

import numpy as np
from gymnasium import spaces

from cogzoo.compiled import Array, Record, inline
from cogzoo.envs.zombie_escape import rules
from cogzoo.envs.zombie_escape.rules import CURE_X, MAX_TICKS, MEAN_SPEED, WINS_NEEDED
from cogzoo.models.roles import LOSSES_ALLOWED

UNIT = 128.0  # pixels; a power of two, so that scaling loses no precision


class Feature(IntEnum):
    """Columns of one seat's observation. The last five exist in condition episodes only."""

    TO_CURE = 0  # how far the cure is, over 4 UNIT
    ZOMBIE_DX = 1  # how far the zombie is to my right, over UNIT
    ZOMBIE_DY = 2  # how far it is from my lane, over UNIT
    PARTNER_ZOMBIE_DX = 3
    PARTNER_ZOMBIE_DY = 4
    SPEED = 5  # my speed over the pair's mean, less 1
    ALIVE = 6
    PARTNER_ALIVE = 7
    CHASED = 8  # 1 if the zombie faces me, -1 if it faces my partner
    PARTNER_MOVE = 9  # -1, 0 or 1
    TOP = 10  # 1 in seat 0, -1 in seat 1
    TIME = 11  # ticks over MAX_TICKS
    WINS = 12  # over WINS_NEEDED
    LOSSES = 13  # over LOSSES_ALLOWED
    LAST_OUTCOME = 14  # 1 for a win, -1 for a loss, 0 before the first trial ends
    LAST_BAITER = 15  # 1 for me, -1 for my partner, 0 before the first trial ends
    LAST_MARGIN = 16  # over 4 UNIT, and at least -MAX_OBSERVED_MARGIN


TRIAL_FEATURES, ALL_FEATURES = int(Feature.WINS), len(Feature)
MAX_OBSERVED_MARGIN = 32.0


def observation_space(with_history: bool) -> spaces.Box:
    trial = [(-0.1, 2), (-8, 8), (-1e-3, 5.1), (-8, 8), (-1e-3, 5.1), (-1, 1), (0, 1), (0, 1)]
    trial += [(-1, 1), (-1, 1), (-1, 1), (0, 1)]
    history = [(0, 1), (0, 1), (-1, 1), (-1, 1), (-MAX_OBSERVED_MARGIN, 2)]
    low, high = np.array(trial + history if with_history else trial, np.float32).T
    return spaces.Box(low, high)


@inline
def observe(game: Record, out: Array, row: int) -> None:
    """Write both seats' observations into `out[row]`, seat 0 first."""
    # Everything is read before the first write, after which the compiler would have to read it again.
    top, bottom = _player(game, 0), _player(game, 1)
    speed = np.float32((game.speed[0] - game.speed[1]) * (0.5 / MEAN_SPEED))
    chased, time = np.float32(1 - 2 * game.target), np.float32(game.ticks * (1 / MAX_TICKS))
    width = ALL_FEATURES if game.whole_condition else TRIAL_FEATURES
    _write(out, row, 0, top, bottom, (speed, chased, np.float32(1), time))
    _write(out, row, width, bottom, top, (-speed, -chased, np.float32(-1), time))
    if game.whole_condition:
        observe_history(game, 0, out, row, TRIAL_FEATURES)
        observe_history(game, 1, out, row, width + TRIAL_FEATURES)


@inline
def _player(game: Record, seat: int) -> tuple[np.float32, ...]:
    return (
        np.float32((CURE_X - game.x[seat]) / (4 * UNIT)),
        np.float32((game.zombie_x - game.x[seat]) / UNIT),
        np.float32(abs(game.zombie_y - game.y[seat]) / UNIT),
        np.float32(game.alive[seat]),
        np.float32(game.move[seat]),
    )


@inline
def _write(out: Array, row: int, at: int, me: tuple, partner: tuple, rest: tuple) -> None:
    out[row, at + Feature.TO_CURE] = me[0]
    out[row, at + Feature.ZOMBIE_DX], out[row, at + Feature.PARTNER_ZOMBIE_DX] = me[1], partner[1]
    out[row, at + Feature.ZOMBIE_DY], out[row, at + Feature.PARTNER_ZOMBIE_DY] = me[2], partner[2]
    out[row, at + Feature.ALIVE], out[row, at + Feature.PARTNER_ALIVE] = me[3], partner[3]
    out[row, at + Feature.PARTNER_MOVE] = partner[4]
    out[row, at + Feature.SPEED], out[row, at + Feature.CHASED] = rest[0], rest[1]
    out[row, at + Feature.TOP], out[row, at + Feature.TIME] = rest[2], rest[3]


@inline
def observe_history(game: Record, seat: int, out: Array, row: int, at: int) -> None:
    """The last five features, from column `at`."""
    played = game.wins + game.losses > 0
    out[row, at] = game.wins / WINS_NEEDED
    out[row, at + 1] = game.losses / LOSSES_ALLOWED
    out[row, at + 2] = played * (2 * game.success - 1)
    out[row, at + 3] = played * (1 - 2 * seat) * (1 - 2 * game.baiter)
    out[row, at + 4] = max(game.margin / (4 * UNIT), -MAX_OBSERVED_MARGIN) if played else 0.0


@inline
def ticks_seen(view: Array) -> int:
    return min(max(round(view[Feature.TIME.value] * MAX_TICKS), 0), MAX_TICKS)


@inline
def reconstruct_trial(view: Array, trial: Record) -> int:
    """Set `trial` to what one seat's observation shows, and return that seat."""
    seat = int(view[Feature.TOP.value] < 0)
    other, side = 1 - seat, 1 - 2 * seat
    to_lane = view[Feature.ZOMBIE_DY.value] * UNIT
    to_other_lane = view[Feature.PARTNER_ZOMBIE_DY.value] * UNIT
    target = seat if view[Feature.CHASED.value] > 0 else other
    rules.place(trial, 0.0, (to_lane + to_other_lane) / 2, side * view[Feature.SPEED.value], 0.0, target)
    trial.x[seat] = CURE_X - view[Feature.TO_CURE.value] * 4 * UNIT
    trial.zombie_x = trial.x[seat] + view[Feature.ZOMBIE_DX.value] * UNIT
    trial.x[other] = trial.zombie_x - view[Feature.PARTNER_ZOMBIE_DX.value] * UNIT
    trial.zombie_y = rules.MIDDLE_Y + side * (to_lane - to_other_lane) / 2
    trial.alive[seat] = view[Feature.ALIVE.value] > 0
    trial.alive[other] = view[Feature.PARTNER_ALIVE.value] > 0
    if not (trial.alive[0] and trial.alive[1]):
        trial.first_caught = int(trial.alive[0])
    trial.move[other] = round(view[Feature.PARTNER_MOVE.value])
    trial.ticks = ticks_seen(view)
    return seat
