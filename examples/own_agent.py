"""A first agent. Run it, or from this folder: cogzoo eval ZombieEscape --agent own_agent:Coward"""

import numpy as np

from cogzoo.agents import Agent, run
from cogzoo.envs.zombie_escape import LEFT, RIGHT, Feature


class Coward(Agent):
    """Runs for the cure, and flees once the zombie comes for it."""

    def act(self, observations):
        threatened = (observations[:, Feature.CHASED] > 0) & (observations[:, Feature.ZOMBIE_DX] < 1)
        return np.where(threatened & (observations[:, Feature.PARTNER_ALIVE] > 0), LEFT, RIGHT)


if __name__ == "__main__":
    print(f"Won {run('cogzoo/ZombieEscape-v0', [Coward], 1000).returns.mean():.0%} of the trials")
