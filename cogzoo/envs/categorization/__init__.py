"""Categorization with confidence: colour clouds (Li & Ma, 2020) and oriented Gabors (Adler & Ma, 2018)."""

from cogzoo.envs.categorization.task import Categorization, ColorClouds, Gabor, decode, encode

__all__ = ["Categorization", "ColorClouds", "Gabor", "decode", "encode"]
