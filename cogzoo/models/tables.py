"""A user's own model of a table of trials, in any task. It has one of two methods.

`response_probabilities(trials)` gives an exact likelihood. It gets one participant's whole table in order, and
returns the probability of each response on each trial. `respond(trials, rng)` draws a response for each row. It gets
rows in any order and with repeats, unless the class sets `has_memory = True`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from cogzoo.compiled import Array

if TYPE_CHECKING:
    from pandas import DataFrame


def is_exact(model: object) -> bool:
    """Of a model or its class, as are the next two."""
    return hasattr(model, "response_probabilities")


def reads_tables(model: object) -> bool:
    return is_exact(model) or hasattr(model, "respond")


def needs_order(model: object) -> bool:
    return is_exact(model) or (hasattr(model, "respond") and getattr(model, "has_memory", False))


def response_probabilities(model: Any, trials: DataFrame, count: int) -> Array:
    name, shape = f"{type(model).__name__}.response_probabilities", (len(trials), count)
    with _naming_missing_columns(model, trials):
        table = np.asarray(model.response_probabilities(trials.copy(deep=False)), float)
    if table.shape != shape:
        raise ValueError(f"{name} must return the shape {shape}, which is (trials, responses), not {table.shape}.")
    if not ((table >= 0).all() and (np.abs(table.sum(1) - 1) < 1e-4).all()):
        raise ValueError(f"Each row of {name} must be at least 0 and sum to 1, also for {model}.")
    return table


def simulated_responses(model: Any, trials: DataFrame, rng: np.random.Generator, count: int) -> Array:
    """One response for each row."""
    if is_exact(model):
        return draw_responses(response_probabilities(model, trials, count), rng)
    with _naming_missing_columns(model, trials):
        responses = np.asarray(model.respond(trials, rng))
    if responses.shape != (len(trials),) or not np.isin(responses, np.arange(count)).all():
        raise ValueError(
            f"What {type(model).__name__}.respond returns must be whole numbers from 0 to {count - 1}, one for each of "
            f"the {len(trials)} rows, not {responses.ravel()[:5].tolist()} of the shape {responses.shape}."
        )
    return responses.astype(np.int64)


def draw_responses(probabilities: Array, rng: np.random.Generator) -> Array:
    return (probabilities[:, :-1].cumsum(1) < rng.random((len(probabilities), 1))).sum(1)


@contextmanager
def _naming_missing_columns(model: object, trials: DataFrame) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        columns = ", ".join(map(str, trials))
        raise ValueError(f"{type(model).__name__} needs the column {error}, and the trials have: {columns}.") from error
