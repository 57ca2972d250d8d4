"""A model's free parameters as a unit cube."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from cogzoo.compiled import Array
from cogzoo.models import Model
from cogzoo.models.observer import PIVOT_CONTRAST, SensoryNoise
from cogzoo.models.parameters import Bounds

BOUNDARIES = ("b1", "b2", "b3")
SENSORY = tuple(SensoryNoise.bounds())


def free_parameters(model_class: type[Model], task: str) -> list[str]:
    names = [name for name, bounds in model_class.bounds().items() if bounds.search or name in BOUNDARIES]
    return [name for name in names if task == "gabor" or name not in SENSORY]


class Space:
    def __init__(self, model_class: Any, names: Iterable[str]) -> None:
        self.model_class, self.names = model_class, list(names)
        self.bounds = [self._bounds(name) for name in self.names]
        self.logs = np.array([bounds.log for bounds in self.bounds], bool)
        self.low, self.high = (self._scaled([bounds.search[end] for bounds in self.bounds]) for end in (0, 1))  # type: ignore[index]

    def __len__(self) -> int:
        return len(self.names)

    def _bounds(self, name: str) -> Bounds:
        bounds = self.model_class.bounds()[name]
        return bounds if bounds.search else bounds._replace(search=(0, self.model_class.highest_boundary))

    def _scaled(self, values: Any) -> Array:
        values = np.array(values, float)
        values[self.logs] = np.log(np.maximum(values[self.logs], 1e-300))
        return values

    def parameters(self, point: Array) -> dict[str, float]:
        values = self.low + np.clip(point, 0, 1) * (self.high - self.low)
        values[self.logs] = np.exp(values[self.logs])
        named = dict(zip(self.names, values.tolist(), strict=True))
        if "noise_gain" in named:
            named["noise_gain"] *= PIVOT_CONTRAST ** named["noise_exponent"]
        if named.keys() >= set(BOUNDARIES):
            named |= zip(BOUNDARIES, sorted(named[name] for name in BOUNDARIES), strict=True)
        return named

    def point(self, parameters: dict[str, float] | None = None) -> Array:
        """Parameters that are not given take their defaults."""
        named = {name: (parameters or {}).get(name, getattr(self.model_class, name)) for name in self.names}
        if "noise_gain" in named:
            named["noise_gain"] /= PIVOT_CONTRAST ** named["noise_exponent"]
        return np.clip((self._scaled(list(named.values())) - self.low) / (self.high - self.low), 0, 1)

    def at_bound(self, parameters: dict[str, float]) -> list[str]:
        edge = np.abs(self.point(parameters) - 0.5) > 0.499
        return [name for name, there in zip(self.names, edge, strict=True) if there and name not in BOUNDARIES]
