"""How a dyad chooses its baiter (Li, 2024, chapter 5). A baiter is a seat: 0 is the top player."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from cogzoo import checks
from cogzoo.compiled import Array, Field, Record, inline, jit, record_type
from cogzoo.models.extrapolation import chance_of_a_win, rough_chance_of_a_win
from cogzoo.models.parameters import Model, parameter

LOSSES_ALLOWED = 10  # in a condition
MAX_MARGIN = 1e7
# What a dyad remembers of the current condition. For each role: attempts, and sums over their margins.
HISTORY_FIELDS: tuple[Field, ...] = (
    ("attempts", "i8", 2),
    ("total", "f8", 2),
    ("moment", "f8", 2),  # each margin times the number of attempts before it
    ("squares", "f8", 2),
    ("losses", "i8"),
    ("last_side", "i8"),  # 1 if the top player baited last, -1 if the bottom one, 0 before the first trial
    ("last_won", "?"),
)
_HISTORY = record_type(HISTORY_FIELDS)


@inline
def learn(history: Record, baiter: int, margin: float) -> None:
    history.total[baiter] += margin
    history.moment[baiter] += margin * history.attempts[baiter]
    history.squares[baiter] += margin**2
    history.attempts[baiter] += 1
    history.losses += margin > 0
    history.last_side, history.last_won = 1 - 2 * baiter, margin <= 0


@inline
def forget(history: Record) -> None:
    for role in range(2):
        history.attempts[role] = history.total[role] = history.moment[role] = history.squares[role] = 0
    history.losses = history.last_side = 0


def histories(baiters: ArrayLike, margins: ArrayLike, first: ArrayLike | None = None) -> Array:
    """What the dyad knew before each of its trials. `first` marks each condition's first; by default, one."""
    baiters, margins = np.asarray(baiters), _checked(margins)
    first = np.arange(len(margins)) == 0 if first is None else np.asarray(first, bool)
    if not baiters.shape == margins.shape == first.shape or not np.isin(baiters, (0, 1)).all():
        raise ValueError("Give one baiter, 0 or 1, and one margin for each trial.")
    known = np.zeros(len(margins) + 1, _HISTORY)
    _replay(baiters.astype(np.int64), margins, first, known)
    return known[:-1]


def _checked(margins: ArrayLike) -> Array:
    array = np.array(margins, float)
    if array.ndim != 1 or not (np.abs(array) <= MAX_MARGIN).all():
        raise ValueError(f"margins must be a list of numbers within {MAX_MARGIN:g} of 0, and none NaN.")
    return array


@jit
def _replay(baiters: Array, margins: Array, first: Array, known: Array) -> None:
    for trial in range(len(margins)):
        if first[trial]:
            forget(known[trial])
        known[trial + 1] = known[trial]
        learn(known[trial + 1], baiters[trial], margins[trial])


@dataclass(frozen=True)
class RoleModel(Model, ABC):
    """Chooses Zombie Escape's baiter from what happened earlier in the condition."""

    @abstractmethod
    def p_baiter(self, known: Array, baiters: Array) -> Array:
        """The chance of choosing this baiter after each history."""

    def log_prob(self, baiters: ArrayLike, margins: ArrayLike, first: ArrayLike | None = None) -> Array:
        """The exact log-probability of each trial's baiter, given the trials before it."""
        with np.errstate(divide="ignore"):
            return np.log(self.p_baiter(histories(baiters, margins, first), np.asarray(baiters)))


@dataclass(frozen=True)
class WSLS(RoleModel):
    """Win-stay-lose-shift. The source's q, w_s and w_f."""

    top_first: float = parameter(0.5, (0, 1), (0.001, 0.999))
    switch_after_win: float = parameter(0.1, (0, 1), (0.001, 0.999))
    switch_after_loss: float = parameter(0.35, (0, 1), (0.001, 0.999))

    def p_baiter(self, known: Array, baiters: Array) -> Array:
        switch = np.where(known["last_won"], self.switch_after_win, self.switch_after_loss)
        later = np.where(known["last_side"] == 1 - 2 * baiters, 1 - switch, switch)
        return np.where(known["last_side"] == 0, np.where(baiters, 1 - self.top_first, self.top_first), later)


@dataclass(frozen=True)
class BLE(RoleModel):
    """Bayesian linear extrapolation: prefers the role more likely to win at least once in the trials left."""

    slope_mean: float = parameter(-10.0, (-1e4, 1e4), (-150, 100))
    slope_sd: float = parameter(15.0, (1e-3, 1e4), (2, 200), log=True)
    intercept_mean: float = parameter(150.0, (-1e5, 1e5), (-400, 900))
    intercept_sd: float = parameter(100.0, (1e-3, 1e5), (10, 1000), log=True)
    noise_shape: float = parameter(3.0, (0.3, 1000), (1, 20), log=True)
    noise_scale: float = parameter(5000.0, (1e-3, 1e10), (200, 1e6), log=True)
    beta: float = parameter(4.0, (0, 1000), (0.2, 30), log=True)
    top_bias: float = parameter(0.0, (-100, 100), (-1, 1))
    stay_bias: float = parameter(0.25, (-100, 100), (-1, 2))

    @property
    def prior(self) -> tuple[float, ...]:
        return (
            self.slope_mean,
            self.slope_sd,
            self.intercept_mean,
            self.intercept_sd,
            self.noise_shape,
            self.noise_scale,
        )

    def p_win(self, margins: ArrayLike, trials_left: int) -> float:
        """The chance of a margin of 0 or less in the next `trials_left` attempts at a role with these margins."""
        checks.whole("trials_left", trials_left, 0, 100)
        values = _checked(margins)
        sums = (float(values.sum()), float(values @ np.arange(len(values))), float(values @ values))
        return chance_of_a_win(self.prior, len(values), sums, int(trials_left))

    def p_wins(self, known: Array) -> Array:
        """(histories, baiter)"""
        return p_wins(self.prior, known, False, self._untried)

    @cached_property
    def _untried(self) -> Array:
        return unknown_chances()

    def p_baiter(self, known: Array, baiters: Array) -> Array:
        top, bottom = self.p_wins(known).T
        return expit(
            (1 - 2 * baiters) * self.beta * (top - bottom + self.top_bias + known["last_side"] * self.stay_bias)
        )


def unknown_chances() -> Array:
    """Where `p_wins` keeps one prior's chance for a role that has not been tried, by the trials left."""
    return np.full(LOSSES_ALLOWED + 1, -1.0)


@jit
def p_wins(prior: tuple[float, ...], known: Array, rough: bool, untried: Array) -> Array:
    chances = np.empty((len(known), 2))
    for row in range(len(known)):
        history = known[row]
        left = min(max(LOSSES_ALLOWED - history.losses, 0), LOSSES_ALLOWED)
        for role in range(2):
            attempts = history.attempts[role]
            if attempts == 0 and untried[left] >= 0:
                chances[row, role] = untried[left]
                continue
            sums = (history.total[role], history.moment[role], history.squares[role])
            if rough:
                chances[row, role] = rough_chance_of_a_win(prior, attempts, sums, left)
            else:
                chances[row, role] = chance_of_a_win(prior, attempts, sums, left)
            if attempts == 0:
                untried[left] = chances[row, role]
    return chances
