"""95% intervals from the Fisher information, and the ridges along which the data cannot tell parameters apart."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from cogzoo.compiled import Array
from cogzoo.fitting.space import Space
from cogzoo.models.parameters import Parameters

Z = 1.96
_WITHIN_RANGE = 4.0  # information that the search range gives: alone, it makes an interval of the whole range
_ON_A_RIDGE = 0.85  # the correlation of two estimates
_UNDETERMINED = 0.4  # a standard error, as a share of the range


class Uncertainty(NamedTuple):
    intervals: dict[str, list[float]]
    ridges: list[list[str]]  # parameters that trade off; one alone is not determined at all


def neighbours(point: Array, step: float) -> list[tuple[Array, Array]]:
    """For each axis, a point below and one above, inside the cube."""
    return [((point - move).clip(0, 1), (point + move).clip(0, 1)) for move in step * np.eye(len(point))]


def scores(chances: Callable[[Array], Array], point: Array, step: float) -> Array:
    """(trials, parameters): the slope of each trial's log-probability."""
    slopes = [(chances(above) - chances(below)) / (above - below).sum() for below, above in neighbours(point, step)]
    return np.column_stack(slopes) / np.maximum(chances(point), 1e-300)[:, None]


def covariance(first: Array, second: Array, counts: Array | float = 1.0) -> Array:
    """From two estimates of the scores. If they are simulated apart, their noise adds no information."""
    information = (first.T * counts) @ second
    sizes, directions = np.linalg.eigh((information + information.T) / 2)
    return (directions / (sizes.clip(0) + _WITHIN_RANGE)) @ directions.T


def uncertainty(space: Space, point: Array, covariances: Array) -> Uncertainty:
    """Intervals are symmetric on the scale of the search, and end at its bounds."""
    pairs, intervals = [[space.parameters(each) for each in pair] for pair in neighbours(point, 1e-4)], {}
    for axis, name in enumerate(space.names):
        slope = np.array([above[name] - below[name] for below, above in pairs])
        slope = slope if slope.any() else np.eye(len(point))[axis]
        move = Z * covariances @ slope / np.sqrt(slope @ covariances @ slope) * (slope != 0)
        intervals[name] = sorted(space.parameters(point + sign * move)[name] for sign in (-1, 1))
    return Uncertainty(intervals, ridges(space.names, covariances))


def ridges(names: Sequence[str], covariances: Array) -> list[list[str]]:
    errors = np.sqrt(np.diag(covariances))
    count, groups = connected_components(np.abs(covariances) > _ON_A_RIDGE * np.outer(errors, errors))
    members = [np.flatnonzero(groups == group).tolist() for group in range(count)]
    return [[names[at] for at in each] for each in members if len(each) > 1 or errors[each[0]] > _UNDETERMINED]


def from_chances(
    space: Space, parameters: Parameters, step: float, *estimates: Callable[[Parameters], Array]
) -> Uncertainty:
    """From each trial's probability: by one exact function, or by two independent simulations."""
    if not len(space):
        return Uncertainty({}, [])
    point = space.point(parameters)
    found = [scores(lambda at, chances=each: chances(space.parameters(at)), point, step) for each in estimates]  # type: ignore[misc]
    return uncertainty(space, point, covariance(found[0], found[-1]))
