"""A model's free parameters as a unit cube."""

from collections.abc import Iterable, Sequence

import numpy as np

from cogzoo.compiled import Array
from cogzoo.models import Model
from cogzoo.models.parameters import Parameters


class Space:
    def __init__(self, model_class: type[Model], names: Iterable[str]) -> None:
        self.model_class, self.names = model_class, list(names)
        self.logs = np.array([model_class.bounds()[name].log for name in self.names], bool)
        ranges = np.array([model_class.search_range(name) for name in self.names], float).reshape(-1, 2)
        self.low, self.high = self._scaled(ranges[:, 0]), self._scaled(ranges[:, 1])

    def __len__(self) -> int:
        return len(self.names)

    def _scaled(self, values: Sequence[float] | Array) -> Array:
        scaled = np.array(values, float)
        scaled[self.logs] = np.log(np.maximum(scaled[self.logs], 1e-300))
        return scaled

    def values(self, points: Array) -> Array:
        """The searched values at a point, or at each of several."""
        values = self.low + np.clip(points, 0, 1) * (self.high - self.low)
        return np.exp(values, where=self.logs, out=values)

    def parameters(self, point: Array) -> Parameters:
        searched = {}
        for name, value in zip(self.names, self.values(point).tolist(), strict=True):
            low, high = self.model_class.bounds()[name].valid
            searched[name] = min(max(value, low), high)  # rounding can pass a bound that both ranges share
        return self.model_class.from_search(searched)

    def point(self, parameters: Parameters | None = None) -> Array:
        """Parameters that are not given take their defaults."""
        named = {name: (parameters or {}).get(name, getattr(self.model_class, name)) for name in self.names}
        searched = list(self.model_class.to_search(named).values())
        return np.clip((self._scaled(searched) - self.low) / (self.high - self.low), 0, 1)

    def at_bound(self, parameters: Parameters) -> list[str]:
        """Of the parameters whose search range is declared."""
        at_edge, bounds = np.abs(self.point(parameters) - 0.5) > 0.499, self.model_class.bounds()
        return [name for name, there in zip(self.names, at_edge, strict=True) if there and bounds[name].search]
