"""Every named agent in every environment that it plays."""

import numpy as np
from cases import GYM_IDS
from support import python

from cogzoo.agents import run
from cogzoo.agents.catalog import agent_names
from cogzoo.envs import make_batch
from cogzoo.randomness import derive_seeds

PAIRS = [(env_id, name) for env_id in GYM_IDS for name in agent_names(make_batch(env_id, 1).task)]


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
