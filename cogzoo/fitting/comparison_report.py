"""A model comparison as a table and a plot."""

from collections.abc import Sequence

from cogzoo.agents.fit_file import Fits
from cogzoo.fitting.comparison import compare
from cogzoo.support.plotting import GREY, draw_bars, new_figure
from cogzoo.support.report import Section

_LABELS = {"aic": "AIC", "bic": "BIC", "cv": "-2 x cross-validated log-likelihood"}


def comparison_section(
    title: str, fits: Sequence[Fits], seed: int, against: str | None = None, name: str = "comparison"
) -> Section:
    rows = compare(fits, seed, against)
    reference = against or rows[0]["model"]
    criteria = [each for each in _LABELS if f"delta_{each}" in rows[0]]
    figure = new_figure(3.7 * len(criteria), 1.3 + 0.35 * len(rows))
    for axes, criterion in zip(figure.subplots(1, len(criteria), sharey=True), criteria, strict=True):
        keys = ("model", f"delta_{criterion}", f"{criterion}_low", f"{criterion}_high")
        draw_bars(axes, *([row[key] for row in rows] for key in keys))
        axes.axvline(0, color=GREY)
        axes.set(xlabel=f"Summed difference from {reference}", title=_LABELS[criterion])
    count = len(fits[0].participants)
    who = (
        f"summed over {count} participants, with bootstrapped 95% intervals"
        if count > 1
        else "for one participant, so with no interval"
    )
    text = f"Differences from {reference}, {who}. "
    text += "Each is on the scale of -2 x log-likelihood, so a positive difference is a worse model."
    text += (
        " By AIC, best_for counts the participants whom a model fits best, frequency estimates its share of people, "
        "and exceedance is the probability that it is the most frequent. The protected one allows that all are equal."
    )
    return Section(title, text, rows, figure, name)
