"""Approximate inference with active sampling (Li, 2024, chapter 2), and its three variants.

`open_beliefs`, `draw_sample` and `choose` are the whole model. The sampling environment and its agents take
them a step at a time, and `simulate` loops over them.
"""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from cogzoo.compiled import Array, Field, Record, inline, jit, kernel, record_type
from cogzoo.models.confidence import MAX_LOG_LIKELIHOOD, belief_fields, capacity, highest_of, most_confident
from cogzoo.models.observer import MAX_STEPS, Observer, Simulation
from cogzoo.models.parameters import parameter
from cogzoo.models.quadrature import CONFIDENCE, MEAN, VARIANCE, integrate_with_previews
from cogzoo.randomness import STREAM, below, normal, random_bits, scramble

ACTIVE, RANDOM, SAME, ONCE = range(4)
SIGMA_RANGE = (1e-6, 1e6)
PRIOR_MEAN_RANGE = (-MAX_LOG_LIKELIHOOD, MAX_LOG_LIKELIHOOD)


def world_fields(n_categories: int) -> list[Field]:
    """A belief, with the truth that its samples come from."""
    size = capacity(n_categories)
    settings = [(name, "f8") for name in ("sigma", "prior_mean", "prior_sd")]
    return [*belief_fields(n_categories), *settings, ("truth", "f8", size), ("drawn", "i4", size), ("noise", "u8")]


POLICY_FIELDS: list[Field] = [("steps", "i8"), ("queued", "i8"), ("last_confidence", "f8"), ("choice", "i8")]


@inline
def open_beliefs(world: Record) -> None:
    """Start from the prior, and draw the opening sample of each category."""
    world.noise = random_bits(world)
    for category in range(world.n):
        world.mean[category], world.variance[category] = world.prior_mean, world.prior_sd**2
        world.drawn[category] = 0
        draw_sample(world, category)


@inline
def sample_value(world: Record, category: int, index: int) -> float:
    """A category's samples are fixed when the trial opens, so every policy meets the same ones."""
    world.stream = scramble(world.noise + np.uint64(index * 64 + category))
    return world.truth[category] + world.sigma * normal(world)


@inline
def draw_sample(world: Record, category: int) -> None:
    sample = sample_value(world, category, world.drawn[category])
    weight = world.variance[category] / (world.variance[category] + world.sigma**2)
    world.mean[category] += weight * (sample - world.mean[category])
    world.variance[category] = weight * world.sigma**2
    world.drawn[category] += 1


@inline
def _after_simulated_sample(state: Record, category: int) -> tuple[float, float]:
    """The belief's mean and variance."""
    weight = state.variance[category] / (state.variance[category] + state.sigma**2)
    return state.mean[category] + math.sqrt(weight * state.variance[category]) * normal(state), weight * state.sigma**2


@inline
def _most_useful_of_few(state: Record) -> tuple[int, float]:
    """The category whose simulated sample changes confidence most, and that change. It also notes the choice."""
    state.choice, state.last_confidence = most_confident(state)
    category, utility = 0, -1.0
    for candidate in range(state.n):
        held = state.mean[candidate], state.variance[candidate]
        state.mean[candidate], state.variance[candidate] = _after_simulated_sample(state, candidate)
        change = abs(most_confident(state)[1] - state.last_confidence)
        state.mean[candidate], state.variance[candidate] = held
        if change > utility:
            category, utility = candidate, change
    return category, utility


@jit
def _most_useful_of_many(state: Record) -> tuple[int, float]:
    """The same where confidence has no closed form, and the integrals can share their work."""
    previews = np.empty((state.n, 3))
    for candidate in range(state.n):
        previews[candidate, MEAN], previews[candidate, VARIANCE] = _after_simulated_sample(state, candidate)
    integrate_with_previews(state, previews)
    state.choice = highest_of(state.confidence, state.n)
    state.last_confidence = state.confidence[state.choice]
    category, utility = 0, -1.0
    for candidate in range(state.n):
        change = abs(previews[candidate, CONFIDENCE] - state.last_confidence)
        if change > utility:
            category, utility = candidate, change
    return category, utility


@jit
def _confidence_after_all(state: Record) -> float:
    held = np.empty((state.n, 2))
    for category in range(state.n):
        held[category, 0], held[category, 1] = state.mean[category], state.variance[category]
        state.mean[category], state.variance[category] = _after_simulated_sample(state, category)
    confidence = most_confident(state)[1]
    for category in range(state.n):
        state.mean[category], state.variance[category] = held[category, 0], held[category, 1]
    return confidence


@inline
def choose(state: Record, variant: int, epsilon: float, max_steps: int) -> int:
    """The category to sample next, or `state.n` to stop. `state.steps` and `state.queued` start a trial at 0."""
    if state.queued:  # AISS is part-way through a round
        state.queued -= 1
        return state.queued
    if variant == ONCE or state.steps >= max_steps:
        state.choice, state.last_confidence = most_confident(state)
        return state.n
    if variant == ACTIVE:
        category, utility = _most_useful_of_many(state) if state.n > 3 else _most_useful_of_few(state)
    else:
        before = state.last_confidence
        state.choice, state.last_confidence = most_confident(state)
        if variant == RANDOM:
            category = below(state, state.n)
            utility = abs(state.last_confidence - before) if state.steps else math.inf
        else:
            category, utility = state.n - 1, abs(_confidence_after_all(state) - state.last_confidence)
    if utility <= epsilon:
        return state.n
    state.steps += 1
    state.queued = category if variant == SAME else 0
    return category


@kernel
def _run(
    states: Array, truths: Array, rows: Array, variant: int, epsilon: float, max_steps: int, out: Simulation
) -> None:
    state = states[0]
    for trial in range(len(truths)):
        state.stream, state.steps = rows[trial].stream, 0
        for category in range(state.n):
            state.truth[category] = truths[trial, category]
        open_beliefs(state)
        while True:
            wanted = choose(state, variant, epsilon, max_steps)
            if wanted == state.n:
                break
            draw_sample(state, wanted)
        out.choice[trial] = state.choice
        out.confidence[trial] = state.last_confidence
        out.samples[trial] = state.steps


@dataclass(frozen=True)
class AIAS(Observer):
    """Samples the category whose simulated sample would most change its confidence, until none would much.

    A prior left as None is the empirical one: the task's, or the moments of what `simulate` is given.
    """

    sigma: float = parameter(0.7, SIGMA_RANGE, (0.1, 5), log=True)
    epsilon: float = parameter(0.03, (0, 1), (0.004, 0.5), log=True)
    prior_mean: float | None = parameter(None, PRIOR_MEAN_RANGE)
    prior_sd: float | None = parameter(None, SIGMA_RANGE)
    max_steps: float = parameter(MAX_STEPS, (0, MAX_STEPS))
    variant: ClassVar[int] = ACTIVE

    def with_prior(self, mean: float, sd: float) -> Self:
        return replace(
            self, prior_mean=mean if self.prior_mean is None else self.prior_mean, prior_sd=self.prior_sd or sd
        )

    def _decide(self, log_likelihoods: Array, rows: Array, out: Simulation) -> None:
        count = log_likelihoods.shape[1]
        state = np.zeros(1, record_type([*STREAM, *world_fields(count), *POLICY_FIELDS]))
        state["n"], state["sigma"] = count, self.sigma
        state["prior_mean"] = log_likelihoods.mean() if self.prior_mean is None else self.prior_mean
        state["prior_sd"] = self.prior_sd or max(log_likelihoods.std(), SIGMA_RANGE[0])
        _run(state, log_likelihoods, rows, self.variant, self.epsilon, int(self.max_steps), out)


@dataclass(frozen=True)
class AIRS(AIAS):
    """Samples a random category, and stops after a sample that hardly changed its confidence."""

    variant: ClassVar[int] = RANDOM


@dataclass(frozen=True)
class AISS(AIAS):
    """Samples every category in each step, until a simulated round would hardly change its confidence."""

    variant: ClassVar[int] = SAME


@dataclass(frozen=True)
class AISSOnce(AIAS):
    """The source's AISS*: decides from the opening samples, so epsilon has no effect."""

    epsilon: float = parameter(0.03, (0, 1))
    variant: ClassVar[int] = ONCE
