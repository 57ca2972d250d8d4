"""Running a recorded trial again, from its moves."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.game import Game
from cogzoo.envs.single import SingleEnv
from cogzoo.envs.zombie_escape.conditions import CONDITIONS, GEOMETRY, Condition
from cogzoo.envs.zombie_escape.game import TeamGame
from cogzoo.envs.zombie_escape.task import ZombieEscape
from cogzoo.support.rows import Row

LETTERS = "LSR"  # a trial's actions are stored as one letter per tick
RULES = ("zombie", "catch_radius")


class Tick(NamedTuple):
    game: Game
    observation: Array
    info: Row


def actions_of(trial: Mapping[str, Any]) -> list[tuple[int, int]]:
    pairs = zip(trial["actions_0"], trial["actions_1"], strict=True)
    return [(LETTERS.index(top), LETTERS.index(bottom)) for top, bottom in pairs]


def setting_columns(task: ZombieEscape, condition: Condition) -> Row:
    """What a trial's record needs beside its moves."""
    return dict(zip(GEOMETRY, condition.geometry, strict=True)) | {name: getattr(task, name) for name in RULES}


def settings_of(trial: Mapping[str, Any]) -> Row:
    """The inverse, as arguments of the environment. A record without those columns has the dissertation's settings."""
    rules = {name: trial[name] for name in RULES if name in trial}
    if trial["condition"] in CONDITIONS or not all(name in trial for name in GEOMETRY):
        return {"condition": trial["condition"], **rules}
    return {"condition": {"name": trial["condition"], **{name: trial[name] for name in GEOMETRY}}, **rules}


def face(env: SingleEnv, seat: int) -> Array:
    """Turn the zombie to this seat, as the coin did at a trial's start, and return the observation."""
    env.game.rows["target"] = seat
    return env.game.observe_again()[0]


def replay(trial: Mapping[str, Any]) -> Iterator[Tick]:
    """The start, and then each tick."""
    checks.one_of("first_target", trial["first_target"], [0, 1])
    env = SingleEnv(TeamGame, None, **settings_of(trial))
    _, info = env.reset()
    observation = face(env, trial["first_target"])
    yield Tick(env.game, observation, info)
    for actions in actions_of(trial):
        if not info:
            observation, _, _, _, info = env.step(actions)
            yield Tick(env.game, observation, info)
