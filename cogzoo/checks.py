"""Argument checks whose errors name the value and what would be valid."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any


def one_of(name: str, value: Any, choices: Collection[Any]) -> None:
    if not any(isinstance(value, str) == isinstance(choice, str) and value == choice for choice in choices):
        raise ValueError(f"Unknown {name} {value!r}. Choose from: {', '.join(map(str, choices))}.")


def whole(name: str, value: Any, low: int, high: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}.")


def number(name: str, value: Any, low: float, high: float, why: str = "") -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        reason = f": {why}" if why else ""
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}{reason}.")


def known(kind: str, names: Iterable[str], valid: Collection[str]) -> None:
    for name in names:
        if not valid:
            raise ValueError(f"Unknown {kind} {name!r}. There are none to set.")
        one_of(kind, name, valid)
