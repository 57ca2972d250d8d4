"""How cogzoo compiles a function, and the types that kernels pass around."""

import logging
import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np
import numpy.typing as npt
from numba.core import event
from platformdirs import user_cache_path

from cogzoo.support.sources import source_digest

type Array = npt.NDArray[Any]
type Record = Any  # one element of a structured array; kernels read its fields as attributes
type Field = tuple[str, str] | tuple[str, str, int | tuple[int, ...]]  # of a NumPy record: name, type, shape


def record_type(fields: Iterable[Field]) -> np.dtype:
    """A structured type for kernels. Its last field keeps numba from taking it for part of a longer one."""
    fields = list(fields)
    return np.dtype([*fields, (f"end_{zlib.crc32(repr(fields).encode())}", "u1")], align=True)


def field_names(dtype: np.dtype) -> tuple[str, ...]:
    """The fields that `record_type` was given."""
    return (dtype.names or ())[:-1]


_njit: Callable[..., Any] = partial(numba.njit, error_model="numpy")
_config: Any = numba.config  # its attributes are made at run time


def jit[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function with numba on first use, and keep the result on disk until its sources change."""
    return _cached(function)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """As `jit`, and faster, for a function that creates no array. It may call `jit` functions that do."""
    return _cached(function, _nrt=False)


def vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    """As `jit`, but sums may be taken in another order, which lets a loop work on several values at once."""
    return _cached(function, fastmath={"reassoc", "contract", "nsz"})


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """For the small steps of a hot loop, where a call would cost as much as the work. They must create no array."""
    return _njit(function, forceinline=True, no_cfunc_wrapper=True)


def template[Function: Callable[..., Any]](function: Function) -> Function:
    """For a loop that takes compiled functions as arguments. It is pasted into its caller, which can then be cached."""
    return _njit(function, inline="always")


@cache
def without_gil[Function: Callable[..., Any]](compiled: Function) -> Function:
    """A twin of a `kernel` that lets other threads run meanwhile. A short call would only lose its turn by that."""
    function = getattr(compiled, "py_func", compiled)
    twin = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    twin.__qualname__ += "_without_gil"  # numba's cache goes by name
    return cast(Function, _cached(twin, _nrt=False, nogil=True))


def _cached[Function: Callable[..., Any]](function: Function, **options: object) -> Function:
    options, folder = {"_nrt": True} | options, _cache_folder(function.__module__)
    if folder is None:
        return _njit(function, **options)
    # numba notices changes to the function's own file only, so each state of its imports gets its own folder.
    chosen_by_user = _config.CACHE_DIR
    _config.CACHE_DIR = str(folder)
    try:
        return _njit(function, cache=True, **options)
    finally:
        _config.CACHE_DIR = chosen_by_user


def _cache_folder(module: str) -> Path | None:
    """None where nothing can be cached: the module has no file, or the folder cannot be written."""
    digest = source_digest(module)
    if digest is None:
        return None
    root = Path(_config.CACHE_DIR or user_cache_path("cogzoo") / "kernels")
    folder = root / (f"{digest}-boundscheck" if _config.BOUNDSCHECK else digest)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


def bound[Result](
    function: Callable[..., Result], *arguments: object, later: tuple[object, ...] = ()
) -> Callable[..., Result]:
    """A call with these first arguments that skips numba's dispatch, which is half the cost of a small kernel.

    Any further arguments must have exactly the types of the examples in `later`.
    """
    if hasattr(function, "compile"):  # it has none under NUMBA_DISABLE_JIT
        function = function.compile(tuple(map(numba.typeof, (*arguments, *later))))
    return partial(function, *arguments)


class _FirstCompilation(event.Listener):
    has_happened = False

    def on_start(self, started: event.Event) -> None:
        function = started.data["dispatcher"]
        if not self.has_happened and str(function.__module__).startswith("cogzoo.") and function.stats.cache_path:
            self.has_happened = True
            logging.getLogger("cogzoo").info("Compiling for this machine. It takes some seconds, the first time only.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompilation())
