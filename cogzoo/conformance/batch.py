"""Checks of a task's native batch against Gymnasium's own loop over single environments."""

import copy
import pickle

import numpy as np
from gymnasium.vector import AutoresetMode

from cogzoo.conformance.case import LONGEST_EPISODE, Case, arrays_in, assert_same, random_actions, require, share_memory


def a_batch_equals_single_environments(case: Case) -> None:
    for mode in AutoresetMode:
        ours = case.batch(4, autoreset_mode=mode)
        theirs = case.batch(4, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode})
        require(ours.observation_space == theirs.observation_space, "The observation spaces differ.")
        require(ours.action_space == theirs.action_space, "The action spaces differ.")
        assert_same(ours.reset(seed=3), theirs.reset(seed=3))
        ours.action_space.seed(0)
        ends = 0
        for step in range(LONGEST_EPISODE):
            actions = ours.action_space.sample()
            outputs = ours.step(actions)
            assert_same(outputs, theirs.step(actions))
            ends += outputs[2].sum()
            if mode is AutoresetMode.DISABLED and outputs[2].any():
                assert_same(*(env.reset(options={"reset_mask": outputs[2]}) for env in (ours, theirs)))
            if step == 150:
                mask, seeds = np.array([True, True, False, False]), [9, None, 11, None]
                assert_same(*(env.reset(seed=seeds, options={"reset_mask": mask}) for env in (ours, theirs)))  # type: ignore[arg-type]
            if step >= 320 and ends >= 4:
                break
        require(ends >= 4, "Too few episodes ended to compare the resets.")


def batch_outputs_share_no_memory_and_copies_continue(case: Case) -> None:
    for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP):
        env = case.batch(3, autoreset_mode=mode)
        env.reset(seed=0)
        actions = random_actions(env, 140)
        env.step(actions[0])
        twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        outputs = [env.step(each) for each in actions]
        for twin in twins:
            assert_same([twin.step(each) for each in actions], outputs)
        with_info = [output for output in outputs[2:] if output[4]]
        require(not share_memory(arrays_in(outputs[:2] + with_info[:4])), "Two outputs are views of one array.")
        for output in outputs:
            arrays = arrays_in(output)
            require(len(set(map(id, arrays))) == len(arrays), "One step returned the same array twice.")


CHECKS = [a_batch_equals_single_environments, batch_outputs_share_no_memory_and_copies_continue]
