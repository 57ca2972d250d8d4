"""A large batch's step, shared among threads. Each game is on its own, so the results are those of one thread.

These are Python's threads. Once numba's own (`parallel=True`) have run, a forked worker that calls them is killed.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numba

from cogzoo.compiled import Array

ROWS_FOR_A_THREAD = 8192  # with fewer, waking the thread costs what it saves


def shares_of(count: int) -> list[slice]:
    """The rows of each thread. `NUMBA_NUM_THREADS` sets the most threads, and is by default the number of cores."""
    threads = max(min(numba.config.NUMBA_NUM_THREADS, count // ROWS_FOR_A_THREAD), 1)  # type: ignore[attr-defined]
    return [slice(*ends) for ends in pairwise(count * thread // threads for thread in range(threads + 1))]


def step_in_shares(steps: Sequence[tuple[Callable[..., int], slice]], *arrays: Array) -> int:
    """Call each step on its rows of the arrays, and add up what they return."""
    (own_step, own_rows), *others = steps
    pool = _pool(os.getpid())
    started = [pool.submit(step, *[array[rows] for array in arrays]) for step, rows in others]
    return own_step(*[array[own_rows] for array in arrays]) + sum(each.result() for each in started)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(thread_name_prefix="cogzoo")
