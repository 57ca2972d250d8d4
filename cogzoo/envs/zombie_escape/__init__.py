"""Zombie Escape (Li, 2024, chapter 4): one player baits a faster zombie so that the other reaches the cure."""

from cogzoo.envs.zombie_escape.conditions import CONDITIONS, Condition
from cogzoo.envs.zombie_escape.generator import generate_conditions
from cogzoo.envs.zombie_escape.observation import Feature
from cogzoo.envs.zombie_escape.rules import LEFT, RIGHT, STAY
from cogzoo.envs.zombie_escape.task import ZombieEscape

__all__ = ["CONDITIONS", "LEFT", "RIGHT", "STAY", "Condition", "Feature", "ZombieEscape", "generate_conditions"]
