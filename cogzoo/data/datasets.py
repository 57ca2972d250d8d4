"""People's trials from any supported source, as one checked table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cogzoo import checks
from cogzoo.data import published
from cogzoo.data.layout import PARTICIPANT_COLUMNS, Layout, as_frame, layout_of, natural_rank, participants
from cogzoo.data.matlab import read_matlab
from cogzoo.data.reading import Reading
from cogzoo.data.tables import WORKBOOKS, read_table, stacked
from cogzoo.data.where import rows_where
from cogzoo.registry import declaration, declarations
from cogzoo.support.notices import notify
from cogzoo.support.rows import Row
from cogzoo.support.table import Table

_SUFFIXES = (".mat", ".csv", ".tsv", *WORKBOOKS)
_SUFFIXES_OF_OTHER_TABLES = (".txt", ".dat", ".xls", ".ods", ".gz", ".zip", ".parquet")
_REST_OF_AN_EXPORT = {"participants.csv", "events.csv", "interrupted.csv", "ticks.csv", "questionnaires.csv"}


@dataclass(frozen=True)
class Dataset:
    """People's trials.

    Attributes:
        task: The key of their task.
        name: The name or path that was loaded.
        trials: One row per trial, with a column `participant`. Choices and categories count from 0.
        missed: How many trials were dropped for having no response.
        extra_columns: The columns that the task does not define. They are kept for your own models.
        options: The keywords of `load` with which it was read.
    """

    task: str
    name: str
    trials: pd.DataFrame
    missed: int = 0
    extra_columns: Sequence[str] = ()
    options: Row = field(default_factory=dict)
    whole: Dataset | None = field(default=None, repr=False)  # what `only` chose from

    def only(self, participants: Sequence[str]) -> Dataset:
        """These participants' trials."""
        checks.known("participant", participants, list(self.trials["participant"].unique()))
        chosen = self.trials[self.trials["participant"].isin(participants)]
        return replace(self, trials=chosen, whole=self.whole or self)

    def participants(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each participant's name and trials."""
        for _, trials in self.trials.groupby(natural_rank(self.trials["participant"].to_numpy())):
            yield trials["participant"].iloc[0], trials.reset_index(drop=True)


type Source = str | Path | pd.DataFrame | Dataset


def load(source: Source, task: str | None = None, **options: Any) -> Dataset:
    """Read and check people's trials. Whatever is dropped or assumed is reported as a `cogzoo.Notice`.

    Args:
        source: A data set's name, a file, a folder of files, an export's folder, or a DataFrame.
        task: The task's key or id, or "module:id". By default the columns tell the task.
        **options: How to read the table: the fields of `Reading`, such as `strength` and `where`.
    """
    checks.keywords("load", options, [each.name for each in fields(Reading)])
    reading = Reading(**options)
    if isinstance(source, Dataset):
        if reading.given():
            raise ValueError("These trials have been read already. Give the options with their file or DataFrame.")
        return source
    layouts = _layouts(task, reading)
    known = known_columns(task, reading)
    if isinstance(source, pd.DataFrame):
        return replace(_read(_prepared(read_table(source, known), reading), "table", layouts), options=reading.given())
    name = published.name_of(str(source))
    paths = published.fetch(name) if name in published.NAMES else _files(Path(source))
    tables = (read_matlab(path) if path.suffix.lower() == ".mat" else read_table(path, known) for path in paths)
    data = _read_files(paths, (_prepared(table, reading) for table in tables), layouts)
    return replace(data, name=name, options=reading.given())


def known_columns(task: str | None, reading: Reading) -> set[str]:
    """The names by which a table's header is found."""
    known = {"choice", "response", "stimulus", "episode", "action", "env_id", *PARTICIPANT_COLUMNS}
    known |= {name for each in _layouts(task, reading) for name in (*each.required, *each.optional)}
    return known | set(reading.columns.values())


def _layouts(task: str | None, reading: Reading) -> list[Layout]:
    if task:
        layouts = [layout_of(declaration(declaration(task).data_key))]
    else:
        merged = [declaration(each.env_id) for each in declarations()]
        layouts = [layout_of(each) for each in merged if each.data_key == each.key]
    layouts = [each for each in layouts if each.required or task]
    if reading.describes_a_task and not (layouts := [each for each in layouts if each.takes_options]):
        raise ValueError(
            f"Trials of {task} take only the options where and columns, so leave out the others or --task."
        )
    for layout in layouts:
        layout.reading = reading
    return layouts


def _prepared(table: Table, reading: Reading) -> Table:
    if reading.where:
        kept = rows_where(table, reading.where)
        filled = [any(column.words) for column in table.columns]
        table.keep(kept)
        if kept.any():  # a column that only other rows fill, as another arm's may, is no part of this table
            table.columns = [
                each for each, had in zip(table.columns, filled, strict=True) if any(each.words) or not had
            ]
        table.filtered = int(np.sum(~kept))
    for ours, theirs in reading.columns.items():
        if len(table):
            table.rename(theirs, ours)
    return table


def _read_files(paths: Sequence[Path], tables: Iterable[Table], layouts: Sequence[Layout]) -> Dataset:
    """Files whose codes and scale have to be worked out are read as one, or each might get its own."""
    parts, together, filtered = {}, {}, 0
    for path, table in zip(paths, tables, strict=True):
        if table.filtered and not len(table) and len(paths) > 1:
            filtered += 1
        elif len(paths) > 1 and len(table) and _choose_layout(table, layouts).takes_options:
            together[path] = table
        else:
            parts[path] = _read(table, path.stem, layouts)
    if filtered:
        notify(f"--where left out all of {filtered} file(s).")
    if together:
        people = {path: participants(table.copy(), path.stem) for path, table in together.items()}
        _refuse_shared_participants(people)
        parts[paths[0].parent] = _read(stacked(together, people), "", layouts)
    if not parts:
        raise ValueError("--where holds for no row.")
    return _join(list(parts), list(parts.values())) if len(parts) > 1 else next(iter(parts.values()))


def _files(source: Path) -> list[Path]:
    if source.suffix == ".sqlite":
        raise ValueError(f"{source} is a study's database. Run `cogzoo export` on it, and give the folder it writes.")
    if not source.exists():
        known = ", ".join([*published.ALIASES, *published.NAMES])
        raise FileNotFoundError(f"{source} is no file or folder, and none of the data sets {known}.")
    if not source.is_dir():
        return [source]
    entries = sorted(path for path in source.iterdir() if path.name[0] not in ".~")
    names = {path.name for path in entries}
    if "trials.csv" in names and len(names & _REST_OF_AN_EXPORT) > 1:
        entries = [path for path in entries if path.name not in {*_REST_OF_AN_EXPORT, "private"}]
    paths = [path for path in entries if path.suffix.lower() in _SUFFIXES and path.is_file()]
    if not paths:
        raise ValueError(f"{source} holds no file of trials ({', '.join(_SUFFIXES)}). Name saved fits one by one.")
    skipped = [
        path.name
        for path in entries
        if path.suffix.lower() in _SUFFIXES_OF_OTHER_TABLES
        or (path.is_dir() and any(each.suffix.lower() in _SUFFIXES for each in path.rglob("*")))
    ]
    if skipped:
        notify(f"{source}: not read are {', '.join(skipped)}. Only its own {', '.join(_SUFFIXES)} files are.")
    return paths


def _read(table: Table, name: str, layouts: Sequence[Layout]) -> Dataset:
    if table.filtered and not len(table):
        raise ValueError(f"--where holds for no row of {table.source}.")
    layout = _choose_layout(table, layouts)
    if table.filtered and not layout.takes_options:  # which reports all that it drops in one place
        notify(f"{table.source}: --where left out {table.filtered:,} row(s).")
    trials, extra_columns = as_frame(layout, table, name)
    return Dataset(layout.declared.key, name, trials, table.missed, extra_columns)


def _choose_layout(table: Table, layouts: Sequence[Layout]) -> Layout:
    if "env_id" in table and "action" in table:  # the default layout names its task
        env_id = table.names("env_id")[0]
        table.refuse(table.names("env_id") != env_id, "env_id", "differs from the first row's")
        layouts = [each for each in layouts if each.declared.env_id == env_id]
        if not layouts:
            raise ValueError(
                f"{table.source} holds trials of {env_id}. To import that task, give --task MODULE:{env_id}."
            )
    if len(layouts) == 1:
        return layouts[0]
    claiming = [each for each in layouts if each.claims(table)]
    if claiming and all(each.takes_options for each in claiming):
        return claiming[0]
    candidates = [each for each in claiming or layouts if not each.takes_options]

    def fit_of(layout: Layout) -> tuple[bool, int]:
        return all(name in table for name in layout.required), sum(
            name in table for name in (*layout.required, *layout.optional)
        )

    best, *rest = sorted(candidates, key=fit_of, reverse=True)
    complete, matches = fit_of(best)
    rivals = [each for each in rest if fit_of(each) == (complete, matches)]
    if rivals and complete:
        raise ValueError(
            f"{table.source} could hold {best.declared.key} or {rivals[0].declared.key} trials. Give --task."
        )
    if rivals or matches < 2:
        needs = "; ".join(f"{each.declared.key} needs {', '.join(each.required)}" for each in layouts)
        found = ", ".join(column.name for column in table.columns if column.name)
        raise ValueError(
            f"{table.source} has the columns of no task ({needs}). It has: {found}. "
            "To read a column under another name, give --column NAME=YOURS."
        )
    return best


def _join(paths: Sequence[Path], parts: Sequence[Dataset]) -> Dataset:
    if len(tasks := {part.task for part in parts}) > 1:
        raise ValueError(
            f"{paths[0].parent} mixes tasks ({', '.join(sorted(tasks))}). Give one file, or a folder of one task."
        )
    _refuse_shared_participants({path: part.trials["participant"] for path, part in zip(paths, parts, strict=True)})
    trials = pd.concat([part.trials for part in parts], ignore_index=True)
    extra_columns = list(dict.fromkeys(name for part in parts for name in part.extra_columns))
    return Dataset(parts[0].task, "", trials, sum(part.missed for part in parts), extra_columns)


def _refuse_shared_participants(people: Mapping[Path, Iterable[str]]) -> None:
    homes: dict[str, Path] = {}
    for path, names in people.items():
        for who in dict.fromkeys(names):
            if homes.setdefault(who, path) != path:
                raise ValueError(
                    f"Both {homes[who]} and {path} have a participant or dyad named {who}. "
                    "If they are the same, join the files. If not, rename one."
                )
