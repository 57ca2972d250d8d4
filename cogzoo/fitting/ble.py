"""Finding BLE's best parameters. Its likelihood has many local optima, and each evaluation is costly.

Given the six parameters of the prior, the other three are a logistic regression. So the search runs over the prior
alone: from many starts with a rough and cheap `p_win`, and then from the best of those with the accurate one.
"""

import math

import numpy as np
from scipy.optimize import minimize

from cogzoo.compiled import Array, jit, kernel
from cogzoo.fitting.search import spread_out
from cogzoo.fitting.space import Space
from cogzoo.models import BLE
from cogzoo.models.parameters import Parameters
from cogzoo.models.roles import p_wins, unknown_chances

_SCATTERED = 256
_ROUNDS = ((20, 5), (8, 8), (4, 10))  # how many of the best points go on, and for how many iterations
_STEP = 1e-4
_PRIOR, _CHOICE_RULE = list(BLE.bounds())[:6], list(BLE.bounds())[6:]


class _Search:
    def __init__(self, space: Space, known: Array, choices: Array) -> None:
        self.prior_space = space.without(_CHOICE_RULE)
        self.free = [_PRIOR.index(name) for name in self.prior_space.names]
        self.prior = np.array([space.fixed.get(name, 0.0) for name in _PRIOR])
        self.known, self.signs, self.sides = known, 1.0 - 2 * choices, known["last_side"].astype(float)
        self.limits = np.array([space.range_of(name) for name in _CHOICE_RULE], float)

    def advantages(self, point: Array, rough: bool) -> Array:
        """The top player's chance of a win as the baiter, less the bottom one's."""
        self.prior[self.free] = self.prior_space.values(point)
        chances = p_wins(tuple(self.prior), self.known, rough, unknown_chances())
        return chances[:, 0] - chances[:, 1]

    def regression(self, advantages: Array) -> tuple[float, Array, Array]:
        return _regress(advantages, self.sides, self.signs, self.limits)

    def cost(self, point: Array, rough: bool) -> float:
        return self.regression(self.advantages(point, rough))[0]

    def descend(self, start: Array, rough: bool, iterations: int) -> tuple[float, Array]:
        def cost_and_gradient(point: Array) -> tuple[float, Array]:
            advantages = self.advantages(point, rough)
            cost, _, slopes = self.regression(advantages)
            steps = np.where(point > 0.5, -_STEP, _STEP)
            changes = [self.advantages(point + step, rough) - advantages for step in np.diag(steps)]
            return cost, np.array(changes) @ slopes / steps

        options = {"ftol": 1e-5, "maxiter": iterations, "maxfun": iterations + 2}
        result = minimize(
            cost_and_gradient, start, method="L-BFGS-B", jac=True, bounds=[(0, 1)] * len(start), options=options
        )
        return result.fun, result.x

    def best_first(self, starts: list[Array], rough: bool, iterations: int) -> list[Array]:
        descents = [self.descend(start, rough, iterations) for start in starts]
        return [point for _, point in sorted(descents, key=lambda descent: descent[0])]


def search_ble(space: Space, known: Array, choices: Array, starts: int, effort: float, seed: int) -> Parameters:
    """`effort` scales the rough search, and `starts` of its optima are refined."""
    search = _Search(space, known, choices)
    best = _best_prior(search, starts, effort, seed) if len(search.prior_space) else np.empty(0)
    choice_rule = search.regression(search.advantages(best, rough=False))[1]
    return search.prior_space.parameters(best) | dict(zip(_CHOICE_RULE, choice_rule.tolist(), strict=True))


def _best_prior(search: _Search, starts: int, effort: float, seed: int) -> Array:
    # Optima often lie on a bound, so some points start there.
    scattered = (1.2 * spread_out(len(search.prior_space), math.ceil(_SCATTERED * effort), seed) - 0.1).clip(0, 1)
    points = [search.prior_space.point(), *sorted(scattered, key=lambda point: search.cost(point, rough=True))]
    left_behind: list[Array] = []
    for count, iterations in _ROUNDS:
        points, count = _distinct(points), math.ceil(count * effort)
        left_behind = points[count:] + left_behind
        points = search.best_first(points[:count], True, iterations)
    points.sort(key=lambda point: search.cost(point, rough=False))
    best, *_ = search.best_first(_distinct(points + left_behind)[:starts], False, 2)
    return search.descend(best, False, 18)[1]


def _distinct(points: list[Array]) -> list[Array]:
    """Without those that lie close to an earlier one."""
    table = np.array(points)
    return [point for index, point in enumerate(points) if (np.abs(table[:index] - point).max(1) > 0.1).all()]


@jit
def _regress(advantages: Array, sides: Array, signs: Array, limits: Array) -> tuple[float, Array, Array]:
    """The least cost, its beta, top bias and stay bias, and the cost's slope in each trial's advantage.

    Damped Fisher scoring, in which a parameter that presses against its limit is held there.
    """
    rule, chances, tried = np.array([1.0, 0.0, 0.5]), np.empty(len(signs)), np.empty(3)
    for i in range(3):
        rule[i] = min(max(rule[i], limits[i, 0]), limits[i, 1])
    cost, damping = _cost(rule, advantages, sides, signs, chances), 1e-3
    for _ in range(50):
        gradient, information = np.zeros(3), np.zeros((3, 3))
        for t in range(len(signs)):
            slopes = (advantages[t] + rule[1] + rule[2] * sides[t], rule[0], rule[0] * sides[t])
            for i in range(3):
                gradient[i] += (1 - chances[t]) * signs[t] * slopes[i]
                for j in range(3):
                    information[i, j] += chances[t] * (1 - chances[t]) * slopes[i] * slopes[j]
        for i in range(3):
            information[i, i] += damping * information[i, i] + 1e-9
            if rule[i] == limits[i, 1 if gradient[i] > 0 else 0]:
                information[i, i] = 1e30
        move = np.linalg.solve(information, gradient)
        for i in range(3):
            tried[i] = min(max(rule[i] + move[i], limits[i, 0]), limits[i, 1])
        gain = cost - _cost(tried, advantages, sides, signs, chances)
        if gain > 0:
            rule, tried, cost, damping = tried, rule, cost - gain, damping / 10
        else:
            damping = max(damping * 10, 0.1)
            _cost(rule, advantages, sides, signs, chances)
        if abs(gain) < 1e-7:
            break
    return cost, rule, (chances - 1) * signs * rule[0]


@kernel
def _cost(rule: Array, advantages: Array, sides: Array, signs: Array, chances: Array) -> float:
    """The negative log-likelihood. Each trial's probability is left in `chances`."""
    cost = 0.0
    for t in range(len(signs)):
        chances[t] = 1 / (1 + math.exp(-signs[t] * rule[0] * (advantages[t] + rule[1] + rule[2] * sides[t])))
        cost -= math.log(chances[t])
    return cost
