"""From an export, a window session or a data set to one report."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from cogzoo.agents.fit_file import Fits
from cogzoo.benchmarks.versus import one_person
from cogzoo.benchmarks.versus.replays import read_replays
from cogzoo.benchmarks.versus.request import GROUP, PARTICIPANTS, Comparison, Request
from cogzoo.benchmarks.versus.summary import difference_rows, figure_of, mean_rows
from cogzoo.data.datasets import Dataset, known_columns, load
from cogzoo.data.reading import Reading
from cogzoo.data.tables import read_table
from cogzoo.data.where import rows_where
from cogzoo.registry import declaration, full_id, gymnasium_ids, resolve
from cogzoo.support.notices import notify
from cogzoo.support.report import Report, Section
from cogzoo.support.rows import Row
from cogzoo.support.table import Table

_NAMES = ("participant", "arm", "block", "questionnaire", "item", "outcome", "value")  # always text


def versus(
    source: str,
    agents: Sequence[str],
    fit: Callable[[str, Dataset], Fits],
    task: str | None,
    reading: Row,
    partners: Sequence[str],
    env_args: Mapping[str, object],
    seed: int,
) -> Report:
    path = Path(source) / "trials.csv" if Path(source, "trials.csv").is_file() else Path(source)
    data = _sessions(path, source, task, reading) or load(source, task, **reading)
    people = _beside(path, "participants.csv", "outcome")
    dropouts = set() if people is None else set(people["participant"][people["outcome"] != "completed"])
    request = Request(data, dropouts, agents, partners, env_args, seed, fit)
    comparison: Comparison = (resolve(declaration(data.task).versus) or one_person.compare)(request)
    scores = comparison.scores
    tables = {name: rows for name in comparison.measures if (rows := mean_rows(scores, name, seed))}
    sections = [Section("At a glance", "Means, with 95% intervals.", [], figure_of(tables), "versus")]
    sections += [
        Section(name.replace("_", " ").capitalize(), comparison.measures[name], rows) for name, rows in tables.items()
    ]
    differences = difference_rows(scores, next(iter(tables)), seed)
    answers = _beside(path, "questionnaires.csv", "questionnaire")
    if answers is not None and len(
        ratings := _ratings(answers[~answers["participant"].isin(dropouts)], comparison.groups)
    ):
        tables = {item: rows for item in ratings.columns[len(GROUP) + 2 :] if (rows := mean_rows(ratings, item, seed))}
        rows = [{"item": item} | row | {"player": None} for item, table in tables.items() for row in table]
        sections.append(Section("Ratings", "The questionnaires' rating scales.", rows, figure_of(tables), "ratings"))
        differences += [row for item in tables for row in difference_rows(ratings, item, seed)]
    if differences:
        sections.append(Section("Differences within participants", "Between blocks, paired.", differences))
    sections.append(Section("Kept apart", "Each trial counts under its first reason.", comparison.kept_apart))
    text = f"{comparison.text} Each participant counts once, and the 95% intervals resample participants."
    return Report(f"Participants and agents: {data.name}", text, sections)


def _frame(table: Table) -> pd.DataFrame:
    columns = {
        each.name: each.map(str, object) if each.name in _NAMES else table.plain_values(each) for each in table.columns
    }
    return pd.DataFrame(columns)


def _beside(path: Path, name: str, column: str) -> pd.DataFrame | None:
    """Another table of the same export."""
    if path.name != "trials.csv" or not path.with_name(name).is_file():
        return None
    table = read_table(path.with_name(name), ["participant", column])
    return _frame(table) if len(table) and column in table else None


def _sessions(path: Path, name: str, task: str | None, reading: Row) -> Dataset | None:
    """A table with the column `replay`. It is read as it is, since its blocks need not have the same columns."""
    if path.suffix.lower() != ".csv" or not path.is_file() or reading.keys() - {"where"}:
        return None
    table = read_table(path, {"replay", *known_columns(task, Reading())})
    if "replay" not in table or not table.copy().column("replay").map(lambda cell: cell.startswith("{"), bool).any():
        return None
    if where := reading.get("where"):
        kept = rows_where(table, where)
        notify(f"{table.source}: --where left out {(~kept).sum():,} row(s).")
        table.keep(kept)
        table.need()
    trials = _frame(table)
    env_id = read_replays(trials.head(1))["env_id"].iloc[0]
    if task:
        full_id(task)  # imports its module, which a table must not be able to ask for
    if env_id not in gymnasium_ids():
        raise ValueError(f"{path} holds trials of {env_id}. To import that task, give --task MODULE:{env_id}.")
    owners = trials["participant"] if "participant" in trials else trials.iloc[:, 0].astype(str)
    return Dataset(declaration(env_id).key, name, trials.assign(participant=owners))


def _ratings(answers: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    """As scores, with a column for each item. One that follows no block has a partner if its person had only one."""
    answers = answers[(answers["kind"] == "scale") & (answers["value"] != "")]
    throughout = groups.groupby(["participant", "arm"], as_index=False)["partner"].agg(
        lambda partners: partners.iloc[0] if partners.nunique() == 1 else ""
    )
    groups = pd.concat([groups, throughout.assign(block="")]).drop_duplicates(["participant", "block"], keep="last")
    answers = answers.merge(groups, on=["participant", "arm", "block"])
    values = answers.assign(
        item=answers["questionnaire"] + ": " + answers["item"], value=pd.to_numeric(answers["value"])
    )
    table = values.assign(player=PARTICIPANTS, unit=values["participant"])
    return table.pivot_table("value", [*GROUP, "player", "unit"], "item", sort=False).reset_index()
