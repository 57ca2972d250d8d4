"""What other libraries, and callers with the wrong shapes, expect of an environment or an agent."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
import supersuit
from cases import every_id
from support import python

from cogzoo.agents import make_agent
from cogzoo.agents.catalog import agent_names
from cogzoo.conformance.case import assert_same
from cogzoo.envs import make_batch
from cogzoo.training import SeatVecEnv


def test_supersuits_copies_play_different_episodes():
    one = supersuit.pettingzoo_env_to_vec_env_v1(pettingzoo.make("parallel", "cogzoo/ZombieEscape-v0"))
    observations = supersuit.concat_vec_envs_v1(one, 8).reset()[0]
    assert len(np.unique(observations[::2], axis=0)) > 2


def test_torchrl_rolls_out_every_id():
    script = """
import cogzoo.registry
from torchrl.envs import GymEnv
print(min(len(GymEnv(each).rollout(3, break_when_any_done=False)) for each in cogzoo.registry.gymnasium_ids()))
"""
    assert python("-c", script).stdout.split()[-1] == "3"


def test_the_vec_env_keeps_sb3s_meanings_or_refuses():
    env = SeatVecEnv("Urn", 3)
    assert env.get_attr("action_space") == [gymnasium.spaces.Discrete(2)] * 3
    with pytest.raises(Exception, match="SeatVecEnv"):
        env.set_attr("n_others", 2)


def test_a_batch_takes_a_step_limit_as_cartpole_does():
    ours, theirs = (
        gymnasium.make_vec("cogzoo/ZombieEscapeTeam-v0", 2, mode, max_episode_steps=3) for mode in (None, "sync")
    )
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    for step in range(9):
        outputs = ours.step(np.ones((2, 2), int))
        assert_same(outputs, theirs.step(np.ones((2, 2), int)))
        assert outputs[3].tolist() == [step % 4 == 2] * 2


@pytest.mark.parametrize("make", [gymnasium.make, lambda env_id: gymnasium.make_vec(env_id, 2)])
def test_assigning_np_random_seeds_the_episodes(make):
    def opening(seed):
        env = make("cogzoo/ColorClouds-v0")
        env.np_random = np.random.default_rng(seed)
        return env.reset()[0].tolist()

    assert opening(1) == opening(1) != opening(2)


@every_id
def test_no_agent_takes_observations_of_the_wrong_shape(env_id):
    env = make_batch(env_id, 4)
    width = env.task.observation_space.shape[0]
    for name in set(agent_names(env.task)) - {"random", "dash"}:  # these two read no observation
        agent = make_agent(name, env.task)
        agent.reset(np.arange(4))
        for shape in [(4, width + 8), (4, width - 1), (2, width), (9, width), (width,)]:
            with pytest.raises(ValueError, match="shape"):
                agent.act(np.zeros(shape, np.float32))
        with pytest.raises(ValueError, match="NaN"):
            agent.act(np.full((4, width), np.nan, np.float32))


def test_a_gabors_frame_shows_what_the_observation_holds():
    def frame_and_angle(orientation, noisy):
        trials = [{"task": "A", "difficulty": 1, "orientation": orientation}]
        env = gymnasium.make(
            "cogzoo/Gabor-v0", trials=trials, sensory_noise=noisy, noise_floor=400, render_mode="rgb_array"
        )
        angle = float(env.reset(seed=0)[0][0]) * 8
        return env.render().astype(int), angle

    frame, measured = frame_and_angle(0, True)
    assert np.abs(frame - frame_and_angle(measured, False)[0]).max() <= 1
    assert np.abs(frame - frame_and_angle(0, False)[0]).max() > 3
