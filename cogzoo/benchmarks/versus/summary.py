"""Means over participants with their intervals, as tables and as a figure."""

from collections.abc import Mapping
from itertools import combinations

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cogzoo.benchmarks.versus.request import GROUP
from cogzoo.support.intervals import bootstrap_sum
from cogzoo.support.plotting import BLUE, GREEN, GREY, PURPLE, RED, new_figure
from cogzoo.support.rows import Row

_COLOURS, _MARKERS = ("black", BLUE, RED, GREEN, PURPLE, GREY), "osD^vP*"
_PANELS_ACROSS = 3


def _estimate(values: pd.Series, seed: int, names: tuple[str, str, str]) -> Row:
    ends = (None if end is None else end / len(values) for end in bootstrap_sum(values.to_numpy(float), seed))
    return dict(zip(names, [values.mean(), *ends], strict=True))


def _by_unit(scores: pd.DataFrame, measure: str) -> dict[tuple[str, ...], pd.Series]:
    """For each group and player, each unit's mean."""
    cells = scores.dropna(subset=measure).sort_values(GROUP, kind="stable").groupby([*GROUP, "player"], sort=False)
    return {cell: rows.groupby("unit")[measure].mean() for cell, rows in cells}


def mean_rows(scores: pd.DataFrame, measure: str, seed: int) -> list[Row]:
    """The first player is the participants, from whom each other one's difference is paired."""
    cells, people, rows = _by_unit(scores, measure), scores["player"].iloc[0], []
    for (*group, player), values in cells.items():
        row: Row = {name: value or None for name, value in zip(GROUP, group, strict=True)}
        row |= {"player": player, "n": len(values)} | _estimate(values, seed, ("mean", "ci_low", "ci_high"))
        if player != people and (*group, people) in cells:
            differences = (values - cells[(*group, people)]).dropna()
            row |= _estimate(differences, seed, ("minus_participants", "difference_low", "difference_high"))
        rows.append(row)
    return rows


def difference_rows(scores: pd.DataFrame, measure: str, seed: int) -> list[Row]:
    """Between blocks that the same participants played."""
    cells, rows = _by_unit(scores[scores["player"] == scores["player"].iloc[0]], measure), []
    for first, second in combinations(cells, 2):
        if len(differences := (cells[first] - cells[second]).dropna()):
            row = {
                "measure": measure,
                "first": _label(first[:-1]),
                "second": _label(second[:-1]),
                "n": len(differences),
            }
            rows.append(row | _estimate(differences, seed, ("first_minus_second", "ci_low", "ci_high")))
    return rows


def _label(group: tuple[str | None, ...], separator: str = ", ") -> str:
    return separator.join(dict.fromkeys(filter(None, group)))


def figure_of(tables: Mapping[str, list[Row]]) -> Figure:
    """A panel for each measure, a line for each group, and a mark for each player."""
    rows = [row for table in tables.values() for row in table]
    groups = list(dict.fromkeys(tuple(row[name] for name in GROUP) for row in rows))
    players = list(dict.fromkeys(row["player"] for row in rows))
    styles: dict[str, Row] = {
        player: {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}
        for index, player in enumerate(players)
    }
    across, down = min(len(tables), _PANELS_ACROSS), -(-len(tables) // _PANELS_ACROSS)
    figure = new_figure(1.8 + 3 * across, 0.5 + down * (0.8 + len(groups) * (0.35 + 0.14 * len(players))))
    for index, (measure, table) in enumerate(tables.items()):
        axes = figure.add_subplot(down, across, index + 1, ylim=(len(groups) - 0.5, -0.5))
        labels = [_label(group, "\n") if index % across == 0 else "" for group in groups]
        axes.set_yticks(range(len(groups)), labels, parse_math=False)
        axes.set_xlabel(measure.replace("_", " "), parse_math=False)
        for row in table:
            offset = (players.index(row["player"]) + 1) / (len(players) + 1) - 0.5
            y, style = groups.index(tuple(row[name] for name in GROUP)) + 0.8 * offset, styles[row["player"]]
            axes.plot(row["mean"], y, **style)
            if row["ci_low"] is not None:
                axes.hlines(y, row["ci_low"], row["ci_high"], style["color"])
    if len(players) > 1:
        marks = [Line2D([], [], **style) for style in styles.values()]
        figure.legend(marks, players, loc="outside upper center", ncols=min(len(players), 3), frameon=False)
    return figure
