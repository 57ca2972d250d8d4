"""The parameters of a user's function or class."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping


def parameters_of(function: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    """Annotations stay text, because they may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.STRING).parameters
