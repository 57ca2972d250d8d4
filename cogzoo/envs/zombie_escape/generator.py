"""New conditions, for testing how an agent generalises."""

import numpy as np

from cogzoo import checks
from cogzoo.envs.zombie_escape.conditions import CONDITIONS, Condition
from cogzoo.envs.zombie_escape.control.solver import best_retreat, dashing_margin
from cogzoo.envs.zombie_escape.task import ZombieEscape

SLACK = 20.0  # pixels by which a generated condition can be won


def generate_conditions(count: int, seed: int) -> list[Condition]:
    """Distinct conditions around the original twenty, each winnable and each lost by two dashers."""
    checks.whole("count", count, 1, 10_000)
    checks.whole("seed", seed, 0)
    task, random = ZombieEscape(), np.random.default_rng(seed)
    found: list[Condition] = []
    seen = set(CONDITIONS.values())
    while len(found) < count:
        dx, dy, dv, zombie_x = random.integers([-50, 25, -35, 620], [50, 90, 35, 900], endpoint=True).tolist()
        condition = Condition(dx, dy, dv / 100, zombie_x, f"G{len(found) + 1}")
        if condition in seen or dashing_margin(task, condition) <= 0:
            continue
        seen.add(condition)
        if any(best_retreat(task, condition, baiter)[1] <= -SLACK for baiter in range(2)):
            found.append(condition)
    return found
