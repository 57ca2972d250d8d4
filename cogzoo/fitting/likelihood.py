"""What fitting needs from a model and a task."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from numbers import Real
from typing import NamedTuple, Protocol

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.fitting.uncertainty import Uncertainty
from cogzoo.models.parameters import Parameters
from cogzoo.support.rows import Row

HELD_OUT = "held_out_of_this_fit"  # a column of trials that stay in the table, and that a fit must not count


@dataclass(frozen=True)
class Settings:
    """How to fit.

    Attributes:
        method: "fast", or "ibs" for inverse binomial sampling (PyIBS) inside PyBADS.
        starts: Starting points of the search. By default 3, or 1 with IBS.
        effort: Scales the number of simulations or, with IBS, the evaluations allowed.
        seed: Fixes every random draw.
        fix: Parameters to hold at these values.
        bounds: The lowest and highest value to search, for parameters whose own range does not suit.
    """

    method: str = "fast"
    starts: int | None = None
    effort: float = 1.0
    seed: int = 0
    fix: Mapping[str, float] = field(default_factory=dict)
    bounds: Mapping[str, Sequence[float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        checks.one_of("method", self.method, ["fast", "ibs"])
        if self.starts is None:
            object.__setattr__(self, "starts", 1 if self.method == "ibs" else 3)
        checks.whole("starts", self.starts, 1, 100)
        checks.number("effort", self.effort, 0.01, 100)
        checks.whole("seed", self.seed, 0)
        for name, value in self.fix.items():
            checks.number(name, value, -math.inf, math.inf)
        for name, span in self.bounds.items():
            is_pair = isinstance(span, list | tuple) and len(span) == 2 and all(isinstance(each, Real) for each in span)
            if not is_pair or not span[0] < span[1]:
                raise ValueError(f"The bounds of {name} must be a low and a higher number, not {span!r}.")
            if name in self.fix:
                raise ValueError(f"{name} cannot be fixed and have bounds too.")
        object.__setattr__(self, "fix", {name: float(value) for name, value in self.fix.items()})
        object.__setattr__(self, "bounds", {name: list(map(float, span)) for name, span in self.bounds.items()})

    def stored(self) -> Row:
        """As a fit's file holds them."""
        return {name: value for name, value in asdict(self).items() if value != {}}


class Score(NamedTuple):
    log_likelihood: float
    standard_error: float  # 0 where the likelihood is exact


class Prediction(NamedTuple):
    """Each has the shape (repeats, trials)."""

    responses: Array
    steps: Array | None = None  # that the model took, if it has a process


class Likelihood(Protocol):
    """One participant's trials under one model."""

    def fit(self, starts: int) -> Parameters:
        """The parameters of highest likelihood."""

    def score(self, parameters: Parameters, chosen: Array | None = None) -> Score:
        """Of all trials, or of those in the mask `chosen`."""

    def uncertainty(self, parameters: Parameters) -> Uncertainty:
        """Around the best parameters."""

    def predict(self, parameters: Parameters, repeats: int) -> Prediction:
        """Simulated responses to each trial, given what the participant really did before it."""
