from functools import partial

import gymnasium
import numpy as np

from cogzoo.agents import Agent


class Counting(Agent):
    """Stands still, or runs, and counts the rows that it is asked about."""

    def __init__(self, task, action, asked):
        super().__init__(task)
        self.action, self.asked = action, asked

    def act(self, observations):
        self.asked.append(len(observations))
        return np.full(len(observations), self.action)


def test_each_partner_of_a_pool_plays_little_more_than_its_own_games():
    asked = []
    env = gymnasium.make_vec("cogzoo/ZombieEscapeSolo-v0", 1024, partner=[lambda task: Counting(task, 2, asked)] * 24)
    env.reset(seed=0)
    env.step(np.full(1024, 2))
    assert 1024 <= sum(asked) < 2 * 1024


def test_a_partner_that_outgrows_its_share_plays_as_in_single_games():
    # Beside a partner who flees, a trial lasts far longer, so that kind comes to hold many of the games.
    pool = ["ble", *["dash"] * 6, partial(Counting, action=0, asked=[])]
    arguments = {"partner": pool, "condition": 12, "frame_skip": 4, "zombie": "first-arrival"}
    batch = gymnasium.make_vec("cogzoo/ZombieEscapeSolo-v0", 200, **arguments)
    singles = gymnasium.make_vec("cogzoo/ZombieEscapeSolo-v0", 200, "sync", **arguments)
    np.testing.assert_array_equal(batch.reset(seed=0)[0], singles.reset(seed=0)[0])
    slots = len(batch.game.pool.game_in_slot)
    for _ in range(250):
        actions = np.full(200, 2)
        np.testing.assert_array_equal(batch.step(actions)[0], singles.step(actions)[0])
    assert len(batch.game.pool.game_in_slot) > slots
