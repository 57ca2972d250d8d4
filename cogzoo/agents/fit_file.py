"""The file that holds one model's fits to one data set: plain JSON with a format version."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from numbers import Real
from pathlib import Path
from typing import NotRequired, TypedDict

from cogzoo.models.parameters import Parameters
from cogzoo.registry import SHIPPED
from cogzoo.support.files import check_format, replacing
from cogzoo.support.rows import Row

FORMAT, VERSION = "cogzoo-fit", 1


class ParticipantFit(TypedDict):
    """One participant's fit."""

    participant: str
    model: str
    trials: int
    log_likelihood: float
    standard_error: float
    aic: float
    bic: float
    params: Parameters
    intervals: NotRequired[dict[str, list[float]]]  # of 95%, for each parameter that was free
    ridges: NotRequired[list[list[str]]]  # parameters that trade off; one alone is not determined at all
    at_bound: list[str]
    seconds: float
    cogzoo: str  # the package's version
    data_digest: str  # of the columns that the task defines
    inputs_digest: NotRequired[str]  # of the model's code, and of any further columns that it was given
    cv_folds: NotRequired[int]
    cv_log_likelihood: NotRequired[float | None]  # None where the trials could not be split


@dataclass
class Fits:
    """One model's fits to one data set.

    Attributes:
        model: The model's name.
        task: The key of the data's task.
        data: The name or path that was fitted.
        settings: The fields of `Settings`, and under `reading` any options with which the data were loaded.
        participants: For each, a dict with `participant`, `params`, `intervals`, `log_likelihood`, `aic` and more.
    """

    model: str
    task: str
    data: str
    settings: Row
    participants: list[ParticipantFit] = field(default_factory=list)

    def save(self, path: Path) -> None:
        with replacing(path) as temporary:
            temporary.write_text(json.dumps({"format": FORMAT, "version": VERSION} | asdict(self), indent=1) + "\n")


def load_fits(path: str | Path) -> Fits:
    """The fits in a file that `fit` wrote."""
    path = Path(path)
    try:
        stored = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not a {FORMAT} file: {error}.") from None
    check_format(path, stored, FORMAT, VERSION)
    kinds = {"model": str, "task": str, "data": str, "settings": dict, "participants": list}
    _check_fields(path, "it", stored, kinds)
    numbers = dict.fromkeys(["trials", "log_likelihood", "standard_error", "aic", "bic"], Real)
    for index, fit in enumerate(stored["participants"], 1):
        _check_fields(path, f"fit {index}", fit, {"participant": str, "params": dict, "data_digest": str} | numbers)
    return Fits(*(stored[name] for name in kinds))


def _check_fields(path: Path, owner: str, stored: object, kinds: Mapping[str, type]) -> None:
    for name, kind in kinds.items():
        if not (isinstance(stored, dict) and isinstance(stored.get(name), kind)):
            raise ValueError(f"{path} is damaged: {owner} has no valid {name!r}.")


def shipped_fits(task: str, model: str) -> Path:
    path = SHIPPED / "fits" / f"{task}-{model}.json"
    if not path.exists():
        shipped = ", ".join(each.stem for each in sorted((SHIPPED / "fits").glob("*.json")))
        raise ValueError(f"No fits of {model} to people ship for {task}. These do: {shipped}.")
    return path
