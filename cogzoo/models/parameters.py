"""Named, bounded parameters."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from functools import cache
from typing import Any, NamedTuple, Self, cast

from cogzoo import checks

type Span = tuple[float, float]
type Parameters = dict[str, float]


class Bounds(NamedTuple):
    valid: Span  # what the model accepts
    search: Span | None  # where fitting looks; None for a parameter that is not fitted
    log: bool  # whether fitting moves on a log scale


def parameter(default: float | None, valid: Span, search: Span | None = None, log: bool = False) -> Any:
    """A field of a `Model`.

    Args:
        default: Its value unless another is given, and where fitting starts.
        valid: The lowest and highest value that the model accepts.
        search: The range in which fitting looks. Without one, the parameter is not fitted.
        log: Whether fitting moves on a logarithmic scale.
    """
    if search and not valid[0] <= search[0] < search[1] <= valid[1]:
        raise ValueError(f"search={search} must be a range within valid={valid}.")
    if search and log and search[0] <= 0:
        raise ValueError(f"With log=True, search={search} must lie above 0.")
    return field(default=default, metadata={"bounds": Bounds(valid, search, log)})


@dataclass(frozen=True)
class Model:
    """A model of people: a frozen dataclass whose fields are made by `parameter`."""

    def __post_init__(self) -> None:
        for name, bounds in self.bounds().items():
            value = getattr(self, name)
            if value is not None or getattr(type(self), name) is not None:
                checks.number(name, value, *bounds.valid)
                object.__setattr__(self, name, float(value))

    @classmethod
    def named(cls, parameters: Mapping[str, object]) -> Self:
        """As the constructor, with an error that lists the valid names."""
        checks.known(f"parameter of {cls.__name__}", parameters, [each.name for each in fields(cls)])
        return cls(**parameters)

    @classmethod
    def bounds(cls) -> dict[str, Bounds]:
        """Each parameter's valid range and search range."""
        return _bounds(cast(type, cls))

    @classmethod
    def search_range(cls, name: str) -> Span | None:
        return cls.bounds()[name].search

    @classmethod
    def to_search(cls, parameters: Parameters) -> Parameters:
        """The values that fitting moves, where those are not the parameters themselves."""
        return parameters

    @classmethod
    def from_search(cls, values: Parameters) -> Parameters:
        return values


@cache
def _bounds(model_class: type[Model]) -> dict[str, Bounds]:
    for ancestor in model_class.__mro__:
        if any(isinstance(value, Field) for value in vars(ancestor).values()):
            raise ValueError(f"{ancestor.__name__} has parameters, so it needs @dataclass(frozen=True) above it.")
    return {each.name: each.metadata["bounds"] for each in fields(model_class) if "bounds" in each.metadata}
