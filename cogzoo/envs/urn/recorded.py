"""Urn trials from a table, in place of random ones."""

from typing import NamedTuple

import numpy as np

from cogzoo.compiled import Array, inline, kernel, record_type
from cogzoo.envs.row_loop import reset_rows, step_rows
from cogzoo.envs.urn import rules
from cogzoo.envs.urn.posterior_cache import cached_p_red
from cogzoo.models.urn import MAX_OTHERS
from cogzoo.randomness import uniform
from cogzoo.support.table import Table

UNRECORDED = -1  # such a marble is drawn from the posterior
TRIAL = record_type([("own_red", "i1"), ("marble", "i1"), ("others", "i1", MAX_OTHERS)])


class Tables(NamedTuple):
    games: Array
    quadrature: Array
    cache: Array
    trials: Array
    next_trial: Array  # of each game


def count_others(table: Table) -> int:
    return next(number for number in range(len(table.columns) + 1) if f"chose_red_{number + 1}" not in table)


def read_trials(table: Table, sample_size: int, n_others: int) -> Array:
    if count_others(table) != n_others:
        raise ValueError(
            f"{table.source} has the columns of {count_others(table)} other(s), and n_others is {n_others}."
        )
    trials = np.zeros(len(table), TRIAL)
    trials["own_red"] = table.whole_numbers("own_red", 0, sample_size)
    trials["marble"] = table.among("marble", rules.COLOURS) if "marble" in table else UNRECORDED
    for other in range(n_others):
        trials["others"][:, other] = 2 * table.flags(f"chose_red_{other + 1}") + table.flags(f"confident_{other + 1}")
    for column in table.unread():
        if column.name.lower().startswith(("chose", "confident", "marble")):
            raise ValueError(
                f"{table.source}: rename {column.name} to marble, or to follow chose_red_1 and confident_1."
            )
    return trials


@inline
def _begin(tables: Tables, row: int) -> None:
    game, trial = tables.games[row], tables.trials[tables.next_trial[row]]
    tables.next_trial[row] = (tables.next_trial[row] + 1) % len(tables.trials)
    game.own_red, game.marble = trial.own_red, trial.marble
    for kind in range(4):
        game.kinds[kind] = 0
    for other in range(game.n_others):
        game.others[other] = trial.others[other]
        game.kinds[trial.others[other]] += 1
    game.share = cached_p_red(game, tables.quadrature, tables.cache)  # the urn is unknown, so its expected share
    if trial.marble == UNRECORDED:
        game.marble = rules.RED if uniform(game) < game.share else rules.GREEN


@kernel
def reset(tables: Tables, chosen: Array, observations: Array) -> None:
    reset_rows(_begin, rules.observe, tables, chosen, observations)


@kernel
def step(tables: Tables, actions: Array, observations: Array, rewards: Array, ended: Array, results: Array) -> int:
    return step_rows(_begin, rules.predict, rules.observe, tables, actions, observations, rewards, ended, results)
