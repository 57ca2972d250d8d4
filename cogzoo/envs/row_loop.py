"""The loop over a batch's rows, with its autoreset, for compiled games.

A task supplies three compiled functions. `tables` is a named tuple whose field `games` is the game's `rows`.

- `begin(tables, row)` sets up a new episode.
- `advance(tables, row, action, result)` plays one step and returns its reward. It sets the game's `over` when the
  episode ends, and fills `result` when a trial does.
- `observe(tables, row, observations)` writes `observations[row]`.
"""

from collections.abc import Callable
from typing import Protocol

from cogzoo.compiled import Array, template
from cogzoo.randomness import next_episode


class Tables(Protocol):
    @property
    def games(self) -> Array: ...


@template
def reset_rows(
    begin: Callable[..., None], observe: Callable[..., None], tables: Tables, chosen: Array, observations: Array
) -> None:
    """The body of a `reset` kernel."""
    for row in range(len(chosen)):
        if chosen[row]:
            next_episode(tables.games[row])
            tables.games[row].over = False
            begin(tables, row)
        observe(tables, row, observations)


@template
def step_rows(
    begin: Callable[..., None],
    advance: Callable[..., float],
    observe: Callable[..., None],
    tables: Tables,
    actions: Array,
    observations: Array,
    rewards: Array,
    ended: Array,
    results: Array,
) -> int:
    """The body of a `step` kernel. Returns how many trials ended."""
    trials_ended = 0
    for row in range(len(ended)):
        game, result = tables.games[row], results[row]
        result.trial_ended = False
        if game.over:
            next_episode(game)
            game.over, rewards[row] = False, 0.0
            begin(tables, row)
        else:
            rewards[row] = advance(tables, row, actions[row], result)
            result.trial_ended |= game.over
            trials_ended += result.trial_ended
        ended[row] = game.over
        observe(tables, row, observations)
    return trials_ended
