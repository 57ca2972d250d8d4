"""One trial: a stimulus is drawn or replayed, and one response ends it."""

import math

from cogzoo.compiled import Array, Record, inline, jit, record_type
from cogzoo.envs.categorization.stimuli import draw_stimulus, log_likelihood, measure
from cogzoo.envs.game import ROW, results_of
from cogzoo.models.observer import LEVELS
from cogzoo.randomness import below, next_episode, uniform

GAME = record_type(
    [
        *ROW,
        ("scored", "?"),  # pay the scoring rule, not accuracy
        ("n_cells", "i1"),
        ("cells", "i1", 12),  # the cells in play
        ("cell", "i1"),
        ("category", "i1"),
        ("response", "i1"),
        ("next_recorded", "i8"),
        ("x", "f8"),
        ("y", "f8"),
        ("measured_x", "f8"),
    ]
)
RESULTS = results_of(("correct", "?"), ("category", "i8"), ("confidence", "i8"), ("p_correct", "f8"))
CELL_COLUMN, X_COLUMN, Y_COLUMN, CATEGORY_COLUMN = range(4)  # of recorded trials; -1 is an unknown category
MAX_OBSERVED = 1000.0


@inline
def stated_probability(level: int, n_categories: int) -> float:
    """What a confidence level from 0 claims: the middle of its quarter of the way from chance to certainty."""
    return (1 + (n_categories - 1) * (level + 0.5) / LEVELS) / n_categories


@inline
def brier_reward(level: int, n_categories: int, correct: float) -> float:
    """1 less half the Brier score, with the rest of the probability spread evenly over the other categories."""
    stated = stated_probability(level, n_categories)
    other = (1 - stated) / (n_categories - 1)
    return 0.5 + correct * stated + (1 - correct) * other - (stated**2 + (1 - stated) * other) / 2


@inline
def _posterior(game: Record, cell: Record, category: int) -> float:
    own, total = log_likelihood(cell, category, game.measured_x, game.y), 1.0
    for step in range(1, cell.n):
        other = category + step - cell.n * (category + step >= cell.n)
        total += math.exp(log_likelihood(cell, other, game.measured_x, game.y) - own)
    return 1 / total


@inline
def _begin(game: Record, cells: Array, recorded: Array) -> None:
    next_episode(game)
    game.over = False
    if len(recorded) == 0:
        game.cell = game.cells[below(game, game.n_cells)]
        game.category, game.x, game.y = draw_stimulus(game, cells[game.cell])
    else:
        at = game.next_recorded % len(recorded)
        game.cell, game.category = int(recorded[at, CELL_COLUMN]), int(recorded[at, CATEGORY_COLUMN])
        game.x, game.y, game.next_recorded = recorded[at, X_COLUMN], recorded[at, Y_COLUMN], at + 1
    game.measured_x = measure(game, cells[game.cell], game.x)
    if game.category < 0:
        _draw_category(game, cells[game.cell])


@jit
def _draw_category(game: Record, cell: Record) -> None:
    """From the true posterior, so that a choice earns on average its chance of being right."""
    left, game.category = uniform(game), 0
    while game.category < cell.n - 1:
        left -= _posterior(game, cell, game.category)
        if left < 0:
            break
        game.category += 1


@inline
def _answer(game: Record, cell: Record, action: int, result: Record) -> float:
    choice, level = action // LEVELS, action % LEVELS
    game.over, game.response = True, action
    result.trial_ended, result.correct, result.category = True, choice == game.category, game.category
    result.confidence, result.p_correct = level + 1, _posterior(game, cell, choice)
    return brier_reward(level, cell.n, result.correct) if game.scored else 1.0 * result.correct


@inline
def _observe(game: Record, cell: Record, out: Array, row: int) -> None:
    out[row, 0] = min(max(game.measured_x / cell.unit, -MAX_OBSERVED), MAX_OBSERVED)
    out[row, 1] = game.y / cell.unit
    for feature in range(out.shape[1] - cell.shown):
        out[row, cell.shown + feature] = cell.features[feature]


@jit
def reset(games: Array, cells: Array, recorded: Array, chosen: Array, observations: Array) -> None:
    for i in range(len(games)):
        if chosen[i]:
            _begin(games[i], cells, recorded)
        _observe(games[i], cells[games[i].cell], observations, i)


@jit
def step(
    games: Array,
    cells: Array,
    recorded: Array,
    actions: Array,
    observations: Array,
    rewards: Array,
    ended: Array,
    results: Array,
) -> int:
    trials_ended = 0
    for i in range(len(games)):
        game = games[i]
        if game.over:
            _begin(game, cells, recorded)
            rewards[i] = 0.0
        else:
            rewards[i] = _answer(game, cells[game.cell], actions[i], results[i])
            trials_ended += 1
        ended[i] = game.over
        _observe(game, cells[game.cell], observations, i)
    return trials_ended
