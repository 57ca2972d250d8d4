"""The mathematics of each model of human behaviour. `cogzoo.agents` puts them to play."""

from cogzoo.models.aias import AIAS, AIRS, AISS, AISSOnce
from cogzoo.models.confidence import comparative_confidence
from cogzoo.models.observer import Observer
from cogzoo.models.parameters import Model, parameter
from cogzoo.models.rivals import Bayes, Difference, Max, Race
from cogzoo.models.roles import BLE, WSLS, RoleModel
from cogzoo.models.urn import UrnObserver

OBSERVERS: dict[str, type[Observer]] = {
    "aias": AIAS,
    "airs": AIRS,
    "aiss": AISS,
    "aiss-once": AISSOnce,
    "max": Max,
    "difference": Difference,
    "race": Race,
    "bayes": Bayes,
}
ROLE_MODELS: dict[str, type[RoleModel]] = {"ble": BLE, "wsls": WSLS}
URN_FORMS = {"urn-observer": "all", "urn-choices": "choices", "urn-own": "own"}  # what each uses

__all__ = [
    "AIAS",
    "AIRS",
    "AISS",
    "BLE",
    "WSLS",
    "AISSOnce",
    "Bayes",
    "Difference",
    "Max",
    "Model",
    "Observer",
    "Race",
    "UrnObserver",
    "comparative_confidence",
    "parameter",
]
