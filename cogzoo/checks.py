"""Argument checks whose errors name the value and what would be valid."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real


class UnknownArgumentError(TypeError, ValueError):
    """Python raises `TypeError` for an unknown keyword, and libraries such as TorchRL rely on that."""


def one_of(name: str, value: object, choices: Collection[object]) -> None:
    """Raise `ValueError` unless `value` is among `choices`."""
    if not any(isinstance(value, str) == isinstance(choice, str) and value == choice for choice in choices):
        raise ValueError(f"Unknown {name} {value!r}. Choose from: {', '.join(map(str, choices))}.")


def flag(name: str, value: object) -> None:
    """Raise `ValueError` unless `value` is true or false."""
    one_of(f"value of {name}", value, [True, False])


def whole(name: str, value: object, low: int, high: float = math.inf) -> None:
    """Raise `ValueError` unless `value` is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}.")


def number(name: str, value: object, low: float, high: float, why: str = "") -> None:
    """Raise `ValueError` unless `value` is a number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        reason = f": {why}" if why else ""
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}{reason}.")


def known(kind: str, names: Iterable[str], valid: Collection[str]) -> None:
    """Raise `ValueError` unless every one of `names` is valid."""
    for name in names:
        if not valid:
            raise ValueError(f"Unknown {kind} {name!r}. There are none to set.")
        one_of(kind, name, valid)


def keywords(owner: str, names: Iterable[str], valid: Collection[str]) -> None:
    """As `known`, for the keyword arguments of an environment."""
    for name in names:
        if name not in valid:
            advice = f"Choose from: {', '.join(valid)}" if valid else "There are none to set"
            raise UnknownArgumentError(
                f"Unknown argument {name!r}. {advice}. ({owner} got an unexpected keyword argument {name!r})"
            )
