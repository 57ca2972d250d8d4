"""Checking a list of recorded trials."""

from numbers import Real
from typing import Any

import numpy as np

from cogzoo import checks
from cogzoo.compiled import Array


class Columns:
    """Recorded trials by column: a DataFrame, a dict of columns, or a list with a dict for each trial."""

    def __init__(self, trials: Any) -> None:
        if isinstance(trials, (list, tuple)) and trials and all(isinstance(each, dict) for each in trials):
            trials = {name: [each.get(name) for each in trials] for name in trials[0]}
        if not hasattr(trials, "keys"):
            raise ValueError("trials must be a DataFrame, a dict of columns, or a list with a dict for each trial.")
        self.columns = {name: np.asarray(trials[name], object).ravel() for name in trials}
        if len(lengths := {len(column) for column in self.columns.values()}) != 1 or 0 in lengths:
            raise ValueError("The columns of trials must all have the same length, of at least 1.")

    def _column(self, name: str) -> Array:
        if name not in self.columns:
            raise ValueError(f"trials has no column {name!r}. It has: {', '.join(map(str, self.columns))}.")
        return self.columns[name]

    def among(self, name: str, choices: Any) -> Array:
        """Each value's index in `choices`."""
        index = {choice: position for position, choice in enumerate(choices)}
        found = np.array([index.get(value, -1) for value in self._column(name)])
        if (found < 0).any():
            checks.one_of(f"{name} in trial {found.argmin()}:", self._column(name)[found.argmin()], choices)
        return found

    def numbers(self, name: str, limit: float) -> Array:
        values = np.array([value if isinstance(value, Real) else np.nan for value in self._column(name)], float)
        for trial in np.flatnonzero(~(np.abs(values) <= limit))[:1]:
            checks.number(f"{name} in trial {trial}", self._column(name)[trial], -limit, limit)
        return values
