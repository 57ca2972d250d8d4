"""Batches of categorization trials."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from cogzoo.compiled import Array
from cogzoo.envs.actions import read_option
from cogzoo.envs.categorization import clouds, picture, rules
from cogzoo.envs.categorization.general import Categorization
from cogzoo.envs.categorization.sources import ColorClouds, Gabor
from cogzoo.envs.categorization.task import CategorizationTask
from cogzoo.envs.game import CompiledGame, Options
from cogzoo.envs.picture import Picture
from cogzoo.envs.pixels import ImageSize
from cogzoo.support.table import Columns, Table


class CategorizationGame(CompiledGame):
    task_type: ClassVar[type[CategorizationTask]]
    task: CategorizationTask
    kernels = rules.reset, rules.step
    results = rules.RESULTS

    def __init__(self, count: int, trials: Columns | None = None, **arguments: object) -> None:
        self.task = self.task_type.from_arguments(arguments, "trials")
        further = self.task.cells["y"].shape[-1]
        self.recorded = np.zeros(0, rules.recorded_type(further))
        if trials is not None:
            self.recorded = self._read(Table.of(trials, "trials"))
            self.task = self._task_for_recorded_trials(arguments)
        self.cells, self._in_play = self.task.cells, np.array(self.task.cells_in_play, np.int8)
        self.rows = np.zeros(count, rules.game_type(further))
        self.rows["scored"], self.rows["levels"] = self.task.reward == "score", self.task.confidence_levels
        self.tables = self.tables_of(self.rows)
        self._has_categories = bool((self.recorded["category"] != rules.NO_CATEGORY).all())

    def tables_of(self, rows: Array) -> tuple[object, ...]:
        return (rules.Tables(rows, self.cells, self._in_play, self.recorded),)

    def _task_for_recorded_trials(self, arguments: Options) -> CategorizationTask:
        return self.task

    def _read(self, table: Table) -> Array:
        recorded: Array = np.zeros(len(table), self.recorded.dtype)
        recorded["cell"], recorded["x"], y = self.task.stimuli(self.task.read_columns(table))
        recorded["y"][:, : y.shape[1]] = y
        recorded["category"] = rules.UNRECORDED
        if "category" in table:
            recorded["category"] = table.whole_numbers("category", 0, self.task.n_categories - 1)
        elif "has_category" in table:
            recorded["category"][~table.flags("has_category")] = rules.NO_CATEGORY
        return recorded

    @property
    def result_names(self) -> tuple[str, ...]:
        return super().result_names if self._has_categories else ("trial_ended", "confidence", "p_correct")

    def seed(self, chosen: Array, seeds: Array) -> None:
        super().seed(chosen, seeds)
        self.rows["next_recorded"][chosen] = 0

    def take_options(self, chosen: Array, options: Options) -> None:
        if "trial_index" in options:
            if not len(self.recorded):
                raise ValueError("The option trial_index needs recorded trials: make the environment with trials=.")
            wanted = read_option(options, "trial_index", len(self.rows), len(self.recorded))
            self.rows["next_recorded"][chosen] = wanted[chosen]

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        if not len(self.recorded):
            return {}
        return {"trial_index": np.resize(np.random.default_rng(seed).permutation(len(self.recorded)), episodes)}

    def session_options(self, episodes: int, seed: int) -> dict[str, Array]:
        return {}  # recorded trials come in their own order


class GaussianGame(CategorizationGame):
    task_type = Categorization

    def picture(self, row: int) -> Picture:
        return picture.gaussians(self.rows[row], self.cells[self.rows["cell"][row]], self.task.category_names())


class ColorCloudsGame(CategorizationGame):
    task_type = ColorClouds
    task: ColorClouds

    def _task_for_recorded_trials(self, arguments: Options) -> CategorizationTask:
        if "configuration" in arguments:
            return self.task
        return replace(self.task, configuration=(np.unique(self.recorded["cell"]) + 1).tolist())

    def picture(self, row: int) -> Picture:
        return picture.clouds(self.rows[row : row + 1], self.cells)

    def images(self, views: Array, size: ImageSize) -> Array:
        if clouds.can_draw(size):
            return clouds.images(self.rows, self.cells, size)
        return super().images(views, size)


class GaborGame(CategorizationGame):
    task_type = Gabor

    def picture(self, row: int) -> Picture:
        return picture.gabor(self.rows[row])

    def scene(self, row: int, observation: Array) -> Picture:
        return picture.gabor_scene(self.rows[row])
