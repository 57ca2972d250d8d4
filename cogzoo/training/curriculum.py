"""Training more on the conditions that validation still loses."""

import numpy as np

from cogzoo.compiled import Array

_MEMORY = 0.7  # of earlier failures at each validation, so that a condition just learned is not dropped at once


class Curriculum:
    """`design` holds the reset options of each validation episode, and `share` is a recipe's `retries`."""

    def __init__(self, design: dict[str, Array], episodes: int, share: float, seed: int) -> None:
        self.design, self.share = design, share
        self.failures, self.random = np.zeros(episodes), np.random.default_rng(seed)

    def note(self, episodes: Array, successes: Array) -> None:
        """Takes each validation trial's episode, and whether it was a success."""
        self.failures = _MEMORY * self.failures + np.bincount(episodes, 1 - successes, len(self.failures))

    def draw(self, games: int) -> dict[str, Array]:
        """Reset options for each training game."""
        chances = np.full(len(self.failures), 1 / len(self.failures))
        if self.failures.any():
            chances = (1 - self.share) * chances + self.share * self.failures / self.failures.sum()
        drawn = self.random.choice(len(chances), games, p=chances)
        return {name: values[drawn] for name, values in self.design.items()}
