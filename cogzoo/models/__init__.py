"""The mathematics of each model of human behaviour. `cogzoo.agents` puts them to play."""

from cogzoo.models.aias import AIAS, AIRS, AISS, AISSOnce
from cogzoo.models.choice import ChoiceModel, Guessing
from cogzoo.models.confidence import comparative_confidence
from cogzoo.models.observer import Observer
from cogzoo.models.parameters import Model, parameter
from cogzoo.models.rivals import Bayes, Difference, Max, Race
from cogzoo.models.roles import BLE, WSLS, RoleModel
from cogzoo.models.urn import UrnChoices, UrnObserver, UrnOwn

__all__ = [
    "AIAS",
    "AIRS",
    "AISS",
    "BLE",
    "WSLS",
    "AISSOnce",
    "Bayes",
    "ChoiceModel",
    "Difference",
    "Guessing",
    "Max",
    "Model",
    "Observer",
    "Race",
    "RoleModel",
    "UrnChoices",
    "UrnObserver",
    "UrnOwn",
    "comparative_confidence",
    "parameter",
]
