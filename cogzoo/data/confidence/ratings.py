"""Ratings on any scale, as levels of confidence from 1."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cogzoo.compiled import Array
from cogzoo.data.confidence.codes import listed
from cogzoo.models.observer import MAX_LEVELS
from cogzoo.support.table import Table, code_of

DEFAULT_BINS = 6
_RARE = 0.15  # of a column; what is more frequent is no mark of a missed trial


def read_ratings(table: Table, order: Sequence[str]) -> Array:
    """Numbers, with NaN where there is no rating."""
    codes, is_given = table.column("confidence").map(code_of, object), ~table.empty("confidence")
    if order:
        ratings = pd.Index(dict.fromkeys(map(code_of, order))).get_indexer(codes) + 1.0
        ratings[ratings == 0] = np.nan
    else:
        ratings = table.numbers_or_nan("confidence").round(9)
    words = is_given & ~np.isfinite(ratings)
    if words.sum() > _RARE * is_given.sum():
        raise ValueError(
            f"{table.source}: the order of the ratings {listed(sorted(set(codes[words])))} is not known. List all "
            "ratings from the lowest confidence to the highest, as in --confidence-order guess,sure."
        )
    return ratings if order else np.where(words | far_off(ratings, 1.5) | _are_negative_marks(ratings), np.nan, ratings)


def far_off(values: Array, gap: float) -> Array:
    """Where a value is rare, and lies `gap` times the others' range beyond them, as a mark such as 999 does."""
    distinct = np.unique(finite := values[np.isfinite(values)])
    if len(distinct) < 3:
        return np.zeros(len(values), bool)
    low, high = np.searchsorted(distinct, np.quantile(finite, [_RARE, 1 - _RARE], method="nearest"))
    while high - low < len(distinct) - 1:
        below = distinct[low] - distinct[low - 1] if low else np.inf
        above = distinct[high + 1] - distinct[high] if high + 1 < len(distinct) else np.inf
        if high > low and min(below, above) > gap * (distinct[high] - distinct[low]):
            break
        low, high = (low - 1, high) if below < above else (low, high + 1)
    return (values < distinct[low]) | (values > distinct[high])


def _are_negative_marks(ratings: Array) -> Array:
    """A scale that really goes below 0 passes through it, or mirrors its upper half."""
    negative, positive = np.unique(ratings[ratings < 0]), np.unique(ratings[ratings > 0])
    are_few = len(negative) <= (1 if 0 in ratings else 2) and len(negative) < len(positive)
    return (ratings < 0) & (are_few and np.mean(ratings < 0) < _RARE)


def folded(ratings: Array, choices: Array) -> Array | None:
    """For a scale that runs from "sure of one" to "sure of the other", the distances from its middle."""
    if len(ratings) < 50 or len(np.unique(ratings)) < 4 or set(np.unique(choices)) != {0, 1}:
        return None
    distances = ratings - (ratings.min() + ratings.max()) / 2
    agreement = np.mean(((distances > 0) == choices)[distances != 0])
    return np.abs(distances).round(9) if abs(agreement - 0.5) > 0.48 else None


def as_levels(table: Table, ratings: Array, people: Array, wanted: int | None) -> tuple[Array, int, str]:
    """Each rating's level, the number of levels, and the scale in words."""
    values, levels = np.unique(ratings, return_inverse=True)
    if len(values) < 2:
        raise ValueError(
            f"{table.source}: every rating is {values[0]:g}, so there is no confidence to model. If another column "
            "holds it, give --column confidence=NAME."
        )
    if len(values) <= (wanted or MAX_LEVELS):
        return levels + 1, len(values), f"{len(values)} levels of confidence ({listed([f'{v:g}' for v in values])})"
    count, own = wanted or DEFAULT_BINS, pd.Series(ratings).groupby(people)
    # Equal ratings share a level. Someone who used no more values than there are levels keeps them all apart.
    by_quantile = np.floor(count * (own.rank() - 0.5) / own.transform("size")) + 1
    levels = by_quantile.to_numpy(np.int64, copy=True)
    for rows in own.indices.values():
        used, which = np.unique(ratings[rows], return_inverse=True)
        if len(used) <= count:
            places, ranks = (count * (used - values[0]) / np.ptp(values)).astype(int), np.arange(len(used))
            levels[rows] = (np.maximum.accumulate((places - ranks).clip(0, count - len(used))) + ranks + 1)[which]
    scale = f"confidence from {values[0]:g} to {values[-1]:g}, cut into {count} levels at each participant's quantiles"
    return levels, count, scale
