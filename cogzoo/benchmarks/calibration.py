"""Calibrating the simulated population to three published summaries. The dyads' own data are not public."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

import numpy as np
from scipy.sparse.linalg import lsqr

from cogzoo.agents import make_agent
from cogzoo.benchmarks.experiment import simulate
from cogzoo.benchmarks.role_analysis import PUBLISHED, summaries
from cogzoo.envs.zombie_escape.control.controller import Population
from cogzoo.support.rows import Row

_TOLERANCES = np.array([0.3, 0.1, 0.4])  # for each published mean, the miss that counts as one unit
_START = np.array([0.6, 0.3, 3.0])
_STEPS = np.array([0.06, 0.15, 1.5])  # wide enough for a difference to stand clear of simulation noise
ROUNDS = 3
SIMULATIONS = 4 * ROUNDS + 1


def calibrate(dyads: int, seed: int, advance: Callable[[int], None] = lambda runs: None) -> Row:
    """Returns the best population met. Each point is a costly and noisy simulation, so it takes a few wide steps."""
    low, high = np.array([bounds.search for bounds in Population.bounds().values()]).T
    tried = []

    def misses(point: np.ndarray) -> np.ndarray:
        population = Population(*point.round(3))
        trials = simulate([partial(make_agent, "ble", skill=population)], dyads, seed, purpose="fitting").trials
        reached = {name: float(values.mean()) for name, values in summaries(trials).items()}
        errors = np.array([reached[name] - goal for name, goal in PUBLISHED.items()]) / _TOLERANCES
        tried.append((errors @ errors, population, reached))
        advance(1)
        return errors

    point = _START
    for _ in range(ROUNDS):
        errors = misses(point)
        slopes = np.column_stack([misses(point + step) - errors for step in np.diag(_STEPS)])
        move = lsqr(slopes, -errors, damp=0.1**0.5, atol=1e-12, btol=1e-12)[0]
        point = np.clip(point + move * _STEPS, low, high - _STEPS)
    misses(point)
    _, population, reached = min(tried, key=lambda each: each[0])
    return {"population": asdict(population), "dyads": dyads, "seed": seed, "reached": reached}
