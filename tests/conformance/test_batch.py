"""Every native batch against the libraries' own loops over single environments."""

import multiprocessing
import os
import threading
import warnings

import gymnasium
import numba
import numpy as np
import pytest
from cases import every_case, every_id
from gymnasium.error import ResetNeeded
from stable_baselines3.common.vec_env import DummyVecEnv

from cogzoo.conformance.case import assert_same, random_actions
from cogzoo.envs import BatchEnv
from cogzoo.envs.threads import ROWS_FOR_A_THREAD
from cogzoo.training import SeatVecEnv


@every_case
def test_our_vec_env_equals_dummy_vec_env(env_id, arguments):
    ours = SeatVecEnv(env_id, 3, **arguments)
    theirs = DummyVecEnv([lambda: gymnasium.make(env_id, **arguments)] * 3)
    seats = ours.seats
    theirs._seeds = ours.seed(7)[::seats]  # a game takes the seed of its first seat
    assert_same(ours.reset().reshape(3, -1), theirs.reset())
    for actions in np.random.default_rng(0).integers(ours.action_space.n, size=(250, 3 * seats)):
        observations, rewards, dones, infos = ours.step(actions)
        expected = theirs.step(actions.reshape(3, *theirs.action_space.shape))
        assert_same(observations.reshape(3, -1), expected[0])
        assert_same((rewards, dones), (expected[1].repeat(seats), expected[2].repeat(seats)))
        for row, info in enumerate(infos):
            wanted = dict(expected[3][row // seats])
            if dones[row]:
                wanted["terminal_observation"] = wanted["terminal_observation"].reshape(seats, -1)[row % seats]
            assert_same(info, wanted)


@every_id
def test_worker_processes_give_the_same_run(env_id):
    ours, forked = gymnasium.make_vec(env_id, 2), gymnasium.make_vec(env_id, 2, "async")
    assert isinstance(ours, BatchEnv)
    assert_same(ours.reset(seed=1), forked.reset(seed=1))
    for actions in random_actions(ours, 20):
        assert_same(ours.step(actions), forked.step(actions))
    forked.close()


@every_id
def test_a_batch_refuses_bad_actions_and_steps_out_of_turn(env_id):
    env = gymnasium.make_vec(env_id, 3, autoreset_mode="Disabled")
    good = env.action_space.sample()
    with pytest.raises(ResetNeeded):
        env.step(good)
    env.reset(seed=0)
    for actions in (good + 0.5, good * np.nan, good - 999, good + 999, good[:2], good[..., None]):
        with pytest.raises(ValueError, match="whole numbers"):
            env.step(actions)
    with pytest.raises(ResetNeeded, match="reset_mask"):
        for actions in random_actions(env, 2000):
            env.step(actions)


@pytest.mark.parametrize("env_id", ["ZombieEscapeTeam", "AIASSampling", "Gabor", "Urn"])
def test_threads_change_no_result_and_a_forked_worker_still_steps(env_id, monkeypatch):
    def digest(threads):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        env = gymnasium.make_vec(f"cogzoo/{env_id}-v0", 3 * ROWS_FOR_A_THREAD + 5)
        env.reset(seed=0)
        env.action_space.seed(0)
        steps = [env.step(env.action_space.sample()) for _ in range(12)]
        return hash(b"".join(part.tobytes() for *arrays, info in steps for part in (*arrays, *info.values())))

    alone = digest(1)
    assert digest(3) == alone
    assert any(thread.name.startswith("cogzoo") for thread in threading.enumerate())
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Python's, of any fork beside threads
        child = multiprocessing.get_context("fork").Process(target=lambda: os._exit(digest(3) != alone), daemon=True)
        child.start()
    child.join(60)
    assert child.exitcode == 0
