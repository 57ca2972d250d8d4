"""The settings of the colour clouds and the Gabors, and how their trials are laid out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.categorization.rules import MAX_OBSERVED
from cogzoo.envs.categorization.stimuli import (
    CLOUD_CENTRES,
    CLOUD_SD,
    CONTRASTS,
    GABOR_TASKS,
    cloud_cells,
    empirical_prior,
    gabor_cells,
)
from cogzoo.envs.categorization.task import CategorizationTask, Stimuli
from cogzoo.envs.task import Question
from cogzoo.models.observer import SensoryNoise
from cogzoo.support.table import Table

MAX_NOISE_SD = 1000.0
CLOUD_NAMES = ("red", "green", "blue")
GABOR_NAMES = {"A": ("anticlockwise", "clockwise"), "B": ("narrow", "wide")}
_CONFIDENCE = Question(
    "confidence", "How sure are you?", {"1": "not at all", "2": "a little", "3": "fairly", "4": "very"}
)
_RATE = "Then press 1 to 4 for how sure you are."


@dataclass(frozen=True)
class ColorClouds(CategorizationTask):
    configuration: Any = "all"  # becomes a tuple of numbers
    n_categories = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        chosen = _listed("configuration", self.configuration, "all", CLOUD_CENTRES)
        object.__setattr__(self, "configuration", chosen)

    @cached_property
    def observation_space(self) -> spaces.Box:
        high = np.array([MAX_OBSERVED] * 2 + [2] * 6, np.float32)
        return spaces.Box(-high, high)

    @cached_property
    def cells(self) -> Array:
        return cloud_cells()

    @property
    def cells_in_play(self) -> list[int]:
        return [configuration - 1 for configuration in self.configuration]

    def prior(self, noise: SensoryNoise) -> tuple[float, float]:
        return empirical_prior(self.cells[self.cells_in_play])

    def read_columns(self, table: Table) -> dict[str, Array]:
        table.need("configuration", "x", "y")
        return {
            "configuration": table.whole_numbers("configuration", 1, len(CLOUD_CENTRES)),
            "x": table.numbers("x", -5000, 5000),
            "y": table.numbers("y", -5000, 5000),
        }

    def stimuli(self, columns: Mapping[str, Array]) -> Stimuli:
        x, y = (np.ascontiguousarray(columns[axis], float) for axis in "xy")
        return Stimuli(np.asarray(columns["configuration"]) - 1, x, y[:, None])

    def columns(self, observations: Array) -> dict[str, Array]:
        cell, x, y = self.read(observations)
        return {"configuration": cell + 1, "x": x, "y": y[:, 0]}

    def category_names(self) -> Sequence[str]:
        return CLOUD_NAMES

    def instructions(self) -> list[str]:
        return [
            "You will see three clouds of dots and one black dot, which came from one of the clouds.\n\n"
            f"Press R, G or B for the cloud that you think it came from. {_RATE}"
        ]

    def describe(self, observation: Array) -> str:
        (cell,), (x,), ((y,),) = self.read(observation[None])
        centres = zip(CLOUD_NAMES, self.cells["x"][cell], self.cells["y"][cell, :, 0], strict=False)
        lines = [f"The {name} cloud is centred on x = {at_x:.0f}, y = {at_y:.0f}." for name, at_x, at_y in centres]
        spread = f"Each cloud's dots scatter around its centre with a standard deviation of {CLOUD_SD:.0f}."
        return "\n".join(
            [*lines, spread, f"The black dot is at x = {x:.0f}, y = {y:.0f}. Which cloud did it come from?"]
        )

    def questions(self, observation: Array) -> list[Question]:
        return [Question("choice", "", {name[0]: name for name in CLOUD_NAMES}), _CONFIDENCE]


@dataclass(frozen=True)
class Gabor(CategorizationTask):
    task: Any = "both"  # becomes a tuple of "A" and "B"
    difficulty: Any = "all"  # becomes a tuple of numbers
    sensory_noise: bool = True
    noise_floor: float = SensoryNoise.noise_floor
    noise_gain: float = SensoryNoise.noise_gain
    noise_exponent: float = SensoryNoise.noise_exponent
    n_categories = 2
    flashed = True
    example = MappingProxyType({"difficulty": 1})

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "task", _listed("task", self.task, "both", GABOR_TASKS))
        object.__setattr__(self, "difficulty", _listed("difficulty", self.difficulty, "all", range(1, 7)))
        checks.flag("sensory_noise", self.sensory_noise)
        checks.number("The sensory noise's SD at the lowest contrast", self.cells["noise"].max(), 0, MAX_NOISE_SD)

    @cached_property
    def observation_space(self) -> spaces.Box:
        return spaces.Box(np.array([-MAX_OBSERVED, 0, 0], np.float32), np.array([MAX_OBSERVED, 1, 1], np.float32))

    @cached_property
    def cells(self) -> Array:
        law = SensoryNoise(noise_floor=self.noise_floor, noise_gain=self.noise_gain, noise_exponent=self.noise_exponent)
        return gabor_cells(law if self.sensory_noise else None)

    @property
    def cells_in_play(self) -> list[int]:
        return [6 * "AB".index(task) + difficulty - 1 for task in self.task for difficulty in self.difficulty]

    @property
    def noise_is_the_observers(self) -> bool:
        return not self.sensory_noise

    def observer_cells(self, noise: SensoryNoise) -> Array:
        return self.cells if self.sensory_noise else gabor_cells(noise)

    def prior(self, noise: SensoryNoise) -> tuple[float, float]:
        return empirical_prior(self.observer_cells(noise))

    def read_columns(self, table: Table) -> dict[str, Array]:
        table.need("task", "difficulty", "orientation")
        return {
            "task": np.array(["A", "B"], object)[table.among("task", ["A", "B"])],
            "difficulty": table.whole_numbers("difficulty", 1, 6),
            "orientation": table.numbers("orientation", -360, 360),
        }

    def stimuli(self, columns: Mapping[str, Array]) -> Stimuli:
        cell = np.where(np.asarray(columns["task"]) == "B", 6, 0) + np.asarray(columns["difficulty"]) - 1
        return Stimuli(cell, np.ascontiguousarray(columns["orientation"], float), np.zeros((len(cell), 0)))

    def columns(self, observations: Array) -> dict[str, Array]:
        cell, x, _ = self.read(observations)
        return {"task": np.where(cell < 6, "A", "B"), "difficulty": cell % 6 + 1, "orientation": x}

    def category_names(self) -> Sequence[str]:
        return [" or ".join(GABOR_NAMES[task][category] for task in self.task) for category in range(2)]

    def instructions(self) -> list[str]:
        categories = {
            "A": "one leans anticlockwise and the other clockwise. Press F for anticlockwise or J for clockwise.",
            "B": "both are horizontal on average, but the narrow one stays close to horizontal, and the wide one is "
            "often tilted much further, either way. Press F for narrow or J for wide.",
        }
        paragraphs = ["Look at the cross. A faint striped patch will flash there, tilted from horizontal."]
        if len(self.task) == 1:
            paragraphs.append(f"It comes from one of two categories, which overlap: {categories[self.task[0]]}")
        else:
            paragraphs.append("There are two tasks, and the line at the top says which one a trial belongs to.")
            paragraphs += [f"Task {task} has two categories, which overlap: {categories[task]}" for task in self.task]
        return ["\n\n".join([*paragraphs, f"{_RATE} Some patches are too faint to see. Then just guess."])]

    def describe(self, observation: Array) -> str:
        task, difficulty, orientation = (column.item() for column in self.columns(observation[None]).values())
        return (
            f"Task {task}. The patch's contrast is {CONTRASTS[difficulty - 1]:.1%}. It looks tilted by "
            f"{abs(orientation):.1f} degrees {'clockwise' if orientation >= 0 else 'anticlockwise'} from horizontal."
        )

    def questions(self, observation: Array) -> list[Question]:
        names = GABOR_NAMES[self.columns(observation[None])["task"][0]]
        return [Question("choice", "", dict(zip("fj", names, strict=True))), _CONFIDENCE]


def _listed(name: str, value: object, everything: str, choices: Collection[object]) -> tuple[object, ...]:
    values = list(value) if isinstance(value, (list, tuple, range)) and len(value) else [value]
    values = [each.upper() if isinstance(each, str) and len(each) == 1 else each for each in values]
    for each in values:
        checks.one_of(name, each, [*choices, everything])
    return tuple(choice for choice in choices if choice in values or everything in values)
