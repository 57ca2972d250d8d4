"""Finding the recorded Zombie Escape trials that `cogzoo replay` runs again."""

from pathlib import Path

import pandas as pd

from cogzoo import checks
from cogzoo.data.tables import read_table
from cogzoo.data.zombie_conditions import read_settings
from cogzoo.envs.zombie_escape.replay import LETTERS
from cogzoo.models.roles import MAX_MARGIN
from cogzoo.study.store import read_study
from cogzoo.support.rows import Row
from cogzoo.support.table import Table
from cogzoo.tasks.zombie_escape import KEY

_COLUMNS = ("dyad", "condition", "trial", "margin", "first_target", "actions_0", "actions_1")


def recorded_trials(source: Path) -> list[Row]:
    """The finished trials in a study's database, or in a table that `play` or `export` wrote."""
    source = source / "trials.csv" if source.is_dir() else source
    if source.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        return _from_table(read_table(source, _COLUMNS))
    stored = read_study(source)
    trials = [each["data"] for each in stored.trials if each["finished"]]
    if stored.about["task"] != KEY or not trials:
        raise ValueError(f"{source} holds no finished Zombie Escape trial.")
    return trials


def _from_table(table: Table) -> list[Row]:
    table.need(*_COLUMNS)
    columns = {
        "dyad": table.names("dyad"),
        **read_settings(table),
        "trial": table.whole_numbers("trial", 0, 100),
        "margin": table.numbers("margin", -MAX_MARGIN, MAX_MARGIN),
        "first_target": table.whole_numbers("first_target", 0, 1),
    }
    for name in ("actions_0", "actions_1"):
        columns[name] = table.column(name).map(str.upper, object)
        are_moves = table.column(name).map(lambda word: bool(word) and set(word.upper()) <= set(LETTERS), bool)
        table.refuse(~are_moves, name, "is not a row of the letters L, S and R")
    lengths = [table.column(name).map(len, int) for name in ("actions_0", "actions_1")]
    table.refuse(lengths[0] != lengths[1], "actions_1", "differs in length from actions_0")
    return pd.DataFrame(columns).to_dict("records")


def select(trials: list[Row], **wanted: str | int | None) -> list[Row]:
    for column, value in wanted.items():
        if value is not None:
            checks.one_of(column, str(value).upper(), dict.fromkeys(str(each[column]).upper() for each in trials))
            trials = [each for each in trials if str(each[column]).upper() == str(value).upper()]
    return trials
