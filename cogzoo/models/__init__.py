"""The mathematics of each model of human behaviour. `cogzoo.agents` puts them to play."""

from cogzoo.models.aias import AIAS, AIRS, AISS, AISSOnce
from cogzoo.models.confidence import comparative_confidence
from cogzoo.models.parameters import Model
from cogzoo.models.rivals import Bayes, Difference, Max, Race
from cogzoo.models.urn import UrnObserver

__all__ = [
    "AIAS",
    "AIRS",
    "AISS",
    "AISSOnce",
    "Bayes",
    "Difference",
    "Max",
    "Model",
    "Race",
    "UrnObserver",
    "comparative_confidence",
]
