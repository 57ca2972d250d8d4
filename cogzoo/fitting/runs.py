"""Fitting a model to every participant: in parallel, saved as each finishes, and resumable."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from cogzoo import checks
from cogzoo.agents.catalog import declared_model
from cogzoo.agents.fit_file import Fits, ParticipantFit, load_fits
from cogzoo.data.datasets import Dataset, Source, load
from cogzoo.fitting.likelihood import Settings
from cogzoo.fitting.problem import Problem, import_model
from cogzoo.fitting.saved import Digests, SavedFits, digest_of
from cogzoo.models import Model
from cogzoo.registry import declaration
from cogzoo.support.notices import notify
from cogzoo.support.rows import Row
from cogzoo.support.workers import Workers


class FitsFailed(ValueError):
    def __init__(self, fits: Fits, errors: Mapping[str, BaseException]) -> None:
        causes = "; ".join(f"participant {who}: {error}" for who, error in errors.items())
        super().__init__(
            f"{len(errors)} of the {fits.model} fits failed, and {len(fits.participants)} are kept. {causes}"
        )
        self.fits = fits


def fit(
    model: str | type[Model],
    data: Source,
    out: str | Path | None = None,
    settings: Settings | None = None,
    workers: Workers | None = None,
    folds: int = 0,
    advance: Callable[[int], None] = lambda fits: None,
) -> Fits:
    """Fit a model to each participant by maximum likelihood.

    Args:
        model: The name of one of the task's models, "module:Class", or a `Model` class.
        data: Whatever `load` takes, or what it returned.
        out: A JSON file to which each fit is saved as it finishes. Fits that it already holds are reused if their
            data, settings and code are the same. Otherwise they are moved aside, to a name that ends in `.old.json`.
        settings: The method, starts, effort and seed, and any fixed parameters or other bounds.
        workers: Where the fits run. By default, on all cores.
        folds: With 2 or more, each participant also gets a cross-validated log-likelihood.
        advance: Called with the number of participants just finished, for a progress bar.

    Raises:
        ValueError: If some fits failed. The others are still saved.
    """
    if folds:
        checks.whole("folds", folds, 2)
    import_model(model)
    data = load(data)
    problem = Problem.of(model, data.task, settings or Settings())
    people, digests = people_of(problem, data), _digests(problem, data)
    problem.space(next(iter(people.values())))  # a mistake in the settings is one error, not one for each participant
    if data.whole:  # the file keeps the fits of those who were not chosen this time
        digests = _digests(problem, data.whole) | digests
    advance(data.trials["participant"].nunique() - len(people))
    fits = Fits(problem.name, data.task, data.name, stored_settings(problem.settings, data))
    saved = SavedFits(Path(out), fits, digests) if out else None
    finished = {who: fit for who, fit in saved.reusable().items() if who in people} if saved else {}
    if finished:
        logging.getLogger("cogzoo").info("Reusing %d finished %s fit(s) from %s", len(finished), problem.name, out)
    waiting = [who for who in people if who not in finished or folds not in (0, finished[who].get("cv_folds"))]
    advance(len(people) - len(waiting))
    calls = [partial(fit_one, problem, who, people[who], digests[who], folds, finished.get(who)) for who in waiting]
    errors = {}
    try:
        for index, result in (workers or Workers()).run(calls):
            if isinstance(result, BaseException):
                errors[waiting[index]] = result
            else:
                finished[waiting[index]] = result
                if saved and saved.is_due():
                    saved.save(finished)
            advance(1)
    finally:
        if saved and finished:
            saved.save(finished)  # also when all were reused, since the data may have lost a participant
    fits.participants = [finished[who] for who in people if who in finished]
    if errors:
        raise FitsFailed(fits, errors)
    return fits


def stored_settings(settings: Settings, data: Dataset) -> Row:
    return settings.stored() | ({"reading": data.options} if data.options else {})


def fit_one(
    problem: Problem, who: str, trials: pd.DataFrame, digests: Digests, folds: int, done: ParticipantFit | None
) -> ParticipantFit:
    """With `done`, the participant's finished fit, only the cross-validation is added."""
    fitted = done.copy() if done else problem.fit(who, trials, *digests)
    if folds:
        fitted["cv_folds"], fitted["cv_log_likelihood"] = folds, problem.cross_validate(trials, folds)
    return fitted


def people_of(problem: Problem, data: Dataset) -> dict[str, pd.DataFrame]:
    """The trials on which each participant is fitted, which are the same for every model."""
    layout, unused = problem.family.layout, list(data.extra_columns) if problem.is_built_in else []
    people = {who: layout.fitted(trials.drop(columns=unused, errors="ignore")) for who, trials in data.participants()}
    left_out = [who for who, trials in people.items() if trials.empty]
    if len(left_out) == len(people):
        raise ValueError(f"{data.name} has practice trials only, so there is nothing to fit.")
    if left_out:
        notify(f"Left out {len(left_out)} who never got past practice: {', '.join(left_out)}")
    return {who: trials for who, trials in people.items() if not trials.empty}


def _digests(problem: Problem, data: Dataset) -> dict[str, Digests]:
    code, digests = problem.code_digest(), {}
    for who, trials in data.participants():
        inputs = code if problem.is_built_in else f"{code}-{digest_of(trials)}-{digest_of(trials.columns.to_frame())}"
        digests[who] = Digests(digest_of(trials.drop(columns=list(data.extra_columns), errors="ignore")), inputs)
    return digests


def cross_validate(path: Path, folds: int, workers: Workers) -> Fits:
    """Saved fits with cross-validation added, where their data are still to be found unchanged."""
    fits = load_fits(path)
    for each in fits.participants:
        if "inputs_digest" not in each:  # the folds of version 0.1.0 started from the fit to all trials
            each.pop("cv_folds", None)
            each.pop("cv_log_likelihood", None)
    if not folds or all(each.get("cv_folds") == folds for each in fits.participants):
        return fits
    try:
        if declared_model(fits.model, declaration(fits.task)) is None:  # a file must not decide what gets imported
            raise ValueError(f"{fits.model} is a model of your own.")
        settings = Settings(**{name: value for name, value in fits.settings.items() if name in vars(Settings())})
        data = load(fits.data, fits.task, **fits.settings.get("reading", {})).only(
            [each["participant"] for each in fits.participants]
        )
        problem = Problem.of(fits.model, fits.task, settings)
        digests = _digests(problem, data)
        if any(digests[each["participant"]].data != each["data_digest"] for each in fits.participants):
            raise ValueError(f"{fits.data} has changed.")
    except (OSError, ValueError) as error:
        notify(f"No cross-validation for {path}: {error} To get it, run compare on the data, with --model.")
        return fits
    saved = SavedFits(path, fits, _digests(problem, data.whole or data))
    is_current = len(saved.reusable()) == len(fits.participants)
    people = people_of(problem, data)
    calls = [partial(problem.cross_validate, people[each["participant"]], folds) for each in fits.participants]
    for each, total in zip(fits.participants, workers.gather(calls), strict=True):
        each["cv_folds"], each["cv_log_likelihood"] = folds, total
    if is_current:  # a file from other code stays as it is
        saved.save({each["participant"]: each for each in fits.participants})
    return fits
