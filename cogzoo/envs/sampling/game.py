"""A batch of decisions."""

import numpy as np

from cogzoo.compiled import Array
from cogzoo.envs.categorization.stimuli import CELL
from cogzoo.envs.game import CompiledGame
from cogzoo.envs.picture import Picture
from cogzoo.envs.sampling import rules
from cogzoo.envs.sampling.picture import picture
from cogzoo.envs.sampling.task import STIMULI, AIASSampling


class SamplingGame(CompiledGame):
    task_type = AIASSampling
    task: AIASSampling
    kernels = rules.reset, rules.step
    results = rules.RESULTS

    def __init__(self, count: int, **arguments: object) -> None:
        self.task = task = self.task_type.from_arguments(arguments)
        self._cells, self._pool = np.zeros(0, CELL), np.empty((0, 0))
        if not isinstance(task.task, str):
            self._pool = task.task
        elif stimuli := STIMULI.get(task.task):
            self._cells = stimuli.cells[stimuli.cells_in_play]
        self.rows = np.zeros(count, rules.game_type(task.n_categories))
        self.rows["n"] = task.n_categories
        for name in ("sigma", "prior_mean", "prior_sd", "cost", "max_samples"):
            self.rows[name] = getattr(task, name)
        self.tables = self.tables_of(self.rows)

    def tables_of(self, rows: Array) -> tuple[object, ...]:
        return (rules.Tables(rows, self._cells, self._pool),)

    def picture(self, row: int) -> Picture:
        return picture(self.rows[row : row + 1].copy()[0])

    def scene(self, row: int, observation: Array) -> Picture:
        game = self.rows[row : row + 1].copy()
        game["over"] = False  # which would show the truth
        return picture(game[0]).without_text()
