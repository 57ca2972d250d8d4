"""What fitting needs from a model and a task."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.models.parameters import Parameters


@dataclass(frozen=True)
class Settings:
    """How to fit.

    Attributes:
        method: "fast", or "ibs" for inverse binomial sampling (PyIBS) inside PyBADS.
        starts: Starting points of the search. By default 3, or 1 with IBS.
        effort: Scales the number of simulations or, with IBS, the evaluations allowed.
        seed: Fixes every random draw.
    """

    method: str = "fast"
    starts: int | None = None
    effort: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        checks.one_of("method", self.method, ["fast", "ibs"])
        if self.starts is None:
            object.__setattr__(self, "starts", 1 if self.method == "ibs" else 3)
        checks.whole("starts", self.starts, 1, 100)
        checks.number("effort", self.effort, 0.01, 100)
        checks.whole("seed", self.seed, 0)


class Score(NamedTuple):
    log_likelihood: float
    standard_error: float  # 0 where the likelihood is exact


class Likelihood(Protocol):
    """One participant's trials under one model."""

    def fit(self, starts: int) -> Parameters:
        """The parameters of highest likelihood."""

    def score(self, parameters: Parameters, chosen: Array | None = None) -> Score:
        """Of all trials, or of those in the mask `chosen`."""
