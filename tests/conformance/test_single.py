"""Every registered Gymnasium id, as a single environment."""

import json
import os
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from cases import GYM_IDS, SETTINGS, every_case, every_id
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3.common.env_checker import check_env as sb3_check_env
from support import python

from cogzoo.conformance import check_task
from cogzoo.conformance.case import assert_same, random_actions, trajectory

RECORDED = Path(__file__).with_name("recorded.json")


def started(env_id, arguments, seed=0, **more):
    env = gymnasium.make(env_id, **arguments, **more)
    env.reset(seed=seed)
    return env


@every_case
def test_our_checks_and_the_libraries_pass_without_a_warning(env_id, arguments):
    check_task(env_id, **arguments)
    check_env(gymnasium.make(env_id, **arguments))  # with every render mode
    sb3_check_env(gymnasium.make(env_id, **arguments))


@every_id
def test_an_open_window_does_not_stop_a_copy(env_id):
    env = started(env_id, {}, render_mode="human")
    twin = pickle.loads(pickle.dumps(env))
    action = env.action_space.sample()
    assert_same(env.step(action), twin.step(action))
    env.close()
    twin.close()


@every_id
def test_unseeded_copies_differ(env_id):
    def openings():
        env = gymnasium.make(env_id)
        return [
            (env.reset()[0].tolist(), env.step(np.zeros_like(env.action_space.sample()))[0].tolist()) for _ in range(40)
        ]

    assert openings() != openings()


@every_id
def test_whole_numbers_work_and_nothing_else(env_id):
    env = started(env_id, {})
    shape = env.action_space.shape
    plain = np.ones(shape, int).tolist()
    expected = started(env_id, {}).step(plain)
    spellings = [np.ones(shape, np.uint8), np.ones(shape, np.int64)[()], np.ones(shape, np.int32)[()]]
    for action in spellings:
        assert_same(started(env_id, {}).step(action), expected)
    wrong = [np.full(shape, value).tolist() for value in (1.5, 1.0, np.nan, -1, 999, True, "1", None)]
    for action in [*wrong, np.ones((*shape, 1), int), [1, 1, 1]]:
        with pytest.raises(ValueError, match="whole number"):
            env.step(action)
    assert_same(env.step(plain), expected)


@every_id
@given(data=st.data())
def test_observations_stay_within_finite_bounds(env_id, data):
    env = gymnasium.make(env_id, **data.draw(SETTINGS[env_id][1]))
    space, seed = env.observation_space, data.draw(st.integers(0, 2**32))
    assert space.is_bounded()
    opening = env.reset(seed=seed)
    held = [action for action in random_actions(env, 6, seed) for _ in range(50)]  # reaches the extremes
    assert all(output[0] in space for output in [opening, *trajectory(env, held)])


@every_id
def test_an_unknown_argument_names_the_valid_ones(env_id):
    with pytest.raises(ValueError, match=r"Unknown argument 'colour'\. Choose from: \w+"):
        gymnasium.make(env_id, colour="red")


def test_playing_needs_no_heavy_library_and_frames_need_no_display():
    script = f"""
import sys, gymnasium, cogzoo
envs = [gymnasium.make(env_id, render_mode="rgb_array") for env_id in {GYM_IDS}]
for env in envs:
    env.reset()
    env.step(env.action_space.sample())
assert not {{"torch", "pygame", "pandas"}} & set(sys.modules)
assert all(env.render().any() for env in envs)
assert not sys.modules["pygame"].display.get_init()
"""
    python("-c", script, env={name: value for name, value in os.environ.items() if "DISPLAY" not in name})


def summary(env_id, arguments):
    env = started(env_id, arguments, 2027)
    counts = np.broadcast_to(env.unwrapped.task.n_actions, (600, *env.action_space.shape))
    actions = np.random.RandomState(0).randint(counts)  # the one generator that NumPy promises not to change
    steps = [output for output in trajectory(env, actions) if len(output) == 5]
    weights = np.arange(1, len(steps) + 1) / len(steps)
    return {
        "observations": np.round(weights @ np.array([step[0] for step in steps]), 4).tolist(),
        "rewards": round(float(weights @ [step[1] for step in steps]), 6),
        "ends": [index for index, step in enumerate(steps) if step[2]][:20],
    }


@every_case
def test_recorded_trajectories_pin_each_id(env_id, arguments):
    """A failure means that behaviour changed: bump the id's version. RECORD_NEW_IDS=1 records a new one."""
    recorded, key = json.loads(RECORDED.read_text()), f"{env_id} {json.dumps(arguments)}"
    now = summary(env_id, arguments)
    if key not in recorded and os.environ.get("RECORD_NEW_IDS"):
        recorded[key] = now
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in recorded.items())
        RECORDED.write_text(f"{{\n{lines}\n}}\n")
    for name, values in recorded[key].items():
        assert now[name] == pytest.approx(values, abs=2e-3)
