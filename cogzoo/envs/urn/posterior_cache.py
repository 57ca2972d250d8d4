"""The same evidence recurs often, so a batch keeps its recent posteriors in a small hash table."""

import numpy as np

from cogzoo.compiled import Array, Record, inline
from cogzoo.models.urn import posterior_mean

_SLOTS = 8191  # a prime


def new_cache() -> Array:
    return np.zeros((_SLOTS, 2))  # each slot's key, or 0, and its posterior


@inline
def cached_p_red(game: Record, quadrature: Array, cache: Array) -> float:
    key = 1 + game.own_red + 64 * (game.kinds[0] + 131 * (game.kinds[1] + 131 * game.kinds[2]))
    slot = np.uint64(key) % np.uint64(_SLOTS)
    if cache[slot, 0] != key:
        cache[slot, 0], cache[slot, 1] = key, posterior_mean(game.own_red, game.kinds, quadrature)
    return cache[slot, 1]
