"""What agents that stand for people share: each row is one person, drawn from a list of models."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cogzoo.agents.base import SEAT_BIT, Agent
from cogzoo.compiled import Array
from cogzoo.randomness import keys


class People(Agent):
    models: Sequence[Any]
    remembers: tuple[tuple[Any, ...], ...] = (("person", "i8"),)

    def replace(self, rows: Array, seeds: Array) -> None:
        super().replace(rows, seeds)
        self.memory["person"][rows] = keys(self.shared_seeds(seeds), 3) % np.uint64(len(self.models))

    def shared_seeds(self, seeds: Array) -> Array:
        """The same for both seats of a dyad."""
        return seeds & ~SEAT_BIT

    def groups(self, rows: Array | None = None) -> Iterator[tuple[int, Any]]:
        """Each model's index, and where among `rows` (by default, all) it plays."""
        if len(self.models) == 1:
            yield 0, slice(None)
            return
        people = self.memory["person"] if rows is None else self.memory["person"][rows]
        for index in np.unique(people).tolist():
            yield index, np.flatnonzero(people == index)
