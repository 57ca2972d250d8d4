"""Published experiments whose stimuli we know, and which are not those of the Gabor task."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from cogzoo.data.reading import Reading
from cogzoo.envs.categorization.stimuli import GABOR_TASKS
from cogzoo.support.table import Column, Table

_TASKS = {name: list(zip(*gaussians, strict=True)) for name, gaussians in GABOR_TASKS.items()}
_EXPERIMENT_1, _EXPERIMENT_3 = "adler_2018_expt1", "adler_2018_expt3"
# By part of the file's name. Difficulty is a contrast or an ellipse's elongation in the first, and a cue in the last.
_KNOWN = {
    _EXPERIMENT_1: Reading(stimulus="Orientation", strength="Difficulty", categories=_TASKS, categories_by="Task"),
    _EXPERIMENT_3: Reading(stimulus="Orientation", contrast="true_contrast", categories=_TASKS["B"]),
    "denison_2018": Reading(stimulus="Orientation", strength="Difficulty", categories=_TASKS["B"]),
}
_CONTRASTS_OF_EXPERIMENT_3 = np.exp(np.linspace(-1.5, -4, 6))


def known_experiment(table: Table) -> str | None:
    if not all(name in table for name in ("orientation", "difficulty")):
        return None
    if len(table) + table.filtered == 11 * 4320 and "rt_decconf" in table and "task" in table:
        return _EXPERIMENT_1  # renamed, it would pass for trials of the Gabor task
    return next((name for name in _KNOWN if name in Path(table.source).name.lower()), None)


def with_known_stimuli(table: Table, reading: Reading) -> Reading:
    """The user's own description of the evidence goes first."""
    name = known_experiment(table)
    if not name or reading.stimulus or reading.strength or reading.log_likelihoods:
        return reading
    if name == _EXPERIMENT_3:
        difficulty = table.copy().whole_numbers("difficulty", 1, len(_CONTRASTS_OF_EXPERIMENT_3))
        table.columns.append(Column.of("true_contrast", _CONTRASTS_OF_EXPERIMENT_3[difficulty - 1]))
    return replace(reading, **_KNOWN[name].given())
