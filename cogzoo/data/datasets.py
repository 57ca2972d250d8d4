"""People's trials from any supported source, as one checked table."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cogzoo import checks
from cogzoo.data import published, zombie_escape
from cogzoo.data.tables import Table, read_table
from cogzoo.envs.categorization import stimuli
from cogzoo.models.urn import MAX_OTHERS, MAX_SAMPLE_SIZE

_MATLAB_FIELDS = {"config": "configuration", "target_x": "x", "target_y": "y", "estD": "response", "estC": "confidence"}
_WHO = [
    word + ending
    for word in ("participant", "subject", "subj", "sub", "observer")
    for ending in ("", "_id", "id", "_idx", "_no", "_nr", "_number")
]
_KNOWN = {
    *zombie_escape.COLUMNS,
    *_MATLAB_FIELDS.values(),
    *("participant", "subj_idx", "stimulus", "choice", "difficulty", "orientation", "task", "own_red"),
}
_ONLY_TASK_B = "data_Adler_2018_Expt3"
_SUFFIXES = (".mat", ".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Dataset:
    task: str  # color-clouds, gabor, urn or zombie-escape
    name: str
    trials: pd.DataFrame  # with a `participant` column; choices and categories count from 0
    missed: int = 0  # trials dropped for having no response

    def only(self, participants: Sequence[str]) -> "Dataset":
        checks.known("participant", participants, [who for who, _ in self.participants()])
        return replace(self, trials=self.trials[self.trials["participant"].isin(participants)])

    def participants(self) -> Iterator[tuple[str, pd.DataFrame]]:
        for _, trials in self.trials.groupby(zombie_escape.natural_rank(self.trials["participant"])):
            yield trials["participant"].iloc[0], trials.reset_index(drop=True)


def load(source: Any) -> Dataset:
    """From a data set's name, a file, a folder of files, or a DataFrame."""
    if isinstance(source, Dataset):
        return source
    if isinstance(source, pd.DataFrame):
        return _read(read_table(source, _KNOWN), "table")
    name = published.ALIASES.get(str(source), str(source))
    if name in published.NAMES:
        paths = published.fetch(name)
    elif Path(source, "trials.csv").exists():  # an export, whose other tables are not trials
        paths = [Path(source, "trials.csv")]
    elif Path(source).is_dir():
        paths = sorted(
            path for path in Path(source).iterdir() if path.suffix.lower() in _SUFFIXES and path.name[0] not in ".~"
        )
    elif Path(source).suffix == ".sqlite":
        raise ValueError(f"{source} is a study's database. Run `cogzoo export` on it, and give the folder it writes.")
    elif Path(source).exists():
        paths = [Path(source)]
    else:
        names = ", ".join([*published.ALIASES, *published.NAMES])
        raise FileNotFoundError(f"{source} is no file or folder, and none of the data sets {names}.")
    if not paths:
        raise ValueError(f"{source} holds no file of trials ({', '.join(_SUFFIXES)}). Name saved fits one by one.")
    parts = [
        _read(
            _matlab(path) if path.suffix.lower() == ".mat" else read_table(path, _KNOWN), path.stem.removesuffix("_log")
        )
        for path in paths
    ]
    if len(tasks := {part.task for part in parts}) > 1:
        raise ValueError(f"{source} mixes tasks ({', '.join(sorted(tasks))}). Give one file, or a folder of one task.")
    homes: dict[str, Path] = {}
    for path, part in zip(paths, parts, strict=True):
        for who in part.trials["participant"].unique():
            if homes.setdefault(who, path) != path:
                raise ValueError(
                    f"Both {homes[who]} and {path} have a participant or dyad named {who}. "
                    "If they are the same, join the files. If not, rename one."
                )
    trials = pd.concat([part.trials for part in parts], ignore_index=True)
    return Dataset(parts[0].task, name, trials, sum(part.missed for part in parts))


def _matlab(path: Path) -> Table:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        struct = loadmat(path, simplify_cells=True)["trl"]
        columns = {ours: np.ravel(struct[theirs]).astype(float) for theirs, ours in _MATLAB_FIELDS.items()}
        frame = pd.DataFrame(columns)
    except (MatReadError, ValueError, LookupError, TypeError, OSError, NotImplementedError, zlib.error) as error:
        raise ValueError(
            f"{path} is not a MATLAB file with a struct `trl` whose fields {', '.join(_MATLAB_FIELDS)} "
            f"have one length ({type(error).__name__}: {error})."
        ) from None
    return Table(frame.set_axis(frame.index + 1).astype(str).fillna(""), str(path))


def _read(table: Table, name: str) -> Dataset:
    if "baiter" in table or "dyad" in table:
        trials = zombie_escape.check_trials(table)
        return Dataset("zombie-escape", name, trials.assign(participant=trials["dyad"]))
    urn = "own_red" in table or "chose_red_1" in table
    answers = ["response" if "response" in table else "choice", *["confidence"] * (not urn)]
    table.need(*answers)
    missed = np.any([table.empty(column) for column in answers], axis=0)
    table.keep(~missed)
    who = next((column for column in _WHO if column in table), None)
    columns: dict[str, Any] = {"participant": table.names(who) if who else name}
    if urn:
        task, columns = "urn", columns | _urn(table)
    elif "orientation" in table or "difficulty" in table:
        task, columns = "gabor", columns | _responses(table, 2)
        columns |= _gabor(table, columns.get("category"))
    else:
        task, columns = "color-clouds", columns | _responses(table, 3) | _clouds(table)
    if time := next((column for column in ("rt", "rt_dec", "rt_decconf") if column in table), None):
        columns["rt"] = table.numbers(time, -1e5, 1e7, optional=True)
    return Dataset(task, name, pd.DataFrame(columns), int(missed.sum()))


def _responses(table: Table, n_categories: int) -> dict[str, Any]:
    """The published layouts count categories from 1, and cogzoo's own tables from 0."""
    choice, truth, first = ("response", "stimulus", 1) if "response" in table else ("choice", "category", 0)
    columns = {"confidence": table.numbers("confidence", 1, 4, whole=True)}
    for ours, theirs in (("choice", choice), ("category", truth)):
        if theirs in table:
            columns[ours] = table.numbers(theirs, first, first + n_categories - 1, whole=True) - first
    return columns


def _clouds(table: Table) -> dict[str, Any]:
    table.need("configuration", "x", "y")
    configuration = table.numbers("configuration", 1, len(stimuli.CLOUD_CENTRES), whole=True)
    return {"configuration": configuration, **{axis: table.numbers(axis, -5000, 5000) for axis in "xy"}}


def _gabor(table: Table, category: Any) -> dict[str, Any]:
    table.need("difficulty", "orientation")
    orientation = table.numbers("orientation", -360, 360)
    if "task" in table:
        task = table.among("task", {"a": "A", "b": "B"}, "A, B")
    elif Path(table.source).stem == _ONLY_TASK_B or (category is not None and _is_all_task_b(orientation, category)):
        task = np.full(len(table), "B")
    else:
        raise ValueError(
            f"{table.source} has no column task, and its stimuli are not task B's alone. Add one, of A or B."
        )
    return {"task": task, "difficulty": table.numbers("difficulty", 1, 6, whole=True), "orientation": orientation}


def _is_all_task_b(orientation: np.ndarray, category: np.ndarray) -> bool:
    """Adler and Ma's experiment 3 has no task column. Its stimuli tell it from a file that lost one."""
    count, cells = len(category), stimuli.gabor_cells(None)
    a, b = (
        stimuli.log_likelihoods(cells, np.full(count, cell), orientation, np.zeros(count))[np.arange(count), category]
        for cell in (0, -1)
    )
    return bool(b.sum() > np.logaddexp(a + np.log(0.25), b + np.log(0.75)).sum())


def _urn(table: Table) -> dict[str, Any]:
    size = (
        table.numbers("sample_size", 1, MAX_SAMPLE_SIZE, whole=True)
        if "sample_size" in table
        else np.full(len(table), 8)
    )
    table.refuse(size != size[0], "sample_size", "differs from the first row's")
    columns = {"sample_size": size, "own_red": table.numbers("own_red", 0, size[0], whole=True)}
    for constant in ("k_red", "k_conf"):
        columns[constant] = table.numbers(constant, 0, 1000) if constant in table else np.full(len(table), 10.0)
        table.refuse(columns[constant] != columns[constant][0], constant, "differs from the first row's")
    listed = [
        other for other in range(1, MAX_OTHERS + 1) if f"chose_red_{other}" in table or f"confident_{other}" in table
    ]
    for other in range(1, max(listed, default=0) + 1):
        columns |= {name: table.flags(name) for name in (f"chose_red_{other}", f"confident_{other}")}
    # Words only: with numbers, 1 could mean red or green.
    return columns | {"choice": table.among("choice", {"red": 0, "green": 1}).astype(int)}
