"""The sampling task's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.categorization import Categorization, ColorClouds, Gabor
from cogzoo.envs.sampling import rules
from cogzoo.envs.task import Task
from cogzoo.models.aias import PRIOR_MEAN_RANGE, SIGMA_RANGE
from cogzoo.models.confidence import MAX_CATEGORIES, check_log_likelihoods, comparative_confidence
from cogzoo.models.observer import MAX_STEPS, SensoryNoise

POOL_SIZE = 2**16
STIMULI = {
    "color-clouds": ColorClouds(configuration=[1, 2, 3, 4]),
    "gabor-a": Gabor(task="A"),
    "gabor-b": Gabor(task="B"),
}


@dataclass(frozen=True, eq=False)
class AIASSampling(Task):
    """Settings left as None follow from `task`."""

    task: Any = field(default="independent", repr=False)
    n_categories: Any = None
    sigma: float = 1.0
    prior_mean: Any = None
    prior_sd: Any = None
    cost: float = 0.01
    max_samples: int = 50
    averaged = ("correct", "samples")
    has_memory = False  # the beliefs sum up the samples

    def __post_init__(self) -> None:
        count, mean, sd = self._what_the_task_implies()
        for name, implied in [("n_categories", count or 3), ("prior_mean", mean), ("prior_sd", sd)]:
            if getattr(self, name) is None:
                object.__setattr__(self, name, implied)
        checks.whole("n_categories", self.n_categories, 2, MAX_CATEGORIES)
        if count not in (None, self.n_categories):
            raise ValueError(f"This task has {count} categories, so n_categories cannot be {self.n_categories}.")
        checks.number("sigma", self.sigma, *SIGMA_RANGE)
        checks.number("prior_mean", self.prior_mean, *PRIOR_MEAN_RANGE)
        checks.number("prior_sd", self.prior_sd, *SIGMA_RANGE)
        checks.number("cost", self.cost, 0, 1)
        checks.whole("max_samples", self.max_samples, 1, MAX_STEPS)

    def _what_the_task_implies(self) -> tuple[int | None, float, float]:
        source = self._source_of_log_likelihoods()
        if not isinstance(source, str):
            source = source(np.random.default_rng(0), POOL_SIZE) if callable(source) else source
            pool = check_log_likelihoods(source, "The task's log-likelihoods").copy()
            checks.whole("The task's number of trials", len(pool), 1)
            object.__setattr__(self, "task", pool)
            return pool.shape[1], float(pool.mean()), max(float(pool.std()), SIGMA_RANGE[0])
        checks.one_of("task", self.task, ["independent", "categorization", *STIMULI])
        if self.task == "independent":
            return None, 0.0, 1.0
        return STIMULI[self.task].n_categories, *STIMULI[self.task].prior(SensoryNoise())

    def _source_of_log_likelihoods(self) -> Any:
        if isinstance(self.task, str) and self.task == "categorization":
            return Categorization(n_categories=self.n_categories).draw_log_likelihoods
        if isinstance(self.task, Mapping):
            return Categorization.from_arguments(self.task).draw_log_likelihoods
        return self.task.draw_log_likelihoods if isinstance(self.task, Categorization) else self.task

    @cached_property
    def observation_space(self) -> spaces.Box:
        counts = [self.n_categories, self.n_categories, 1]
        low, high = np.repeat([[-rules.MAX_MEAN, 0, 0], [rules.MAX_MEAN, self.prior_sd * 1.01, 1]], counts, axis=1)
        return spaces.Box(low.astype(np.float32), high.astype(np.float32))

    @property
    def n_actions(self) -> int:
        return self.n_categories + 1

    def instructions(self) -> list[str]:
        return [
            f"Each of {self.n_categories} categories has a hidden value, and you earn 1 for finding the highest. You "
            "see noisy samples of the values as dots, and what they imply as curves.\n\n"
            f"Press a category's key to draw another sample of it, which costs {self.cost:g}. Press space to stop: "
            "the category that is most likely the highest is then chosen for you. "
            f"After {self.max_samples} samples you have to stop."
        ]

    def describe(self, observation: Array) -> str:
        means, sds = observation[:-1].reshape(2, -1)
        lines = [
            f"Category {number}: its value is about {mean:.2f}, give or take {sd:.2f}. "
            f"The chance that it is the highest is {chance:.0%}."
            for number, (mean, sd, chance) in enumerate(
                zip(means, sds, comparative_confidence(means, sds), strict=True), 1
            )
        ]
        return "\n".join([*lines, f"Samples left: {round(observation[-1] * self.max_samples)}."])

    def action_labels(self) -> Sequence[str]:
        return [*(f"sample {category + 1}" for category in range(self.n_categories)), "stop and choose"]

    def action_keys(self) -> Sequence[str]:
        return [*super().action_keys()[:-1], "space"]
