"""The columns of the table that has a row for every tick."""

import numpy as np

from cogzoo.compiled import Array
from cogzoo.envs.zombie_escape.observation import UNIT, Feature
from cogzoo.envs.zombie_escape.rules import CURE_X, MAX_TICKS, MIDDLE_Y


def tick_columns(top_views: Array, actions: Array) -> dict[str, Array]:
    """Where everyone was before a tick, from the top player's observations, and what both players did."""
    seen = top_views.T
    top_x = CURE_X - seen[Feature.TO_CURE] * (4 * UNIT)
    zombie_x = top_x + seen[Feature.ZOMBIE_DX] * UNIT
    return {
        "tick": np.rint(seen[Feature.TIME] * MAX_TICKS).astype(np.int16) + 1,
        "x_0": top_x,
        "x_1": zombie_x - seen[Feature.PARTNER_ZOMBIE_DX] * UNIT,
        "zombie_x": zombie_x,
        "zombie_y": MIDDLE_Y + (seen[Feature.ZOMBIE_DY] - seen[Feature.PARTNER_ZOMBIE_DY]) * (UNIT / 2),
        "target": (seen[Feature.CHASED] < 0).astype(np.int8),
        "alive_0": seen[Feature.ALIVE] > 0,
        "alive_1": seen[Feature.PARTNER_ALIVE] > 0,
        "action_0": actions[:, 0].astype(np.int8),
        "action_1": actions[:, 1].astype(np.int8),
    }
