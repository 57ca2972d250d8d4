from functools import partial

import gymnasium
import numpy as np

from cogzoo.agents import Agent
from cogzoo.envs.zombie_escape import Feature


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


def test_info_names_the_partner_and_the_seat():
    env = gymnasium.make("cogzoo/ZombieEscapeSolo-v0", partner=["dash", "baiter"])
    met = set()
    for seed in range(16):
        observation, start = env.reset(seed=seed)
        assert start["seat"] == (observation[Feature.TOP] < 0)
        moves, terminated = set(), False
        while not terminated:
            observation, _, terminated, _, info = env.step(2)
            moves.add(observation[Feature.PARTNER_MOVE])
        assert start.items() <= info.items()
        assert (-1 in moves) <= (info["partner"] == "baiter")
        met.add((info["partner"], info["seat"]))
    assert len(met) == 4
