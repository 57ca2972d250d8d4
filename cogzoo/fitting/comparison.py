"""Comparing models fitted to the same people."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cogzoo import checks
from cogzoo.agents.fit_file import Fits
from cogzoo.compiled import Array
from cogzoo.fitting.selection import select
from cogzoo.support.intervals import bootstrap_sum
from cogzoo.support.notices import notify
from cogzoo.support.rows import Row

CRITERIA = {"aic": "aic", "bic": "bic", "cv": "cv_log_likelihood"}


def compare(fits: Sequence[Fits], seed: int = 0, against: str | None = None) -> list[Row]:
    """A row for each model, with its summed AIC, BIC and cross-validated log-likelihood, best first.

    Differences are on the scale of -2 log-likelihood, so a positive one is a worse model. Their 95% intervals
    resample participants, and are None for a single participant. `best_for` counts the participants whom a model fits
    best by AIC. `frequency`, `exceedance` and `protected_exceedance` are from random-effects selection on the same.

    Args:
        fits: Each model's fits to the same participants and trials.
        seed: Fixes the resampling.
        against: The model from which differences are taken. By default, the best by AIC.
    """
    check_same_trials(fits)
    seen: Counter[str] = Counter()
    names = []
    for each in fits:
        seen[each.model] += 1
        names.append(each.model if seen[each.model] == 1 else f"{each.model} ({seen[each.model]})")
    ordered = [sorted(each.participants, key=lambda fit: fit["participant"]) for each in fits]

    def column(name: str) -> Array:
        return np.array([[fit.get(name, np.nan) for fit in each] for each in ordered], float)

    if against:
        checks.one_of("model", against, names)
    reference = names.index(against) if against else int(column("aic").sum(1).argmin())
    rows: list[Row] = [
        {"model": name, "log_likelihood": total}
        for name, total in zip(names, column("log_likelihood").sum(1), strict=True)
    ]
    for criterion, field in CRITERIA.items():
        values = column(field)
        if criterion == "cv":
            values = _comparable_folds(fits, values, column("cv_folds"))
            if not values.size:
                continue
        differences = (values - values[reference]) * (-2 if criterion == "cv" else 1)
        for row, own, difference in zip(rows, values, differences, strict=True):
            low, high = bootstrap_sum(difference, seed)
            row |= {
                field: own.sum(),
                f"delta_{criterion}": difference.sum(),
                f"{criterion}_low": low,
                f"{criterion}_high": high,
            }
            if len(own) < len(ordered[0]):
                row["cv_participants"] = len(own)
    best, selection = np.bincount(column("aic").argmin(0), minlength=len(rows)), select(-column("aic").T / 2, seed)
    for index, row in enumerate(rows):
        row |= {"best_for": int(best[index])} | {name: float(each[index]) for name, each in selection._asdict().items()}
    return sorted(rows, key=lambda row: row["aic"])


def _comparable_folds(fits: Sequence[Fits], scores: Array, folds: Array) -> Array:
    """The cross-validated scores of those participants who had the same folds under every model."""
    if np.isnan(folds).all():
        return scores[:, :0]
    if (folds != folds[0, 0]).any() or len({each.settings.get("seed") for each in fits}) > 1:
        notify("Cross-validation is left out, since these fits have different folds. Use one --seed and --folds.")
        return scores[:, :0]
    was_split = ~np.isnan(scores).any(0)
    if not was_split.all():
        notify(
            f"Cross-validation leaves out {np.sum(~was_split)} of {scores.shape[1]} participant(s). It holds out whole "
            "episodes or conditions, and they have only one."
        )
    return scores[:, was_split]


def check_same_trials(fits: Sequence[Fits]) -> None:
    if len(fits) < 2:
        raise ValueError("A comparison needs at least two models.")
    people = [{fit["participant"]: (fit["data_digest"], fit["trials"]) for fit in each.participants} for each in fits]
    for each, theirs in zip(fits, people, strict=True):
        if not theirs:
            raise ValueError(f"The file of {each.model} holds no finished fit.")
        for who in sorted(theirs.keys() | people[0].keys()):
            if theirs.get(who) != people[0].get(who):
                raise ValueError(
                    f"A comparison needs the same participants and trials, and those of {fits[0].model} and "
                    f"{each.model} differ for participant {who}. Fit both again, to the same data."
                )
