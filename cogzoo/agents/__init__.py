"""The one agent interface, the one loop that runs it, and agents by name."""

from cogzoo.agents.base import Agent, Transition
from cogzoo.agents.catalog import make_agent
from cogzoo.agents.loop import play, run

__all__ = ["Agent", "Transition", "make_agent", "play", "run"]
