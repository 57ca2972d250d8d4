"""One model in one task: its name, its likelihood, and one participant's fit and cross-validation."""

import math
import time
import uuid
import zlib
from dataclasses import dataclass, replace
from importlib.metadata import version

import numpy as np
import pandas as pd

from cogzoo import checks
from cogzoo.agents.catalog import declared_model
from cogzoo.agents.fit_file import ParticipantFit
from cogzoo.compiled import Array
from cogzoo.data.layout import layout_of
from cogzoo.fitting.exact import TableLikelihood
from cogzoo.fitting.family import ModelFamily, family_of
from cogzoo.fitting.likelihood import HELD_OUT, Likelihood, Settings
from cogzoo.fitting.space import Space
from cogzoo.models import Model
from cogzoo.models.parameters import Parameters
from cogzoo.models.tables import is_exact, reads_tables
from cogzoo.registry import Declaration, declaration, resolve
from cogzoo.support.extras import require
from cogzoo.support.sources import source_digest


@dataclass(frozen=True)
class Problem:
    name: str
    model_class: type[Model]
    family: ModelFamily
    settings: Settings

    @classmethod
    def of(cls, model: str | type[Model], task: str, settings: Settings) -> Problem:
        """`model` is one of the task's by name, "module:Class", or a class."""
        declared = declaration(task)
        if not layout_of(declared).required:
            raise ValueError(f"No model is fitted to trials of {task}.")
        family, model_class = family_of(declared), find_model(model, declared)
        if not (issubclass(model_class, family.base) or reads_tables(model_class)):
            raise ValueError(
                f"To be fitted to {task} data, {model_class.__name__} must be a cogzoo.models.{family.base.__name__}, "
                "or a Model with a method response_probabilities(trials) or respond(trials, rng)."
            )
        settings = replace(settings, method=family.method(model_class, settings))
        if settings.method == "ibs":
            require("fit", "pyibs", "pybads")
        name = model if isinstance(model, str) else f"{model.__module__}:{model.__qualname__}"
        return cls(name, model_class, family, settings)

    @property
    def is_built_in(self) -> bool:
        return self.model_class.__module__.startswith("cogzoo.")

    def space(self, trials: pd.DataFrame) -> Space:
        return self.family.limited(self.family.space(self.model_class, trials), self.settings)

    def code_digest(self) -> str:
        """Of the model and of the code that fits it. It never matches unless source files alone define the model."""
        if "<locals>" in self.model_class.__qualname__:
            return uuid.uuid4().hex
        return source_digest(self.model_class.__module__, type(self.family).__module__, __name__) or uuid.uuid4().hex

    def likelihood(self, trials: pd.DataFrame) -> Likelihood:
        # From the responses, so that participants' simulation errors are independent whatever their order or names.
        responses, space = self.family.layout.responses(trials)[0], self.space(trials)
        counted = responses[~trials[HELD_OUT]] if HELD_OUT in trials else responses
        digest = zlib.crc32(np.ascontiguousarray(counted, np.int64).tobytes())
        seed = int(np.random.SeedSequence(self.settings.seed, spawn_key=[digest]).generate_state(1)[0])
        if is_exact(self.model_class):
            return TableLikelihood(space, self.family.layout, trials, self.family.responses(trials), seed)
        build = self.family.ibs_likelihood if self.settings.method == "ibs" else self.family.likelihood
        return build(space, trials, self.settings, seed)

    def fit(self, participant: str, trials: pd.DataFrame, data_digest: str, inputs_digest: str) -> ParticipantFit:
        started, likelihood, space = time.perf_counter(), self.likelihood(trials), self.space(trials)
        parameters = likelihood.fit(self.settings.starts or 1)
        log_likelihood, standard_error = likelihood.score(parameters)
        if not math.isfinite(log_likelihood):
            raise ValueError(f"the log-likelihood is {log_likelihood} with {parameters}")
        intervals, ridges = likelihood.uncertainty(parameters)
        return ParticipantFit(
            participant=participant,
            model=self.name,
            trials=len(trials),
            log_likelihood=log_likelihood,
            standard_error=standard_error,
            aic=2 * len(space) - 2 * log_likelihood,
            bic=len(space) * math.log(len(trials)) - 2 * log_likelihood,
            params=parameters,
            intervals={name: intervals[name] for name in parameters if name in intervals},
            ridges=ridges,
            at_bound=space.at_bound(parameters),
            seconds=round(time.perf_counter() - started, 2),
            cogzoo=version("cogzoo"),
            data_digest=data_digest,
            inputs_digest=inputs_digest,
        )

    def fit_folds(self, trials: pd.DataFrame, folds: int) -> list[tuple[Array, Parameters]]:
        """Each fold's held-out trials, and the parameters of a fit that never saw them."""
        masks = fold_masks(self.family.layout.units(trials), folds, self.settings.seed)
        tables = (self.family.holding_out(self.model_class, trials, held_out) for held_out in masks)
        return list(zip(masks, [self.likelihood(each).fit(self.settings.starts or 1) for each in tables], strict=True))

    def cross_validate(self, trials: pd.DataFrame, folds: int) -> float | None:
        """None if the trials are a single unit, such as one episode, which cannot be split."""
        likelihood = self.likelihood(trials)
        scores = [likelihood.score(parameters, held_out) for held_out, parameters in self.fit_folds(trials, folds)]
        return float(sum(each.log_likelihood for each in scores)) if scores else None


def find_model(model: str | type[Model], declared: Declaration) -> type[Model]:
    if isinstance(model, str) and ":" not in model:
        checks.one_of(f"model for {declared.key} data:", model, model_names(declared))
        return declared_model(model, declared) or Model
    found = import_model(model)
    if not (isinstance(found, type) and issubclass(found, Model)):
        raise ValueError(f"{model} must be a subclass of cogzoo.models.Model.")
    return found


def import_model(model: str | type[Model]) -> object:
    """Do this before reading the data, since the model's module may be the one that registers their task."""
    try:
        return resolve(model) if isinstance(model, str) and ":" in model else model
    except (ImportError, AttributeError) as error:
        raise ValueError(f"Cannot load the model {model!r}: {error}.") from error


def model_names(declared: Declaration) -> list[str]:
    """A task with the default layout also has `random`, as a baseline."""
    return list(declared.models) if declared.layout else [*declared.models, "random"]


def compared_models(declared: Declaration) -> list[str]:
    return list(declared.compared) or model_names(declared)


def fold_masks(units: Array, folds: int, seed: int) -> list[Array]:
    """The trials that each fold holds out: the same for every model. A single unit cannot be split, and gets none."""
    count = units.max() + 1
    assigned = np.random.default_rng(seed).permutation(count)[units] % folds
    return [assigned == fold for fold in range(min(folds, count))] if count > 1 else []
