"""The one agent interface, the one loop that runs it, and agents by name or from what you already have."""

from cogzoo.agents.base import Agent, Transition
from cogzoo.agents.catalog import make_agent
from cogzoo.agents.function import from_function, from_text
from cogzoo.agents.loop import play, run
from cogzoo.agents.sb3 import from_sb3

__all__ = ["Agent", "Transition", "from_function", "from_sb3", "from_text", "make_agent", "play", "run"]
