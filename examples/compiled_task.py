"""The bandit of `own_task.py`, compiled for speed. From this folder, try: cogzoo train compiled_task:FastBandit-v0"""

from typing import NamedTuple

import numpy as np
from own_task import Bandit, BanditGame

import cogzoo
from cogzoo.compiled import inline, kernel, record_type
from cogzoo.envs import ROW, CompiledGame
from cogzoo.envs.row_loop import reset_rows, step_rows
from cogzoo.randomness import uniform


class Tables(NamedTuple):
    games: np.ndarray
    pulls: int


@inline
def begin(tables, row):
    game = tables.games[row]
    for arm in range(2):
        game.chances[arm] = uniform(game)
        game.wins[arm] = game.losses[arm] = 0


@inline
def advance(tables, row, action, result):
    game = tables.games[row]
    game.won_last = uniform(game) < game.chances[action]
    game.wins[action] += game.won_last
    game.losses[action] += not game.won_last
    game.over = game.wins[0] + game.wins[1] + game.losses[0] + game.losses[1] == tables.pulls
    if game.over:
        result.best_chance = max(game.chances[0], game.chances[1])
    return 1.0 if game.won_last else 0.0


@inline
def observe(tables, row, observations):
    game = tables.games[row]
    for arm in range(2):
        observations[row, arm] = game.wins[arm] / tables.pulls
        observations[row, 2 + arm] = game.losses[arm] / tables.pulls


@kernel
def reset(tables, chosen, observations):
    reset_rows(begin, observe, tables, chosen, observations)


@kernel
def step(tables, actions, observations, rewards, ended, results):
    return step_rows(begin, advance, observe, tables, actions, observations, rewards, ended, results)


class FastBanditGame(CompiledGame):
    kernels = reset, step
    results = BanditGame.results
    picture = BanditGame.picture

    def __init__(self, count, **arguments):
        self.task = Bandit.from_arguments(arguments)
        self.rows = np.zeros(count, record_type([*ROW, *BanditGame.state]))
        self.tables = (Tables(self.rows, self.task.pulls),)


cogzoo.register("FastBandit-v0", FastBanditGame)

if __name__ == "__main__":
    from cogzoo.agents import run

    for env_id in ("Bandit-v0", "FastBandit-v0"):
        print(f"In {env_id}, q-learner earns {run(env_id, ['q-learner'], 1000).returns.mean():.2f} of 20")
