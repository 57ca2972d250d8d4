"""Batches of categorization trials."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from cogzoo.compiled import Array
from cogzoo.envs.actions import read_option
from cogzoo.envs.categorization import rules
from cogzoo.envs.categorization.recorded import Columns
from cogzoo.envs.categorization.tasks import Categorization, ColorClouds, Gabor
from cogzoo.envs.game import CompiledGame

if TYPE_CHECKING:
    import pygame


class CategorizationGame(CompiledGame):
    task_type: ClassVar[type[Categorization]]
    task: Categorization
    kernels = rules.reset, rules.step
    results = rules.RESULTS

    def __init__(self, count: int, trials: Any = None, **arguments: Any) -> None:
        self.task = self.task_type.from_arguments(arguments, "trials")
        self.recorded = np.empty((0, 4)) if trials is None else self._read(Columns(trials))
        if trials is not None and isinstance(self.task, ColorClouds) and "configuration" not in arguments:
            self.task = replace(self.task, configuration=(np.unique(self.recorded[:, 0]) + 1).tolist())
        self.cells, in_play = self.task.cells, self.task.cells_in_play
        self.rows = np.zeros(count, rules.GAME)
        self.rows["scored"], self.rows["n_cells"] = self.task.reward == "score", len(in_play)
        self.rows["cells"][:, : len(in_play)] = in_play
        self.tables = self.rows, self.cells, self.recorded

    def _read(self, columns: Columns) -> Array:
        cell, x, y = self.task.read_trials(columns)
        known = "category" in columns.columns
        category = columns.among("category", range(self.task.n_categories)) if known else np.full(len(cell), -1)
        return np.column_stack([cell, x, y, category])

    def seed(self, chosen: Array, seeds: Array) -> None:
        super().seed(chosen, seeds)
        self.rows["next_recorded"][chosen] = 0

    def take_options(self, chosen: Array, options: dict[str, Any]) -> None:
        if "trial_index" in options:
            if not len(self.recorded):
                raise ValueError("The option trial_index needs recorded trials: make the environment with trials=.")
            wanted = read_option(options, "trial_index", len(self.rows), len(self.recorded))
            self.rows["next_recorded"][chosen] = wanted[chosen]

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        if not len(self.recorded):
            return {}
        return {"trial_index": np.resize(np.random.default_rng(seed).permutation(len(self.recorded)), episodes)}


class ColorCloudsGame(CategorizationGame):
    task_type = ColorClouds

    def draw(self, row: int) -> "pygame.Surface":
        from cogzoo.envs.categorization.drawing import draw_clouds

        return draw_clouds(self.rows[row], self.cells[self.rows[row]["cell"]])


class GaborGame(CategorizationGame):
    task_type = Gabor

    def draw(self, row: int) -> "pygame.Surface":
        from cogzoo.envs.categorization.drawing import draw_gabor

        return draw_gabor(self.rows[row])
