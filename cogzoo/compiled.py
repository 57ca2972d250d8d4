"""The one way in which cogzoo compiles a function, and the types that kernels pass around."""

import zlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]
Record: TypeAlias = Any  # one element of a structured array; kernels read its fields as attributes

_Function = TypeVar("_Function", bound=Callable[..., Any])


def record_type(fields: Iterable[tuple[Any, ...]]) -> np.dtype:
    """A structured type for kernels. Its last field keeps numba from taking it for part of a longer one."""
    fields = list(fields)
    return np.dtype([*fields, (f"end_{zlib.crc32(repr(fields).encode())}", "u1")], align=True)


def field_names(dtype: np.dtype) -> tuple[str, ...]:
    """The fields that `record_type` was given."""
    return (dtype.names or ())[:-1]


_njit: Any = partial(numba.njit, error_model="numpy")


def jit(function: _Function) -> _Function:
    """Compile on first use and keep the result on disk."""
    try:
        return _njit(function, cache=True)
    except RuntimeError:  # no cache folder is writable
        return _njit(function)


def bound(kernel: Any, *arguments: Any, later: tuple[Any, ...] = ()) -> Callable[..., Any]:
    """A call with these first arguments that skips numba's dispatch, which is half the cost of a small kernel.

    Any further arguments must have exactly the types of the examples in `later`.
    """
    if hasattr(kernel, "compile"):  # it has none under NUMBA_DISABLE_JIT
        kernel = kernel.compile(tuple(map(numba.typeof, (*arguments, *later))))
    return partial(kernel, *arguments)


def inline(function: _Function) -> _Function:
    """For the small steps of a hot loop, where a call would cost as much as the work."""
    return _njit(function, forceinline=True)
