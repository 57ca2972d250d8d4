"""Carrying out a role as a person might. This controller is ours: the source models only the choice of roles.

It plays the tactics, but late, with a misjudged turn, too short a retreat, and a readiness to take over the
baiting once chased. All four scale with its clumsiness, which is 0 at full skill and shrinks with practice.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path

from cogzoo.compiled import Array, Record, inline, jit
from cogzoo.envs.zombie_escape.control import tactics
from cogzoo.envs.zombie_escape.rules import LEFT, RIGHT, STAY
from cogzoo.models.parameters import Model, parameter
from cogzoo.randomness import normal, uniform

CALIBRATION = Path(__file__).with_name("population.json")  # written by `cogzoo calibrate`

# At a clumsiness of 1:
_DELAY = 6.0  # ticks
_MISJUDGEMENT = 45.0  # SD in pixels of where the baiter thinks it is
_RETREAT_SD = 6.0  # ticks
_LONGEST_DELAY = 7
_GIVES_WAY = 1.5  # chance of taking over the baiting, for each unit of clumsiness
# Each try at a role in a condition leaves this share of the clumsiness that practice can remove.
_LEFT_AFTER_A_TRY, _NEVER_REMOVED = 0.8, 0.3
_TRIALS_AS_A_NOVICE = 8.0
PAST_PRACTICE = 100  # the experience of someone who is no longer a novice

MOVEMENT_FIELDS = (
    ("skill", "f8"),
    ("novice", "f8"),
    ("experience", "i8"),  # trials played
    ("tries", "i8", 2),  # in this condition, by baiter
    ("acting_baiter", "i8"),
    ("hang_back", "f8"),
    ("misjudgement", "f8"),
    ("delay", "i8"),
    ("pending", "i1", _LONGEST_DELAY + 1),
    ("gives_way", "?"),
    ("fleeing", "?"),
)
_calibrated = json.loads(CALIBRATION.read_text())["population"]


@dataclass(frozen=True)
class Population(Model):
    """Simulated dyads. The defaults are calibrated to the published summaries, not fitted to people."""

    skill: float = parameter(_calibrated["skill"], (0, 1), (0.1, 0.95))
    spread: float = parameter(_calibrated["spread"], (0, 3), (0, 1.5))  # SD of log (1 - skill) between dyads
    novice: float = parameter(_calibrated["novice"], (0, 30), (0, 15))  # extra clumsiness in the first trials

    @classmethod
    def of(cls, skill: float | None) -> Population:
        """Dyads who all have this skill or, with None, the calibrated ones."""
        return cls() if skill is None else cls(skill, spread=0)

    @property
    def numbers(self) -> tuple[float, ...]:
        return float(self.skill), float(self.spread), float(self.novice)


@inline
def recruit(player: Record, population: tuple, deviation: float) -> None:
    """`deviation` is the dyad's standard normal draw."""
    skill, spread, player.novice = population
    player.skill = max(1 - (1 - skill) * math.exp(spread * deviation), 0.0)


@jit
def take_role(player: Record, baiter: int, best_retreat: float, frame_skip: int) -> None:
    practised = _NEVER_REMOVED + (1 - _NEVER_REMOVED) * _LEFT_AFTER_A_TRY ** player.tries[baiter]
    clumsiness = (
        (1 - player.skill) * practised * (1 + player.novice * math.exp(-player.experience / _TRIALS_AS_A_NOVICE))
    )
    player.acting_baiter, player.fleeing = baiter, False
    player.hang_back = best_retreat * max(1 - clumsiness, 0.0) + _RETREAT_SD * clumsiness * normal(player)
    player.misjudgement = _MISJUDGEMENT * clumsiness * normal(player)
    player.gives_way = uniform(player) < _GIVES_WAY * clumsiness
    player.delay = min(int(_DELAY * clumsiness / frame_skip + uniform(player)), _LONGEST_DELAY)
    for slot in range(_LONGEST_DELAY + 1):
        player.pending[slot] = STAY


@inline
def practise(player: Record, condition_ended: bool) -> None:
    player.experience += 1
    player.tries[player.acting_baiter] += 1
    if condition_ended:
        player.tries[0] = player.tries[1] = 0


@inline
def move(player: Record, now: Array, future: Array, seat: int, frame_skip: int) -> int:
    """The key that is down now, which is what the player decided a moment ago."""
    step = now[0].ticks // frame_skip
    player.pending[(step + player.delay) % (_LONGEST_DELAY + 1)] = _decide(player, now, future, seat, frame_skip)
    return player.pending[step % (_LONGEST_DELAY + 1)]


@inline
def _decide(player: Record, now: Array, future: Array, seat: int, frame_skip: int) -> int:
    trial = now[0]
    if trial.first_caught >= 0:
        return RIGHT
    chased = trial.target == seat and trial.ticks > 0
    if chased and player.gives_way and trial.ticks > player.hang_back + 2 * _DELAY:
        player.acting_baiter = seat
    if player.acting_baiter != seat:
        return tactics.play_role(now, future, seat, 1 - seat, player.hang_back, frame_skip)
    if player.fleeing and not chased:  # turned too soon: go back for the zombie, a little wiser
        player.fleeing, player.misjudgement = False, player.misjudgement / 2
    if player.fleeing:
        return LEFT
    really_at = trial.x[seat]
    trial.x[seat] += player.misjudgement
    action = tactics.bait(now, future, seat, frame_skip) if chased or trial.ticks == 0 else RIGHT
    trial.x[seat], player.fleeing = really_at, action == LEFT
    return action
