"""Running a recorded Zombie Escape trial again."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cogzoo import checks
from cogzoo.data.tables import Table, read_table
from cogzoo.envs import SingleEnv
from cogzoo.envs.zombie_escape.game import TeamGame
from cogzoo.models.roles import MAX_MARGIN
from cogzoo.study.match import LETTERS, actions_of
from cogzoo.study.store import read_study
from cogzoo.support.rows import Row

_COLUMNS = ("dyad", "condition", "trial", "margin", "first_target", "actions_0", "actions_1")


def recorded_trials(source: Path) -> list[Row]:
    """The finished trials in a study's database, or in a table that `play` or `export` wrote."""
    source = source / "trials.csv" if source.is_dir() else source
    if source.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        return _from_table(read_table(source, _COLUMNS))
    stored = read_study(source)
    trials = [each["data"] for each in stored.trials if each["finished"]]
    if stored.about["task"] != "zombie-escape" or not trials:
        raise ValueError(f"{source} holds no finished Zombie Escape trial.")
    return trials


def _from_table(table: Table) -> list[Row]:
    table.need(*_COLUMNS)
    columns = {
        "dyad": table.names("dyad"),
        "condition": table.names("condition"),
        "trial": table.numbers("trial", 0, 100, whole=True),
        "margin": table.numbers("margin", -MAX_MARGIN, MAX_MARGIN),
        "first_target": table.numbers("first_target", 0, 1, whole=True),
    }
    for name in ("actions_0", "actions_1"):
        columns[name] = letters = table.text(name).str.upper()
        table.refuse(~letters.str.fullmatch(f"[{LETTERS}]+"), name, "is not a row of the letters L, S and R")
    table.refuse(letters.str.len() != table.text("actions_0").str.len(), name, "differs in length from actions_0")
    return pd.DataFrame(columns).to_dict("records")


def select(trials: list[Row], **wanted: Any) -> list[Row]:
    for column, value in wanted.items():
        if value is not None:
            checks.one_of(column, str(value).upper(), dict.fromkeys(str(each[column]).upper() for each in trials))
            trials = [each for each in trials if str(each[column]).upper() == str(value).upper()]
    return trials


def replay(trial: Row) -> Iterator[tuple[SingleEnv, np.ndarray, dict[str, Any]]]:
    """The environment, its observation and its `info`, at the start and after each tick."""
    env = SingleEnv(TeamGame, condition=trial["condition"])
    observation, info = env.reset()
    env.game.rows["target"] = trial["first_target"]
    env.game.reset(np.zeros(1, bool), observation[None], None)  # choosing no row only observes
    yield env, observation, info
    for actions in actions_of(trial):
        if not info:
            observation, _, _, _, info = env.step(actions)
            yield env, observation, info
