"""People's trials from any supported source, as one checked table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from cogzoo import checks
from cogzoo.data import published
from cogzoo.data.layout import PARTICIPANT_COLUMNS, Layout, as_frame, layout_of, natural_rank
from cogzoo.data.matlab import read_matlab
from cogzoo.data.tables import WORKBOOKS, read_table
from cogzoo.registry import declaration, declarations
from cogzoo.support.notices import notify
from cogzoo.support.table import Table

_SUFFIXES = (".mat", ".csv", ".tsv", *WORKBOOKS)
_SUFFIXES_OF_OTHER_TABLES = (".txt", ".dat", ".xls", ".ods", ".gz", ".zip", ".parquet")
_REST_OF_AN_EXPORT = {"participants.csv", "events.csv", "interrupted.csv", "ticks.csv"}


@dataclass(frozen=True)
class Dataset:
    """People's trials.

    Attributes:
        task: The key of their task.
        name: The name or path that was loaded.
        trials: One row per trial, with a column `participant`. Choices and categories count from 0.
        missed: How many trials were dropped for having no response.
        extra_columns: The columns that the task does not define. They are kept for your own models.
    """

    task: str
    name: str
    trials: pd.DataFrame
    missed: int = 0
    extra_columns: Sequence[str] = ()
    whole: "Dataset | None" = field(default=None, repr=False)  # what `only` chose from

    def only(self, participants: Sequence[str]) -> "Dataset":
        """These participants' trials."""
        checks.known("participant", participants, list(self.trials["participant"].unique()))
        chosen = self.trials[self.trials["participant"].isin(participants)]
        return replace(self, trials=chosen, whole=self.whole or self)

    def participants(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each participant's name and trials."""
        for _, trials in self.trials.groupby(natural_rank(self.trials["participant"].to_numpy())):
            yield trials["participant"].iloc[0], trials.reset_index(drop=True)


Source: TypeAlias = str | Path | pd.DataFrame | Dataset


def load(source: Source, task: str | None = None) -> Dataset:
    """Read and check people's trials. Whatever is dropped or assumed is reported as a `cogzoo.Notice`.

    Args:
        source: A data set's name, a file, a folder of files, an export's folder, or a DataFrame.
        task: The task's key or id, or "module:id". By default the columns tell the task.
    """
    if isinstance(source, Dataset):
        return source
    if task:
        layouts = [layout_of(declaration(declaration(task).data_key))]
    else:
        merged = [declaration(each.env_id) for each in declarations()]
        layouts = [layout_of(each) for each in merged if each.data_key == each.key]
    layouts = [each for each in layouts if each.required or task]
    known = {"choice", "response", "stimulus", "episode", "action", "env_id", *PARTICIPANT_COLUMNS}
    known |= {name for each in layouts for name in (*each.required, *each.optional)}
    if isinstance(source, pd.DataFrame):
        return _read(read_table(source, known), "table", layouts)
    name = published.ALIASES.get(str(source), str(source))
    paths = published.fetch(name) if name in published.NAMES else _files(Path(source))
    parts = [
        _read(read_matlab(path) if path.suffix.lower() == ".mat" else read_table(path, known), path.stem, layouts)
        for path in paths
    ]
    return replace(parts[0] if len(parts) == 1 else _join(paths, parts), name=name)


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
    layout = _choose_layout(table, layouts)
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

    def fit_of(layout: Layout) -> tuple[bool, int]:
        return all(name in table for name in layout.required), sum(
            name in table for name in (*layout.required, *layout.optional)
        )

    best, *rest = sorted(layouts, key=fit_of, reverse=True)
    complete, matches = fit_of(best)
    rivals = [each for each in rest if fit_of(each) == (complete, matches)]
    if rivals and complete:
        raise ValueError(
            f"{table.source} could hold {best.declared.key} or {rivals[0].declared.key} trials. Give --task."
        )
    if rivals or matches < 2:
        needs = "; ".join(f"{each.declared.key} needs {', '.join(each.required)}" for each in layouts)
        found = ", ".join(column.name for column in table.columns if column.name)
        raise ValueError(f"{table.source} has the columns of no task ({needs}). It has: {found}.")
    return best


def _join(paths: Sequence[Path], parts: Sequence[Dataset]) -> Dataset:
    if len(tasks := {part.task for part in parts}) > 1:
        raise ValueError(
            f"{paths[0].parent} mixes tasks ({', '.join(sorted(tasks))}). Give one file, or a folder of one task."
        )
    homes: dict[str, Path] = {}
    for path, part in zip(paths, parts, strict=True):
        for who in part.trials["participant"].unique():
            if homes.setdefault(who, path) != path:
                raise ValueError(
                    f"Both {homes[who]} and {path} have a participant or dyad named {who}. "
                    "If they are the same, join the files. If not, rename one."
                )
    trials = pd.concat([part.trials for part in parts], ignore_index=True)
    extra_columns = list(dict.fromkeys(name for part in parts for name in part.extra_columns))
    return Dataset(parts[0].task, "", trials, sum(part.missed for part in parts), extra_columns)
