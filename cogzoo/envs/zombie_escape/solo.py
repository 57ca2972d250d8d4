"""One seat of Zombie Escape, with a partner in the other. Each episode brings a fresh partner."""

from collections.abc import Callable, Sequence

import numpy as np

from cogzoo import checks
from cogzoo.compiled import Array, jit, kernel, record_type
from cogzoo.envs.game import Game, Options
from cogzoo.envs.partner import Partner, Transition
from cogzoo.envs.partner_pool import EMPTY, pool_of
from cogzoo.envs.picture import Picture
from cogzoo.envs.zombie_escape.game import TeamGame
from cogzoo.envs.zombie_escape.observation import Feature
from cogzoo.randomness import STREAM, below, random_bits, scramble

_SEATING = record_type([*STREAM, ("seat", "i8"), ("partner", "i8")])


class SoloGame(Game):
    def __init__(
        self, team: TeamGame, partners: Sequence[Callable[[], Partner]], names: Sequence[str], seat: int | str
    ) -> None:
        checks.one_of("seat", seat, [0, 1, "random"])
        self.team, self.pool = team, pool_of(partners, len(team.rows), team.task.n_actions)
        self.task, self.rows, self.results = team.task, team.rows, team.results
        self.frames_per_second = team.frames_per_second
        self._names, self._fixed_seat = np.array(names, object), -1 if seat == "random" else int(seat)
        self._seating = np.zeros(len(self.rows), _SEATING)
        self._seats = np.zeros(len(self.rows), np.int8)
        self._joint = np.zeros((len(self.rows), 2), np.int64)
        self._both = np.zeros((len(self.rows), *team.spaces()[0].shape), np.float32)
        self._partner_views = np.empty(0)
        self._some_over = False

    def reset(self, chosen: Array, observations: Array, options: Options | None) -> None:
        self.team.reset(chosen, self._both, options)
        self._seat(np.flatnonzero(chosen), observations)

    def step(self, actions: Array, observations: Array, rewards: Array, terminated: Array, results: Array) -> int:
        views, games = self._partner_views, self.pool.game_in_slot
        partner_actions = self.pool.act(views)
        restarting = np.flatnonzero(self.rows["over"]) if self._some_over else None
        _join(actions, partner_actions, self._seats, games, self._joint)
        trials_ended = self.team.step(self._joint, self._both, rewards, terminated, results)
        self._some_over = trials_ended > 0
        self._split(observations)
        if trials_ended:
            paid, trial_ended, episode_ended = map(self.pool.by_slot, (rewards, results["trial_ended"], terminated))
        else:  # only the end of a trial pays
            paid, trial_ended, episode_ended = (
                np.zeros(len(games)),
                np.zeros(len(games), bool),
                np.zeros(len(games), bool),
            )
        self.pool.update(Transition(views, partner_actions, paid, self._partner_views, trial_ended, episode_ended))
        if restarting is not None and len(restarting):
            self._seat(restarting, observations)
        return trials_ended

    def _seat(self, rows: Array, observations: Array) -> None:
        seeds = _draw_seating(self.rows, self._seating, rows, self._fixed_seat, len(self._names))
        self._seats[rows] = self._seating["seat"][rows]
        self.pool.seat(rows, self._seating["partner"][rows], seeds)
        self._split(observations)

    def _split(self, observations: Array) -> None:
        self._partner_views = np.empty((len(self.pool.game_in_slot), observations.shape[1]), np.float32)
        by_seat = self._both.reshape(len(observations), 2, -1)
        _split(by_seat, self._seats, self.pool.game_in_slot, observations, self._partner_views)

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        return self.team.balanced_options(episodes, seed)

    def episode_info(self) -> dict[str, Array]:
        return {"partner": self._names[self._seating["partner"]], "seat": self._seating["seat"].copy()}

    def scene(self, row: int, observation: Array) -> Picture:
        return self.team.scene(row, observation)

    def picture(self, row: int) -> Picture:
        return self.team.picture(row, ("partner", "self") if self._seating["seat"][row] else ("self", "partner"))


@jit
def _draw_seating(games: Array, seating: Array, rows: Array, fixed_seat: int, n_partners: int) -> Array:
    seeds = np.empty(len(rows), np.uint64)
    for i in range(len(rows)):
        place = seating[rows[i]]
        place.stream = scramble(~games[rows[i]].episodes)  # apart from the game's own stream
        drawn_seat = below(place, 2)
        place.seat = drawn_seat if fixed_seat < 0 else fixed_seat
        place.partner, seeds[i] = below(place, n_partners), random_bits(place)
    return seeds


@kernel
def _join(actions: Array, partner_actions: Array, seats: Array, game_in_slot: Array, joint: Array) -> None:
    for slot, row in enumerate(game_in_slot):
        if row != EMPTY:
            joint[row, seats[row]], joint[row, 1 - seats[row]] = actions[row], partner_actions[slot]


@kernel
def _split(both: Array, seats: Array, game_in_slot: Array, own: Array, partners: Array) -> None:
    """An empty slot shows a trial that is over, in which a partner has nothing to work out."""
    width = own.shape[1]
    for slot, row in enumerate(game_in_slot):
        if row == EMPTY:
            for column in range(width):
                partners[slot, column] = column == Feature.TIME.value or column == Feature.TOP.value
        else:
            game, seat = np.uint64(row), np.uint64(seats[row])  # unsigned indices need no check for wrapping around
            for column in range(width):
                own[game, column] = both[game, seat, column]
                partners[slot, column] = both[game, seat ^ np.uint64(1), column]
