"""Running a recorded Zombie Escape trial again."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cogzoo import checks
from cogzoo.envs import SingleEnv
from cogzoo.envs.zombie_escape.game import TeamGame
from cogzoo.rows import Row
from cogzoo.study.match import actions_of
from cogzoo.study.store import read_study


def recorded_trials(source: Path) -> list[Row]:
    """The finished trials in a study's database, or in a table that `play` or `export` wrote."""
    source = source / "trials.csv" if source.is_dir() else source
    if source.suffix.lower() == ".csv":
        with source.open(encoding="utf-8-sig", newline="") as file:
            trials = list(csv.DictReader(file))
    else:
        trials = [each["data"] for each in read_study(source).trials if each["finished"]]
    if (
        not trials
        or not {"dyad", "condition", "trial", "margin", "first_target", "actions_0", "actions_1"} <= trials[0].keys()
    ):
        raise ValueError(
            f"{source} holds no Zombie Escape trial with its moves, as `play`, `serve` and `export` record them."
        )
    return trials


def select(trials: list[Row], **wanted: Any) -> list[Row]:
    for column, value in wanted.items():
        if value is not None:
            checks.one_of(column, str(value).upper(), dict.fromkeys(str(each[column]).upper() for each in trials))
            trials = [each for each in trials if str(each[column]).upper() == str(value).upper()]
    return trials


def replay(trial: Row) -> Iterator[tuple[SingleEnv, np.ndarray, dict[str, Any]]]:
    """The environment, its observation and its `info`, at the start and after each tick."""
    if not all(re.fullmatch("[LSR]+", str(trial[f"actions_{seat}"])) for seat in range(2)):
        raise ValueError(f"The moves of dyad {trial['dyad']}'s trial {trial['trial']} are not letters L, S and R.")
    env = SingleEnv(TeamGame, condition=trial["condition"])
    observation, info = env.reset()
    env.game.rows["target"] = int(trial["first_target"]) > 0
    env.game.reset(np.zeros(1, bool), observation[None], None)  # choosing no row only observes
    yield env, observation, info
    for actions in actions_of(trial):
        if not info:
            observation, _, _, _, info = env.step(actions)
            yield env, observation, info
