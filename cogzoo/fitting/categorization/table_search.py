"""Fitting an observer by Fisher scoring on simulated tables of responses, which also gives its intervals.

Simulations on either side of a point give the table's slopes, and the next point is the best under that linear
model. Confidence is measured in quantiles, so the boundaries follow it as the other parameters move.
"""

from typing import NamedTuple, Protocol, cast

import numpy as np
from scipy.special import expit, logit

from cogzoo.compiled import Array
from cogzoo.fitting import uncertainty
from cogzoo.fitting.categorization.local_model import LocalModel, chances_and_scores, minimise
from cogzoo.fitting.categorization.report import A_TIE, NO_LIMIT, Report, best_report
from cogzoo.fitting.search import spread_out
from cogzoo.fitting.space import Space
from cogzoo.fitting.uncertainty import Uncertainty
from cogzoo.models import Observer
from cogzoo.models.observer import SensoryNoise, boundary_names
from cogzoo.models.parameters import Parameters

_ROUGH, _FOR_INTERVALS, _FINE, _LAST = 0.3, 0.6, 1.0, 2.5  # sizes of a simulation
_QUANTILES, _EDGES, _LAST_EDGES = np.linspace(0, 1, 41), 63, 255


class Tables(Protocol):
    """A participant's trials. Those with the same stimulus and response may share a row."""

    ratings: Array  # each row's level, from 0
    counts: Array  # each row's trials that count
    is_exact: bool

    def cdf(self, parameters: Parameters, size: float, seed: int, edges: Array | int) -> tuple[Array, Array]:
        """As `ResponseTables.cdf`, at these edges or at about so many of its own choice."""


class _Pace(NamedTuple):
    step: float  # for slopes, as a share of each range
    stiffness: float  # which keeps noise from moving a parameter that hardly matters
    slack: float  # by how much a move may seem worse, since the slopes are surer than a comparison is
    worthwhile: float  # the least gain that is worth another round
    rounds: int


_SIMULATED, _EXACT = _Pace(0.04, 15.0, 1.0, 0.4, 6), _Pace(0.002, 0.5, 0.0, 0.01, 30)


class _Place(NamedTuple):
    point: Array
    table: Array  # (rows, quantiles)
    edges: Array  # the confidence at each quantile
    cost: float
    report: Array  # the best shares of the levels, and the lapse rate


class TableSearch:
    def __init__(self, space: Space, tables: Tables, levels: int, chance: float, seed: int) -> None:
        self.tables, self.chance, self.seed, self.boundaries = tables, chance, seed, boundary_names(levels)
        limited = space.fixed.keys() | space.ranges.keys()
        # A boundary with limits is searched as any other parameter is, and not as a quantile.
        self.by_quantile, self.lapses = not limited & set(self.boundaries), space.range_of("lapse")
        self.report_is_free = self.by_quantile and "lapse" not in limited
        self.space = space.without(["lapse", *self.boundaries] if self.by_quantile else ["lapse"])
        self.pace = _EXACT if tables.is_exact else _SIMULATED
        shares = np.bincount(tables.ratings, tables.counts, levels)[:-1] / tables.counts.sum()
        even = np.full(levels - 1, 1 / levels)
        # A level that was never used gets no share, and the highest that was used gets all that is left.
        is_highest = np.arange(levels - 1) == tables.ratings[tables.counts > 0].max()
        low, high = (1.0 * is_highest, 1.0 * (shares > 0)) if self.by_quantile else (even, even)
        self._low, self._high = np.append(low, self.lapses[0]), np.append(high, self.lapses[1])
        self._first_report = np.append(shares, 0.02).clip(self._low, self._high)

    def fit(self, starts: int, guess: Parameters) -> Parameters:
        """The starts share `guess`, and differ in the model's own process."""
        point = self.space.point(guess)
        if not self.by_quantile:
            free = TableSearch(
                self.space.without(self.boundaries), self.tables, len(self.boundaries) + 1, self.chance, self.seed
            )
            point = self._climb(self.space.point(free.fit(starts, guess)), _FINE, 3 * self.pace.rounds).point
        elif len(point):
            point = self._climb(self._best_start(point, starts), _FINE, self.pace.rounds).point
        parameters = self.space.parameters(point)
        edges, table = self.tables.cdf(parameters, _LAST, self.seed + 1, self._edges(parameters, _LAST_EDGES))
        if not self.by_quantile:
            return parameters | {"lapse": float(self._best_report(table)[1][-1])}
        return parameters | self._report_at_edges(table).parameters(edges)

    def rough_fit(self, guess: Parameters) -> Parameters:
        """Without the boundaries and the lapse rate."""
        point = self.space.point(guess)
        return self.space.parameters(self._climb(point, _ROUGH, 3).point if len(point) else point)

    def has_a_tie(self, parameters: Parameters) -> bool:
        """Whether a boundary would have to part runs of equal confidence there."""
        edges, table = self._simulate(self.space.point(parameters), _ROUGH, self.seed)
        return self.by_quantile and self._splits_a_tie(table, self._best_report(self._by_quantiles(edges, table)[0])[1])

    def _best_start(self, point: Array, starts: int) -> Array:
        own = self.space.model_class.bounds().keys() - SensoryNoise.bounds().keys()
        is_process = np.isin(self.space.names, list(own))
        if not is_process.any():
            return point
        points = np.tile(point, (starts, 1))
        points[1:, is_process] = 0.3 + 0.6 * spread_out(int(is_process.sum()), starts - 1, self.seed)
        ends = [self._climb(each, _ROUGH, self.pace.rounds // 3).point for each in points]
        return min(ends, key=lambda end: self._visit(end, _FINE, self.seed).cost) if starts > 1 else ends[0]

    def _climb(self, point: Array, size: float, rounds: int) -> _Place:
        place, reach = self._visit(point, size, self.seed), 0.2
        for _ in range(rounds):
            slopes, _ = self._slopes(place, _ROUGH, self.seed, both_sides=size > _ROUGH)  # they need less precision
            tried, expected = self._move(place, slopes, reach, size)
            if tried.cost > expected + self.pace.slack:  # a second, shorter move leads back onto a curved ridge
                tried = min(tried, self._move(tried, slopes, reach / 3, size)[0], key=lambda each: each.cost)
            is_done = place.cost - expected < self.pace.worthwhile
            if tried.cost > place.cost - 0.25 * (place.cost - expected):
                reach /= 2.5
            if tried.cost < place.cost + self.pace.slack:
                place = tried
            if is_done:
                break
        return place

    def _move(self, place: _Place, slopes: Array, reach: float, size: float) -> tuple[_Place, float]:
        """The best place within reach by the linear model, and the cost that it expected there."""
        count = len(place.point)
        low = np.append(np.maximum(-place.point, -reach), self._low)
        high = np.append(np.minimum(1 - place.point, reach), self._high)
        start = np.append(np.zeros(count), place.report)
        expected, variables = minimise(self._local(place.table, slopes), start, low, high, self.pace.stiffness)
        return self._visit((place.point + variables[:count]).clip(0, 1), size, self.seed), expected

    def _local(self, table: Array, slopes: Array) -> LocalModel:
        return LocalModel(table, slopes, self.tables.ratings, self.tables.counts, self.chance)

    def _best_report(self, table: Array) -> tuple[float, Array]:
        return minimise(self._local(table, np.empty((0, *table.shape))), self._first_report, self._low, self._high, 0.0)

    def _edges(self, parameters: Parameters, count: int) -> Array | int:
        return count if self.by_quantile else np.array([parameters[name] for name in self.boundaries])

    def _simulate(self, point: Array, size: float, seed: int) -> tuple[Array, Array]:
        parameters = self.space.parameters(point)
        return self.tables.cdf(parameters, size, seed, self._edges(parameters, _EDGES))

    def _by_quantiles(self, edges: Array, table: Array) -> tuple[Array, Array]:
        """The table at evenly spaced quantiles of confidence, and the confidence there."""
        if not self.by_quantile:
            return np.ascontiguousarray(table), edges
        overall = self.tables.counts @ table
        columns = np.interp(_QUANTILES * overall[-1], overall, np.arange(len(overall)))
        left = columns.astype(int).clip(0, len(overall) - 2)
        table = table[:, left] + (columns - left) * (table[:, left + 1] - table[:, left])
        return np.ascontiguousarray(table, float), np.interp(columns - 1, np.arange(len(edges)), self._unbounded(edges))

    def _visit(self, point: Array, size: float, seed: int) -> _Place:
        edges, table = self._simulate(point, size, seed)
        smooth, quantiles = self._by_quantiles(edges, table)
        cost, report = self._best_report(smooth)
        if self.by_quantile and self._splits_a_tie(table, report):
            cost = max(cost, self._report_at_edges(table).cost)
        return _Place(point, smooth, quantiles, cost, report)

    def _splits_a_tie(self, table: Array, report: Array) -> bool:
        """No boundary can part runs of equal confidence, as when it has rounded to 1, although a quantile can."""
        overall = self.tables.counts @ table
        above = np.searchsorted(overall, report[:-1].cumsum() * overall[-1]).clip(1, len(overall) - 1)
        return bool((overall[above] - overall[above - 1] > A_TIE * overall[-1]).any())

    def _report_at_edges(self, table: Array) -> Report:
        trials = np.repeat(np.arange(len(table)), self.tables.counts.astype(int))
        return best_report(table[trials], self.tables.ratings[trials], self.chance, len(self._low), self.lapses)

    def _slopes(self, place: _Place, size: float, seed: int, both_sides: bool = True) -> tuple[Array, Array]:
        """Of the table and of its edges."""
        tables, edges = np.empty((len(place.point), *place.table.shape)), np.empty((len(place.point), len(place.edges)))
        for axis, (below, above) in enumerate(uncertainty.neighbours(place.point, self.pace.step)):
            if not both_sides:
                below, above = (place.point, above) if place.point[axis] < 0.5 else (below, place.point)
            low, high = (
                (place.table, place.edges)
                if end is place.point
                else self._by_quantiles(*self._simulate(end, size, seed))
                for end in (below, above)
            )
            width = above[axis] - below[axis]
            tables[axis], edges[axis] = (high[0] - low[0]) / width, (high[1] - low[1]) / width
        return tables, edges

    def uncertainty(self, parameters: Parameters) -> Uncertainty:
        point, scores, edge_slopes = self.space.point(parameters), [], []
        count, place = len(point), self._visit(point, _LAST, self.seed + 1)
        for seed in range(self.seed + 2, self.seed + (3 if self.tables.is_exact else 4)):
            slopes, of_edges = self._slopes(place, _FOR_INTERVALS, seed)
            scores.append(chances_and_scores(self._local(place.table, slopes), np.append(0 * point, place.report))[1])
            edge_slopes.append(of_edges)
        is_free = np.append(np.ones(count), self._low < self._high)
        covariances = uncertainty.covariance(scores[0] * is_free, scores[-1] * is_free, self.tables.counts)
        intervals, ridges = uncertainty.uncertainty(self.space, point, covariances[:count, :count])
        if self.by_quantile:
            intervals |= self._boundary_intervals(parameters, place, np.mean(edge_slopes, axis=0), covariances)
        if is_free[-1]:
            ends = parameters["lapse"] + uncertainty.Z * covariances[-1, -1] ** 0.5 * np.array([-1, 1])
            intervals["lapse"] = ends.clip(*self.lapses).tolist()
        return Uncertainty(intervals, ridges)

    def _boundary_intervals(
        self, parameters: Parameters, place: _Place, edge_slopes: Array, covariances: Array
    ) -> dict[str, list[float]]:
        """By the delta method: a boundary is the confidence at its quantile."""
        intervals, count, steepness = {}, len(place.point), np.gradient(place.edges, _QUANTILES)
        for level, (name, quantile) in enumerate(zip(self.boundaries, place.report.cumsum(), strict=False), 1):
            slope = np.zeros(len(covariances))
            slope[:count] = [np.interp(quantile, _QUANTILES, each) for each in edge_slopes]
            slope[count : count + level] = np.interp(quantile, _QUANTILES, steepness)
            reach = min(uncertainty.Z * float(slope @ covariances @ slope) ** 0.5, 100.0)
            low, high = self._bounded(self._unbounded(np.array(parameters[name])) + np.array([-reach, reach])).tolist()
            intervals[name] = [min(low, parameters[name]), max(high, parameters[name])]
        return intervals

    @property
    def _is_a_probability(self) -> bool:
        return cast(Observer, self.space.model_class).highest_boundary == 1

    def _unbounded(self, confidence: Array) -> Array:
        confidence = np.asarray(confidence, float)
        return logit(confidence.clip(1e-9, 1 - 1e-15)) if self._is_a_probability else np.log(confidence.clip(1e-9))

    def _bounded(self, values: Array) -> Array:
        return expit(values) if self._is_a_probability else np.minimum(np.exp(values), NO_LIMIT)
