"""Categorization with confidence: any Gaussian categories, and two cases of that from the sources."""

from cogzoo.envs.categorization.general import Categorization
from cogzoo.envs.categorization.sources import ColorClouds, Gabor
from cogzoo.envs.categorization.task import CategorizationTask, decode, encode

__all__ = ["Categorization", "CategorizationTask", "ColorClouds", "Gabor", "decode", "encode"]
