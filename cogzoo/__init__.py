"""Reinforcement-learning environments from cognitive science. Importing registers them all."""

import pettingzoo

from cogzoo.registry import SOLO_ID, TWO_PLAYER_ID, register

__all__ = ["register"]

_ZOMBIE_ESCAPE = "cogzoo.envs.zombie_escape"

pettingzoo.register("parallel", TWO_PLAYER_ID, f"{_ZOMBIE_ESCAPE}.multi_agent:ZombieEscapeEnv")
pettingzoo.register("aec", TWO_PLAYER_ID, f"{_ZOMBIE_ESCAPE}.multi_agent:aec_env")
register("cogzoo/ZombieEscapeTeam-v0", f"{_ZOMBIE_ESCAPE}.game:TeamGame")
register(SOLO_ID, "cogzoo.agents.partners:solo_game")
register("cogzoo/RoleChoice-v0", "cogzoo.envs.role_choice.game:RoleChoiceGame")
register("cogzoo/AIASSampling-v0", "cogzoo.envs.sampling.game:SamplingGame")
register("cogzoo/ColorClouds-v0", "cogzoo.envs.categorization.game:ColorCloudsGame")
register("cogzoo/Gabor-v0", "cogzoo.envs.categorization.game:GaborGame")
register("cogzoo/Urn-v0", "cogzoo.envs.urn.game:UrnGame")
