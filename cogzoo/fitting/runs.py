"""Fitting a model to every participant: in parallel, saved as each finishes, and resumable."""

import hashlib
import inspect
import math
import time
import uuid
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from cogzoo import checks
from cogzoo.agents.fit_file import Fits, load_fits
from cogzoo.data.datasets import Dataset, load
from cogzoo.data.zombie_escape import formal
from cogzoo.fitting.exact import RoleFit, UrnFit
from cogzoo.fitting.ibs import IbsFit
from cogzoo.fitting.observers import ObserverFit
from cogzoo.fitting.space import Space, free_parameters
from cogzoo.models import OBSERVERS, ROLE_MODELS, URN_FORMS, Model, Observer, UrnObserver
from cogzoo.support.extras import require
from cogzoo.support.files import unused
from cogzoo.support.rows import Row
from cogzoo.support.workers import Workers

MODELS_FOR: dict[str, dict[str, Any]] = {
    "color-clouds": OBSERVERS,
    "gabor": OBSERVERS,
    "urn": dict.fromkeys(URN_FORMS, UrnObserver),
    "zombie-escape": ROLE_MODELS,
}
SOURCE_MODELS = {  # those that the sources compare
    "color-clouds": [name for name in OBSERVERS if name != "bayes"],
    "gabor": ["aias", "bayes"],
    "urn": list(URN_FORMS),
    "zombie-escape": list(ROLE_MODELS),
}


@dataclass(frozen=True)
class Settings:
    method: str = "fast"  # or "ibs"
    starts: int | None = None  # by default 3, or 1 with IBS
    effort: float = 1.0  # scales the simulations, or with IBS the evaluations allowed
    seed: int = 0

    def __post_init__(self) -> None:
        checks.one_of("method", self.method, ["fast", "ibs"])
        object.__setattr__(self, "starts", (1 if self.method == "ibs" else 3) if self.starts is None else self.starts)
        checks.whole("starts", self.starts, 1, 100)
        checks.number("effort", self.effort, 0.01, 100)
        checks.whole("seed", self.seed, 0)


class FitsFailed(ValueError):
    def __init__(self, fits: Fits, errors: dict[str, BaseException]) -> None:
        causes = "; ".join(f"participant {who}: {error}" for who, error in errors.items())
        super().__init__(
            f"{len(errors)} of the {fits.model} fits failed, and {len(fits.participants)} are kept. {causes}."
        )
        self.fits = fits


def model_class(model: Any, task: str) -> Any:
    if isinstance(model, str) and ":" not in model:
        checks.one_of(f"model for {task} data:", model, MODELS_FOR[task])
        return MODELS_FOR[task][model]
    try:
        found = resolve_name(model) if isinstance(model, str) else model
    except (ImportError, AttributeError) as error:
        raise ValueError(f"Cannot load the model {model!r}: {error}.") from error
    if not (
        isinstance(found, type)
        and issubclass(found, Model)
        and (issubclass(found, Observer) or hasattr(found, "respond"))
    ):
        raise ValueError(f"{model} must be a cogzoo.models.Observer, or a Model with a method respond(trials, rng).")
    return found


def problem(model: Any, task: str, trials: pd.DataFrame, settings: Settings) -> Any:
    """One participant's likelihood under one model, with `fit`, `refit` and `score`."""
    found = model_class(model, task)
    # From the responses, so that participants' simulation errors are independent whatever their order or names.
    responses = trials.filter(["choice", "confidence", "baiter"]).to_numpy(np.int64).ravel()
    seed = int(np.random.SeedSequence(settings.seed, spawn_key=[zlib.crc32(responses)]).generate_state(1)[0])
    if hasattr(found, "respond") or (settings.method == "ibs" and issubclass(found, Observer)):
        return IbsFit(found, task, trials, seed, settings.effort)
    if issubclass(found, Observer):
        return ObserverFit(found, task, trials, seed, settings.effort)
    return UrnFit(URN_FORMS[model], trials, seed) if task == "urn" else RoleFit(found, trials, seed)


def fit_one(
    model: Any, task: str, trials: pd.DataFrame, settings: Settings, folds: int = 0, done: Row | None = None
) -> Row:
    """One participant. With `done`, their finished fit, only the cross-validation is added."""
    started, likelihood = time.perf_counter(), problem(model, task, trials, settings)
    if done is None:
        parameters = likelihood.fit(settings.starts)
        log_likelihood, error = likelihood.score(parameters)
        count = len(likelihood.units)
        space = Space(likelihood.model_class, free_parameters(likelihood.model_class, task))
        done = {
            "trials": count,
            "log_likelihood": log_likelihood,
            "standard_error": error,
            "aic": 2 * len(space) - 2 * log_likelihood,
            "bic": len(space) * math.log(count) - 2 * log_likelihood,
            "params": parameters,
            "at_bound": space.at_bound(parameters),
            "seconds": round(time.perf_counter() - started, 2),
            "cogzoo": version("cogzoo"),
        }
    if not folds:
        return done
    held_out = fold_masks(likelihood.units, folds, settings.seed)
    refits = likelihood.refit(done["params"], [~mask for mask in held_out])
    total = sum(likelihood.score(parameters, mask)[0] for parameters, mask in zip(refits, held_out, strict=True))
    return done | {"cv_folds": folds, "cv_log_likelihood": total}


def fold_masks(units: np.ndarray, folds: int, seed: int) -> list[np.ndarray]:
    """The trials that each fold holds out: the same for every model. A single unit cannot be split, and gets none."""
    count = units.max() + 1
    assigned = np.random.default_rng(seed).permutation(count)[units] % folds
    return [assigned == fold for fold in range(min(folds, count))] if count > 1 else []


def data_digest(trials: pd.DataFrame) -> str:
    return hashlib.sha256(pd.util.hash_pandas_object(trials, index=False).to_numpy().tobytes()).hexdigest()[:16]


def _describe(model: Any, task: str, settings: Settings) -> tuple[str, dict[str, Any]]:
    """The model's name, and all that a saved fit must share to be reused."""
    found = model_class(model, task)
    if model in MODELS_FOR[task]:
        exact = not issubclass(found, Observer)
        if exact and settings.method == "ibs":
            raise ValueError(f"{model} has an exact likelihood, so IBS has nothing to estimate. Leave out --method.")
        return model, asdict(settings)
    if hasattr(found, "respond"):
        require("fit", "pyibs", "pybads")
    try:
        source = inspect.getsource(inspect.getmodule(found) or found)
    except (OSError, TypeError):
        source = uuid.uuid4().hex  # with no source to compare, nothing is reused
    name = model if isinstance(model, str) else f"{found.__module__}:{found.__qualname__}"
    method = "ibs" if hasattr(found, "respond") else settings.method
    return name, asdict(settings) | {"method": method, "source": hashlib.sha256(source.encode()).hexdigest()[:16]}


def fit(
    model: Any,
    data: Any,
    out: str | Path | None = None,
    settings: Settings | None = None,
    workers: Workers | None = None,
    folds: int = 0,
    advance: Callable[[int], None] = lambda fits: None,
    note: Callable[[str], None] = lambda message: None,
) -> Fits:
    """Fit each participant. Those already in `out` with the same data and settings are not fitted again."""
    data, settings = load(data), settings or Settings()
    name, described = _describe(model, data.task, settings)
    people = dict(data.participants())
    if data.task == "zombie-escape" and (early := [who for who in people if formal(people[who]).empty]):
        if len(early) == len(people):
            raise ValueError(f"{data.name} has no trials in the formal conditions 1 to 18, so there is nothing to fit.")
        note(f"Left out {len(early)} dyad(s) who never got past practice: {', '.join(early)}")
        people = {who: trials for who, trials in people.items() if who not in early}
        advance(len(early))
    digests = {who: data_digest(trials) for who, trials in people.items()}
    fits, finished = Fits(name, data.task, data.name, described), {}
    if out and Path(out).exists():
        finished = _reusable(Path(out), fits, digests, note)
    waiting = [who for who in people if who not in finished or folds not in (0, finished[who].get("cv_folds"))]
    advance(len(people) - len(waiting))
    calls = [partial(fit_one, model, data.task, people[who], settings, folds, finished.get(who)) for who in waiting]
    fits.participants, errors = [finished[who] for who in people if who in finished], {}
    for index, result in (workers or Workers()).run(calls):
        who = waiting[index]
        if isinstance(result, BaseException):
            errors[who] = result
        else:
            finished[who] = {"participant": who, "model": name} | result | {"data_digest": digests[who]}
            fits.participants = [finished[who] for who in people if who in finished]
            if out:
                others = [each for who, each in finished.items() if who not in people]
                replace(fits, participants=fits.participants + others).save(Path(out))
        advance(1)
    if errors:
        raise FitsFailed(fits, errors)
    return fits


def _reusable(path: Path, wanted: Fits, digests: dict[str, str], note: Callable[[str], None]) -> dict[str, Row]:
    saved = load_fits(path)
    others = saved.data == wanted.data
    same = (saved.model, saved.task, saved.settings) == (wanted.model, wanted.task, wanted.settings)
    # Participants who are not in this run stay in the file.
    kept = {
        fit["participant"]: fit
        for fit in saved.participants
        if same and digests.get(fit["participant"], others and fit["data_digest"]) == fit["data_digest"]
    }
    if len(kept) < len(saved.participants):
        aside = path.replace(unused(path.with_suffix(".old.json")))
        note(f"{path} held fits of other data or settings. They are now in {aside}")
        replace(wanted, participants=list(kept.values())).save(path)
    if reused := len(kept.keys() & digests):
        note(f"Reusing {reused} finished {wanted.model} fit(s) from {path}")
    return kept


def cross_validate(path: Path, folds: int, workers: Workers, note: Callable[[str], None]) -> Fits:
    """Add cross-validation to saved fits, where their data are still to be found unchanged."""
    fits = load_fits(path)
    if all(each.get("cv_folds") == folds for each in fits.participants):
        return fits
    try:
        model_class(fits.model.replace(":", " "), fits.task)  # a file must not decide what gets imported
        data = load(fits.data).only([each["participant"] for each in fits.participants])
        saved = {each["participant"]: each["data_digest"] for each in fits.participants}
        if {who: data_digest(trials) for who, trials in data.participants()} != saved:
            raise ValueError(f"{fits.data} has changed")
    except (OSError, ValueError) as error:
        note(f"No cross-validation for {path}: {error} To get it, run compare on the data, with --model.")
        return fits
    return fit(fits.model, data, path, Settings(**fits.settings), workers, folds)


def default_path(data: Dataset, model: str, settings: Settings) -> Path:
    """Other settings get another file, so that trying them displaces nothing."""
    changed = [f"-{name}-{value}" for name, value in asdict(settings).items() if value != getattr(Settings(), name)]
    return Path("runs/fits", Path(data.name).stem or "data", f"{model.replace(':', '.')}{''.join(changed)}.json")
