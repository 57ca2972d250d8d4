"""Named, bounded parameters."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

from cogzoo import checks

Span = tuple[float, float]


class Bounds(NamedTuple):
    valid: Span  # what the model accepts
    search: Span | None  # where fitting looks; None for a parameter that is not fitted
    log: bool  # whether fitting moves on a log scale


def parameter(default: float | None, valid: Span, search: Span | None = None, log: bool = False) -> Any:
    return field(default=default, metadata={"bounds": Bounds(valid, search, log)})


@dataclass(frozen=True)
class Model:
    def __post_init__(self) -> None:
        for name, bounds in self.bounds().items():
            value = getattr(self, name)
            if value is not None or getattr(type(self), name) is not None:
                checks.number(name, value, *bounds.valid)
                object.__setattr__(self, name, float(value))

    @classmethod
    def named(cls, parameters: dict[str, Any]) -> Self:
        checks.known(f"parameter of {cls.__name__}", parameters, [each.name for each in fields(cls)])
        return cls(**parameters)

    @classmethod
    def bounds(cls) -> dict[str, Bounds]:
        return {each.name: each.metadata["bounds"] for each in fields(cls) if "bounds" in each.metadata}
