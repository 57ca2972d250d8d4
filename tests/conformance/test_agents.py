"""Every named agent in every environment that it plays."""

import numpy as np
import pytest
from cases import GYM_IDS
from support import assert_same, python

from cogzoo.agents import play, run
from cogzoo.agents.catalog import agent_names
from cogzoo.agents.loop import seat
from cogzoo.envs import make_batch
from cogzoo.randomness import derive_seeds

PAIRS = [(env_id, name) for env_id in GYM_IDS for name in agent_names(make_batch(env_id, 1).task)]


@pytest.mark.parametrize(("env_id", "name"), PAIRS)
def test_a_participant_plays_the_same_alone_as_in_any_batch(env_id, name):
    def last_row(seeds):
        env = make_batch(env_id, len(seeds))
        steps = play(env, seat(env, [name]), seeds, episodes=2)
        return [(step.actions[-1], step.rewards[-1]) for step in steps if step.counted[-1]]

    seeds = derive_seeds(0, "evaluation", 3)
    assert_same(last_row(seeds), last_row(seeds[2:]))


def test_one_seed_fixes_every_agent_across_processes_without_torch():
    script = f"""
import sys
from cogzoo.agents import run
print([run(env_id, [name], 2, seed=3).returns.tolist() for env_id, name in {PAIRS}])
assert "torch" not in sys.modules
"""
    here = [run(env_id, [name], 2, seed=3).returns.tolist() for env_id, name in PAIRS]
    assert python("-c", script).stdout.strip() == str(here)


def test_commands_never_share_seeds():
    drawn = [
        derive_seeds(seed, purpose, 500) for seed in range(5) for purpose in ("training", "validation", "evaluation")
    ]
    with_neighbours = np.concatenate([*drawn, *(seeds + np.uint64(1) for seeds in drawn)])
    assert len(np.unique(with_neighbours)) == len(with_neighbours)
