"""One seat of Zombie Escape, with a partner in the other. Each episode brings a fresh partner."""

from collections.abc import Sequence

import numpy as np

from cogzoo import checks
from cogzoo.compiled import Array, jit, record_type
from cogzoo.envs.actions import read_indices
from cogzoo.envs.game import Game, Options
from cogzoo.envs.partner import Partner, Transition
from cogzoo.envs.picture import Picture
from cogzoo.envs.zombie_escape.game import TeamGame
from cogzoo.randomness import STREAM, below, random_bits, scramble

_SEATING = record_type([*STREAM, ("seat", "i8"), ("partner", "i8")])


class SoloGame(Game):
    def __init__(self, team: TeamGame, partners: Sequence[Partner], seat: int | str) -> None:
        checks.one_of("seat", seat, [0, 1, "random"])
        self.team, self.partners = team, partners
        self.task, self.rows, self.results = team.task, team.rows, team.results
        self.frames_per_second = team.frames_per_second
        self._fixed_seat = -1 if seat == "random" else int(seat)
        self._seating = np.zeros(len(self.rows), _SEATING)
        self._both = np.zeros((len(self.rows), *team.spaces()[0].shape), np.float32)
        self._partner_views = np.empty(0)
        self._partners_in_play: list[int] = []
        self._some_over = False
        for partner in partners:
            partner.reset(np.zeros(len(self.rows), np.uint64))  # every episode replaces its own row

    def reset(self, chosen: Array, observations: Array, options: Options | None) -> None:
        self.team.reset(chosen, self._both, options)
        self._seat(np.flatnonzero(chosen))
        self._partner_views = _split(self._both, self._seating, observations)

    def step(self, actions: Array, observations: Array, rewards: Array, terminated: Array, results: Array) -> int:
        views, partner_actions = self._partner_views, self._partner_actions()
        restarting = np.flatnonzero(self.rows["over"]) if self._some_over else None
        joint = _join(actions, partner_actions, self._seating)
        trials_ended = self.team.step(joint, self._both, rewards, terminated, results)
        self._some_over = trials_ended > 0
        self._partner_views = _split(self._both, self._seating, observations)
        trial_ended = results["trial_ended"].copy() if trials_ended else terminated.copy()
        transition = Transition(
            views, partner_actions, rewards.copy(), self._partner_views, trial_ended, terminated.copy()
        )
        for index in self._partners_in_play:
            self.partners[index].update(transition)
        if restarting is not None and len(restarting):
            self._seat(restarting)
            self._partner_views = _split(self._both, self._seating, observations)
        return trials_ended

    def _partner_actions(self) -> Array:
        chosen = None
        for index in self._partners_in_play:
            actions = self.partners[index].act(self._partner_views)
            actions = read_indices("The partner's actions", actions, self._seating.shape, 3)
            chosen = actions if chosen is None else np.where(self._seating["partner"] == index, actions, chosen)
        assert chosen is not None
        return chosen

    def _seat(self, rows: Array) -> None:
        seeds = _draw_seating(self.rows, self._seating, rows, self._fixed_seat, len(self.partners))
        self._partners_in_play = np.flatnonzero(np.bincount(self._seating["partner"])).tolist()
        for index in self._partners_in_play:
            self.partners[index].replace(rows, seeds)

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        return self.team.balanced_options(episodes, seed)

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


@jit
def _join(actions: Array, partner_actions: Array, seating: Array) -> Array:
    joint = np.empty((len(seating), 2), np.int64)
    for row in range(len(seating)):
        seat = seating[row].seat
        joint[row, seat], joint[row, 1 - seat] = actions[row], partner_actions[row]
    return joint


@jit
def _split(both: Array, seating: Array, own: Array) -> Array:
    """Write the player's observations into `own`, and return the partner's."""
    partners, width = np.empty_like(own), own.shape[1]
    for row in range(len(seating)):
        mine = seating[row].seat * width
        for column in range(width):
            own[row, column] = both[row, mine + column]
            partners[row, column] = both[row, width - mine + column]
    return partners
