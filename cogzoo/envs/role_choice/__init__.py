"""The choice that chapter 5 of Li (2024) models: who baits in the next trial of Zombie Escape."""

from cogzoo.envs.role_choice.rules import Feature
from cogzoo.envs.role_choice.task import RoleChoice

__all__ = ["Feature", "RoleChoice"]
