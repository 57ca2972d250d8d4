"""The dissertation's twenty conditions, and geometry of the user's own."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from numbers import Integral

import numpy as np

from cogzoo import checks
from cogzoo.envs.zombie_escape.rules import CURE_X, MIDDLE_Y, START_X, WIDTH

MAX_DV = 0.64
GEOMETRY = ("dx", "dy", "dv", "zombie_x")


@dataclass(frozen=True)
class Condition:
    """The top player starts at (400 + dx, 320 - dy) with speed v(1 + dv); the bottom one mirrors all three."""

    dx: float = 0.0
    dy: float = 60.0
    dv: float = 0.0
    zombie_x: float = 800.0
    name: str = field(default="custom", compare=False)

    def __post_init__(self) -> None:
        reach = min(START_X, CURE_X - START_X)
        checks.number("dx", self.dx, -reach, reach, "both players must start on the screen")
        checks.number("dy", self.dy, 1, MIDDLE_Y, "the players need separate lanes on the screen")
        checks.number("dv", self.dv, -MAX_DV, MAX_DV, "both players must be slower than the zombie")
        checks.number("zombie_x", self.zombie_x, 0, WIDTH, "the zombie must start on the screen")

    @property
    def geometry(self) -> tuple[float, float, float, float]:
        return float(self.dx), float(self.dy), float(self.dv), float(self.zombie_x)


def _block(first: int, offset: float, dy: float, zombie_x: float) -> list[Condition]:
    grid = product((-0.3, 0.0, 0.3), (-offset, 0.0, offset))
    return [Condition(dx, dy, dv, zombie_x, str(first + i)) for i, (dv, dx) in enumerate(grid)]


PRACTICE = (Condition(0, 60, -0.3, 800, "P1"), Condition(0, 60, 0.3, 800, "P2"))
FORMAL = (*_block(1, 25, 30, 880), *_block(10, 35, 60, 660))
CONDITIONS = {condition.name: condition for condition in PRACTICE + FORMAL}
_GROUPS = {"FORMAL": FORMAL, "PRACTICE": PRACTICE, "ALL": PRACTICE + FORMAL}


def experiment_order(seed: int) -> list[int]:
    """Indices into `CONDITIONS`: the practice ones, then the formal ones shuffled."""
    return [0, 1, *(len(PRACTICE) + np.random.default_rng(seed).permutation(len(FORMAL))).tolist()]


def read_conditions(value: object) -> tuple[Condition, ...]:
    """A name, a number, a group, a `Condition`, a dict of its fields, or a list of these."""
    if isinstance(value, (list, tuple, range)):
        if not value:
            raise ValueError("The list of conditions is empty.")
        return tuple(condition for each in value for condition in _read_one(each))
    return _read_one(value)


def recordable(conditions: Iterable[Condition]) -> list[object]:
    """As `read_conditions` takes them and JSON can hold them, with one name for each geometry."""
    known, listed = dict(CONDITIONS), list[object]()
    for condition in conditions:
        if condition.name == Condition.name:
            condition = replace(condition, name="custom " + " ".join(f"{each:g}" for each in condition.geometry))
        name = condition.name
        if not (isinstance(name, str) and name[:1].isalnum()):
            raise ValueError(f"A condition's name must be text that starts with a letter or digit, not {name!r}.")
        if known.setdefault(name.upper(), condition) != condition:
            raise ValueError(f"The name {name} stands for two geometries. Give each of your own a name of its own.")
        listed.append(name.upper() if name.upper() in CONDITIONS else asdict(condition))
    return listed


def _read_one(value: object) -> tuple[Condition, ...]:
    if isinstance(value, Condition):
        return (value,)
    if isinstance(value, Mapping):
        checks.known("geometry key", value, [*GEOMETRY, "name"])
        return (Condition(**value),)
    name = str(value).upper() if isinstance(value, (str, Integral)) else ""
    if name in CONDITIONS:
        return (CONDITIONS[name],)
    if name in _GROUPS:
        return _GROUPS[name]
    raise ValueError(
        f"Unknown condition {value!r}. Choose from: P1, P2, 1 to 18, formal, practice, all, "
        "a dict of dx, dy, dv and zombie_x, or a list of these."
    )
