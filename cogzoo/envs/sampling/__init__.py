"""AIAS's problem (Li, 2024, chapter 2): which likelihood to sample next, and when to stop and choose."""

from cogzoo.envs.sampling.task import AIASSampling

__all__ = ["AIASSampling"]
