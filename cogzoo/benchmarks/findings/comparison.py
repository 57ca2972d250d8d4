"""A model comparison as a table and a plot."""

from collections.abc import Sequence

import numpy as np

from cogzoo.agents.fit_file import Fits
from cogzoo.benchmarks.report import Section
from cogzoo.fitting import compare
from cogzoo.plotting import BLUE, GREY, new_figure

_LABELS = {"aic": "AIC", "bic": "BIC", "cv": "-2 x cross-validated log-likelihood"}


def comparison_section(
    title: str, fits: Sequence[Fits], seed: int, against: str | None = None, name: str = "comparison"
) -> Section:
    rows = compare(fits, seed, against)
    reference = against or rows[0]["model"]
    criteria = [each for each in _LABELS if f"delta_{each}" in rows[0]]
    figure = new_figure(3.7 * len(criteria), 1.3 + 0.35 * len(rows))
    for axes, criterion in zip(figure.subplots(1, len(criteria), sharey=True), criteria, strict=True):
        low, middle, high = np.array(
            [[row[key] for row in rows] for key in (f"{criterion}_low", f"delta_{criterion}", f"{criterion}_high")]
        )
        axes.barh([row["model"] for row in rows], middle, color=BLUE, alpha=0.7)
        axes.hlines(range(len(rows)), low, high, "black")
        axes.axvline(0, color=GREY)
        axes.set(xlabel=f"Summed difference from {reference}", title=_LABELS[criterion])
    figure.axes[0].invert_yaxis()
    text = (
        f"Differences from {reference}, summed over {len(fits[0].participants)} participants, with bootstrapped 95% "
        "intervals. Lower is better."
    )
    return Section(title, text, rows, figure, name)
