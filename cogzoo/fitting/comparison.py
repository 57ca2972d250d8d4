"""Comparing models fitted to the same people."""

from collections.abc import Sequence

import numpy as np

from cogzoo.agents.fit_file import Fits
from cogzoo.support.rows import Row

RESAMPLES = 10_000
CRITERIA = {"aic": "aic", "bic": "bic", "cv": "cv_log_likelihood"}


def compare(fits: Sequence[Fits], seed: int = 0, against: str | None = None) -> list[Row]:
    """Summed differences from the model `against` (by default, the best by AIC), with bootstrapped 95% intervals.

    All three criteria are on the scale of -2 log-likelihood, so a positive difference is a worse model.
    """
    people = [{fit["participant"]: fit["data_digest"] for fit in each.participants} for each in fits]
    if len(fits) < 2 or any(each != people[0] for each in people):
        raise ValueError("A comparison needs at least two models, fitted to the same participants and trials.")
    names = [each.model for each in fits]
    ordered = [sorted(each.participants, key=lambda fit: fit["participant"]) for each in fits]

    def column(name: str) -> np.ndarray:
        return np.array([[fit.get(name, np.nan) for fit in each] for each in ordered])

    reference = names.index(against) if against else int(column("aic").sum(1).argmin())
    resamples = np.random.default_rng(seed).multinomial(
        len(people[0]), [1 / len(people[0])] * len(people[0]), RESAMPLES
    )
    rows: list[Row] = [
        {"model": name, "log_likelihood": total}
        for name, total in zip(names, column("log_likelihood").sum(1), strict=True)
    ]
    for criterion, field in CRITERIA.items():
        values = column(field) * (-2 if criterion == "cv" else 1)
        if np.isnan(values).any():
            continue
        differences = values - values[reference]
        intervals = np.percentile(differences @ resamples.T, [2.5, 97.5], axis=1).T
        for row, total, difference, (low, high) in zip(
            rows, column(field).sum(1), differences.sum(1), intervals, strict=True
        ):
            row |= {field: total, f"delta_{criterion}": difference, f"{criterion}_low": low, f"{criterion}_high": high}
    return sorted(rows, key=lambda row: row["aic"])
