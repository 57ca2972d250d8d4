"""The likelihood near one simulation, in which a table of responses changes linearly with the parameters.

Its variables are the moves of those parameters, the share of each level of confidence but the last, and the lapse rate.
"""

from typing import NamedTuple

import numpy as np

from cogzoo.compiled import Array, jit

_LEAST = 1e-9


class LocalModel(NamedTuple):
    table: Array  # (rows, columns): the chance of the row's choice with confidence up to evenly spaced quantiles
    slopes: Array  # (parameters, rows, columns)
    ratings: Array  # each row's level, from 0
    counts: Array  # each row's trials
    chance: float


@jit
def chances_and_scores(model: LocalModel, variables: Array) -> tuple[Array, Array]:
    """Each row's probability, and the slopes of its logarithm."""
    size, spans, lapse = len(model.slopes), model.table.shape[1] - 1, variables[-1]
    places = np.zeros(len(variables) - size + 1)
    for level in range(1, len(places)):
        places[level] = min(places[level - 1] + variables[size + level - 1], 1.0)
    places[-1] = 1.0
    chances, scores = np.empty(len(model.ratings)), np.zeros((len(model.ratings), len(variables)))
    for row in range(len(chances)):
        p = 0.0
        for side in range(2):
            cut, sign = model.ratings[row] + side, 2.0 * side - 1
            column = min(int(places[cut] * spans), spans - 1)
            past, left, right = places[cut] * spans - column, model.table[row, column], model.table[row, column + 1]
            for index in range(size):
                on_left, on_right = model.slopes[index, row, column], model.slopes[index, row, column + 1]
                left, right = left + variables[index] * on_left, right + variables[index] * on_right
                scores[row, index] += sign * (on_left + past * (on_right - on_left))
            p += sign * (left + past * (right - left))
            for level in range(cut if places[cut] < 1 else 0):
                scores[row, size + level] += sign * spans * (right - left)
        chances[row] = max((1 - lapse) * max(p, 0.0) + lapse * model.chance, _LEAST)
        for index in range(len(variables) - 1):
            scores[row, index] *= (1 - lapse) / chances[row] if p >= 0 else 0.0
        scores[row, -1] = (model.chance - max(p, 0.0)) / chances[row]
    return chances, scores


@jit
def minimise(model: LocalModel, start: Array, low: Array, high: Array, stiffness: float) -> tuple[float, Array]:
    """The least negative log-likelihood and its variables, by damped Fisher scoring. A move costs by `stiffness`."""
    variables, count, damping = start.copy(), len(start), 1e-3
    cost, scores = _cost(model, variables, stiffness)
    for _ in range(40):
        gradient, information = np.zeros(count), np.zeros((count, count))
        for row in range(len(scores)):
            for i in range(count):
                gradient[i] += model.counts[row] * scores[row, i]
                for j in range(count):
                    information[i, j] += model.counts[row] * scores[row, i] * scores[row, j]
        for i in range(count):
            if i < len(model.slopes):
                gradient[i] -= stiffness * variables[i]
                information[i, i] += stiffness
            information[i, i] += damping * information[i, i] + 1e-6
            if variables[i] == (high[i] if gradient[i] > 0 else low[i]):  # it presses against its limit
                information[i, i] = 1e30
        tried = variables + np.linalg.solve(information, gradient)
        for i in range(count):
            tried[i] = min(max(tried[i], low[i]), high[i])
        tried_cost, tried_scores = _cost(model, tried, stiffness)
        gain = cost - tried_cost
        if gain > 0:
            variables, cost, scores, damping = tried, tried_cost, tried_scores, damping / 5
        else:
            damping = max(damping * 5, 0.02)
        if abs(gain) < 2e-3 and (damping < 0.1 or damping > 100):
            break
    return cost, variables


@jit
def _cost(model: LocalModel, variables: Array, stiffness: float) -> tuple[float, Array]:
    chances, scores = chances_and_scores(model, variables)
    cost = 0.0
    for row in range(len(chances)):
        cost -= model.counts[row] * np.log(chances[row])
    for index in range(len(model.slopes)):
        cost += stiffness / 2 * variables[index] ** 2
    return cost, scores
