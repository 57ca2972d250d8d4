"""Zombie Escape's conditions and rules in a table: by name, or by a geometry of the user's own."""

from pathlib import Path

import numpy as np

from cogzoo.compiled import Array
from cogzoo.data.layout import refuse_near_misses
from cogzoo.data.tables import read_table
from cogzoo.envs.zombie_escape import CONDITIONS, rules
from cogzoo.envs.zombie_escape.conditions import GEOMETRY, Condition
from cogzoo.support.table import Table

_LARGEST = 10_000


def read_settings(table: Table) -> dict[str, Array]:
    """`condition`, and those columns of its geometry and rules that a table of trials has."""
    columns = {}
    if all(name in table for name in GEOMETRY):
        names = table.names("condition")
        standard = np.array([name.upper() in CONDITIONS for name in names])
        names[standard] = [name.upper() for name in names[standard]]
        columns = {"condition": names} | {name: table.numbers(name, -_LARGEST, _LARGEST) for name in GEOMETRY}
    else:
        which = table.among("condition", list(CONDITIONS), "P1, P2, 1 to 18")
        columns["condition"] = np.array(list(CONDITIONS), object)[which]
    if "zombie" in table and "catch_radius" in table:
        columns["zombie"] = np.array(list(rules.ZOMBIES), object)[table.among("zombie", list(rules.ZOMBIES))]
        columns["catch_radius"] = table.numbers("catch_radius", 0, _LARGEST)
    return columns


def read_condition_list(path: Path) -> list[object]:
    """A row for each condition: the name of one of the twenty, or a geometry with or without a name."""
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    table = read_table(path, ["condition", *GEOMETRY])
    given = [name for name in GEOMETRY if name in table]
    table.need(*([] if given else ["condition"]))
    names, named = np.full(len(table), Condition.name, object), np.zeros(len(table), bool)
    if "condition" in table:
        named = ~table.empty("condition")
        (with_names := table.copy()).keep(named)
        names[named] = with_names.names("condition") if named.any() else []
    only_a_name = named & np.all([table.empty(name) for name in given], axis=0)
    columns = {"name": names}
    for name in given:
        columns[name] = table.numbers_or_nan(name)
        table.refuse(np.isnan(columns[name]) & ~only_a_name, name, "is no number")
    refuse_near_misses(table, ["condition", *GEOMETRY])
    return [
        names[row] if only_a_name[row] or not given else {key: values.item(row) for key, values in columns.items()}
        for row in range(len(table))
    ]
