"""The urn task (Campbell-Meiklejohn et al., 2017): predict a marble from one's own sample and others' choices."""

from cogzoo.envs.urn.rules import GREEN, RED
from cogzoo.envs.urn.task import Urn

__all__ = ["GREEN", "RED", "Urn"]
