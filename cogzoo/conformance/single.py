"""Checks of a task as a single environment."""

import copy
import pickle
import random

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_raises

from cogzoo.compiled import Array
from cogzoo.conformance.case import (
    LONGEST_EPISODE,
    Case,
    arrays_in,
    assert_same,
    random_actions,
    require,
    share_memory,
    trajectory,
)


def episodes_end_and_then_need_a_reset(case: Case) -> None:
    env = case.make()
    actions = random_actions(env, LONGEST_EPISODE)
    assert_raises(ResetNeeded, env.step, actions[0])
    env.reset(seed=0)
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        require(truncated is False, "An episode was truncated. A limit of the task's own should terminate it.")
        if terminated:
            break
    require(terminated, f"Random play did not end an episode in {LONGEST_EPISODE:,} steps.")
    assert_raises(ResetNeeded, env.step, actions[0])


def observations_stay_within_finite_bounds(case: Case) -> None:
    env = case.make()
    space = env.observation_space
    require(getattr(space, "is_bounded", lambda: True)(), "The observation space has an infinite bound.")
    opening = env.reset(seed=0)
    held = [action for action in random_actions(env, 12) for _ in range(50)]  # held actions reach the extremes
    for output in [opening, *trajectory(env, held)]:
        require(output[0] in space, f"The observation {output[0]} is outside {space}.")


def the_seed_alone_fixes_the_run(case: Case) -> None:
    global_states = pickle.dumps((np.random.get_state(), random.getstate()))
    env = case.started(5)
    actions = random_actions(env, 400)
    first = trajectory(env, actions)
    require(
        global_states == pickle.dumps((np.random.get_state(), random.getstate())),
        "The game drew from a global random generator. Use those of cogzoo.randomness.",
    )
    env.reset(seed=5)
    assert_same(trajectory(env, actions), first)


def episodes_do_not_depend_on_earlier_play(case: Case) -> None:
    def openings(action_seed: int, steps: int) -> list[Array]:
        env, seen = case.started(), []
        for _ in range(6):
            for action in random_actions(env, steps, action_seed):
                if env.step(action)[2]:
                    break
            seen.append(env.reset()[0])
        return seen

    assert_same(openings(1, 300), openings(2, 2))


def no_two_outputs_share_memory(case: Case) -> None:
    env = case.started()
    outputs = trajectory(env, random_actions(env, 150))
    require(not share_memory(arrays_in(outputs)), "Two outputs are views of one array.")
    require(len({id(output[-1]) for output in outputs}) == len(outputs), "Two steps returned the same info dict.")


def a_copy_has_the_same_future(case: Case) -> None:
    for duplicate in (copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))):
        env = case.started(render_mode="rgb_array")
        actions = random_actions(env, 300)
        trajectory(env, actions[:7])
        env.render()
        twin = duplicate(env)
        assert_same(trajectory(env, actions), trajectory(twin, actions))


def frames_show_the_game_and_leave_it_alone(case: Case) -> None:
    env, frames, outputs = case.started(render_mode="rgb_array"), [], []
    actions = random_actions(env, 12)
    for action in actions:
        frames.append(np.asarray(env.render()))
        outputs += trajectory(env, [action])
    assert_same(outputs, trajectory(case.started(), actions))
    require(all(frame.dtype == np.uint8 and frame.shape[2] == 3 for frame in frames), "A frame is no RGB image.")
    require(all(frame.std() > 3 for frame in frames), "A frame is blank.")
    require(any((frame != frames[0]).any() for frame in frames), "The picture never changes.")


def the_checker_of_gymnasium_passes(case: Case) -> None:
    check_env(case.make(), skip_render_check=True)  # which would open a window


CHECKS = [
    episodes_end_and_then_need_a_reset,
    observations_stay_within_finite_bounds,
    the_seed_alone_fixes_the_run,
    episodes_do_not_depend_on_earlier_play,
    no_two_outputs_share_memory,
    a_copy_has_the_same_future,
    frames_show_the_game_and_leave_it_alone,
    the_checker_of_gymnasium_passes,
]
