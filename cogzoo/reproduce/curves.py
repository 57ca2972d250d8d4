"""People as error bars and models as bands: the mean and its standard error across participants."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.typing import ColorType


def across(table: pd.DataFrame, who: str, by: pd.Series, column: str, fewest: int = 1) -> pd.DataFrame:
    """The mean and s.e.m. of participants' own means, for each value of `by` that `fewest` of them have."""
    means = table[column].astype(float).groupby([table[who], by], observed=True).mean().dropna()
    curve = means.groupby(level=1, observed=True).agg(["mean", "sem", "count"])
    return curve[curve["count"] >= fewest].fillna(0)


def bars(
    axes: Axes, curve: pd.DataFrame, colour: ColorType = "black", label: str | None = None, joined: bool = False
) -> None:
    style = "o-" if joined else "o"
    axes.errorbar(
        curve.index.to_numpy(float), curve["mean"], curve["sem"], fmt=style, color=colour, ms=3, lw=1, label=label
    )


def band(axes: Axes, curve: pd.DataFrame, colour: ColorType, label: str | None = None) -> None:
    x = curve.index.to_numpy(float)
    axes.fill_between(
        x, curve["mean"] - curve["sem"], curve["mean"] + curve["sem"], color=colour, alpha=0.3, lw=0, label=label
    )
    axes.plot(x, curve["mean"], color=colour, lw=0.7)
