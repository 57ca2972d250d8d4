"""Timing several contenders in one run."""

import time
from collections.abc import Callable
from statistics import median

ROUNDS = 7
Stepper = Callable[[int], object]  # takes this many steps


def race(contenders: dict[str, Stepper], seconds: float) -> dict[str, float]:
    """Each one's median seconds a step. They take turns, so that a busy spell falls on all alike."""
    counts = {}
    for name, steps in contenders.items():
        counts[name] = 1
        # The faster of two, since the first may have compiled something.
        while min(timed(steps, counts[name]), timed(steps, counts[name])) < seconds / ROUNDS / 1.5:
            counts[name] *= 2
    times = [[timed(steps, counts[name]) / counts[name] for name, steps in contenders.items()] for _ in range(ROUNDS)]
    return {name: median(column) for name, column in zip(contenders, zip(*times, strict=True), strict=True)}


def timed(steps: Stepper, count: int) -> float:
    start = time.perf_counter()
    steps(count)
    return time.perf_counter() - start
