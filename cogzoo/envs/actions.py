"""Reading actions strictly: whole numbers in range work, and nothing else is guessed at."""

import numpy as np

from cogzoo.compiled import Array, jit
from cogzoo.envs.game import Options

USUAL_TYPES = frozenset([int, np.int64])  # hot paths test for these before the full check


def read_action(action: object, n_actions: int) -> int:
    number = action[()] if isinstance(action, np.ndarray) else action
    if isinstance(number, bool) or not isinstance(number, (int, np.integer)) or not 0 <= number < n_actions:
        raise ValueError(f"An action must be one whole number from 0 to {n_actions - 1}, not {action!r}.")
    return int(number)


def read_indices(name: str, values: object, shape: tuple[int, ...], count: int) -> Array:
    array = np.asarray(values)
    if array.shape != shape or array.dtype.kind not in "iu":
        raise ValueError(
            f"{name} must be whole numbers from 0 to {count - 1} with shape {shape}, "
            f"not {array.dtype} with shape {array.shape}."
        )
    checked = np.ascontiguousarray(array, np.int64)
    if not _in_range(checked, count):
        wrong = array[(array < 0) | (array >= count)][0]
        raise ValueError(f"{name} must be whole numbers from 0 to {count - 1}, not {wrong}.")
    return checked


def read_option(options: Options, name: str, rows: int, count: int) -> Array:
    """A reset option that holds an index for each row, or one for all."""
    value = options[name]
    return read_indices(name, value if np.ndim(value) else [value] * rows, (rows,), count)


@jit
def _in_range(indices: Array, count: int) -> bool:
    fine = True
    for index in indices.flat:
        fine &= (index >= 0) & (index < count)
    return fine
