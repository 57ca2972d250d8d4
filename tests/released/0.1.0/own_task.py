"""A task of your own. Run it, or from this folder: cogzoo train own_task:Bandit-v0"""

from dataclasses import dataclass

import gymnasium
import numpy as np

import cogzoo
from cogzoo import checks
from cogzoo.compiled import jit, record_type
from cogzoo.envs import ROW, CompiledGame, Task, results_of
from cogzoo.randomness import next_episode, uniform


@dataclass(frozen=True)
class Bandit(Task):
    """Two arms with unknown chances of paying. The observation is each arm's wins, then its losses."""

    pulls: int = 20
    observation_space = gymnasium.spaces.Box(0, 1, (4,))
    n_actions = 2

    def __post_init__(self):
        checks.whole("pulls", self.pulls, 1)


GAME = record_type([*ROW, ("pulls", "i8"), ("chances", "f8", 2), ("counts", "i8", 4)])


@jit
def begin(game):
    next_episode(game)
    game.over, game.counts[:] = False, 0
    game.chances[0], game.chances[1] = uniform(game), uniform(game)


@jit
def reset(games, chosen, observations):
    for row, game in enumerate(games):
        if chosen[row]:
            begin(game)
        observations[row] = game.counts / game.pulls


@jit
def step(games, actions, observations, rewards, ended, results):
    for row, game in enumerate(games):
        if game.over:
            begin(game)
            rewards[row] = 0
        else:
            won = uniform(game) < game.chances[actions[row]]
            game.counts[actions[row] + 2 * (not won)] += 1
            rewards[row], game.over = won, game.counts.sum() == game.pulls
        if game.over:
            results[row].trial_ended, results[row].best_chance = True, game.chances.max()
        ended[row], observations[row] = game.over, game.counts / game.pulls
    return ended.sum()


class BanditGame(CompiledGame):
    kernels = reset, step
    results = results_of(("best_chance", "f8"))

    def __init__(self, count, **arguments):
        self.task = Bandit.from_arguments(arguments)
        self.rows = np.zeros(count, GAME)
        self.rows["pulls"] = self.task.pulls
        self.tables = (self.rows,)


cogzoo.register("Bandit-v0", BanditGame)

if __name__ == "__main__":
    from cogzoo.agents import run

    print(f"Random pulls earn {run('Bandit-v0', ['random'], 1000).returns.mean():.1f} of 20")
