"""A model's free parameters as a unit cube."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.models import Model
from cogzoo.models.parameters import Bounds, Parameters, Span


class Further(NamedTuple):
    """A parameter that the data call for, and that is no field of the model."""

    default: float
    bounds: Bounds


class Space:
    """`names` are searched, in their own ranges or in those of `ranges`. The parameters in `fixed` are held."""

    def __init__(
        self,
        model_class: type[Model],
        names: Iterable[str],
        further: Mapping[str, Further] | None = None,
        fixed: Mapping[str, float] | None = None,
        ranges: Mapping[str, Span] | None = None,
    ) -> None:
        self.model_class, self.names, self.further = model_class, list(names), dict(further or {})
        self.fixed, self.ranges = dict(fixed or {}), dict(ranges or {})
        self.bounds = model_class.bounds() | {name: each.bounds for name, each in self.further.items()}
        spans = np.array([self.range_of(name) for name in self.names], float).reshape(-1, 2)
        self.logs = np.array([self.bounds[name].log for name in self.names], bool) & (spans[:, 0] > 0)
        self.low, self.high = self._scaled(spans[:, 0]), self._scaled(spans[:, 1])
        # The user's numbers are the parameter's own, also where the search would move another quantity.
        self._as_given = [name for name in self.fixed | self.ranges if model_class.to_search({name: 1.0})[name] != 1]

    def __len__(self) -> int:
        return len(self.names)

    def range_of(self, name: str) -> Span:
        """For a fixed parameter, its value twice."""
        if name in self.fixed:
            return self.fixed[name], self.fixed[name]
        return self.ranges.get(name) or self.bounds[name].search or self.model_class.search_range(name) or (0, 0)

    def without(self, names: Collection[str]) -> Space:
        fixed = {name: value for name, value in self.fixed.items() if name not in names}
        ranges = {name: span for name, span in self.ranges.items() if name not in names}
        return Space(self.model_class, [name for name in self.names if name not in names], self.further, fixed, ranges)

    def limited(self, fixed: Mapping[str, float], ranges: Mapping[str, Sequence[float]]) -> Space:
        """With these parameters held, and those searched in other ranges."""
        unsearched = [name for name in self.model_class.bounds() if not self.model_class.search_range(name)]
        checks.known(
            "parameter of this fit:", [*fixed, *ranges], list(dict.fromkeys([*self.names, *self.fixed, *unsearched]))
        )
        for name, values in ({name: [value] for name, value in fixed.items()} | dict(ranges)).items():
            for value in values:
                checks.number(name, value, *self.bounds[name].valid)
        names = [name for name in dict.fromkeys([*self.names, *ranges]) if name not in fixed]
        held = {name: value for name, value in self.fixed.items() if name not in ranges} | dict(fixed)
        spans = self.ranges | {name: (low, high) for name, (low, high) in ranges.items()}
        return Space(self.model_class, names, self.further, held, spans)

    def _scaled(self, values: Sequence[float] | Array) -> Array:
        scaled = np.array(values, float)
        scaled[self.logs] = np.log(np.maximum(scaled[self.logs], 1e-300))
        return scaled

    def values(self, points: Array) -> Array:
        """The searched values at a point, or at each of several."""
        values = self.low + np.clip(points, 0, 1) * (self.high - self.low)
        return np.exp(values, where=self.logs, out=values)

    def parameters(self, point: Array) -> Parameters:
        """With the fixed ones."""
        searched = {}
        for name, value in zip(self.names, self.values(point).tolist(), strict=True):
            low, high = self.ranges.get(name) or self.bounds[name].valid
            searched[name] = min(max(value, low), high)  # rounding can pass a bound that both ranges share
        searched |= self.fixed
        return self.model_class.from_search(searched) | {name: searched[name] for name in self._as_given}

    def point(self, parameters: Parameters | None = None) -> Array:
        """Parameters that are not given take their defaults."""
        named = {name: (parameters or {}).get(name, self._default(name)) for name in self.names} | self.fixed
        searched = self.model_class.to_search(named) | {name: named[name] for name in self._as_given}
        return np.clip(
            (self._scaled([searched[name] for name in self.names]) - self.low) / (self.high - self.low), 0, 1
        )

    def _default(self, name: str) -> float:
        default = self.further[name].default if name in self.further else getattr(self.model_class, name)
        return sum(self.range_of(name)) / 2 if default is None else default

    def at_bound(self, parameters: Parameters) -> list[str]:
        """Of the parameters whose search range is declared."""
        at_edge = np.abs(self.point(parameters) - 0.5) > 0.499
        return [name for name, there in zip(self.names, at_edge, strict=True) if there and self.bounds[name].search]
