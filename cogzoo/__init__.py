"""Reinforcement-learning environments from cognitive science. Importing registers them all."""

from cogzoo import tasks
from cogzoo.registry import Track, register
from cogzoo.support.notices import Notice

__all__ = ["Notice", "Track", "register", "tasks"]
