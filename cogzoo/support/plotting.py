"""Figures in one style, made without pyplot and so without a display or global state."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from cogzoo.support.files import replacing

RED, BLUE, GREEN, PURPLE, GREY = "#d62d28", "#2860d6", "#28a046", "#8040b0", "#888888"


def new_figure(width: float, height: float) -> Figure:
    return Figure((width, height), dpi=110, layout="constrained")


def draw_matrix(axes: Axes, shares: NDArray, names: Sequence[str]) -> Axes:
    """A square table of shares, shaded and labelled."""
    axes.imshow(shares, "Blues", vmin=0, vmax=1)
    for (line, column), share in np.ndenumerate(shares):
        axes.text(column, line, f"{share:.2f}", ha="center", va="center", color="white" if share > 0.5 else "black")
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right")
    axes.set_yticks(range(len(names)), names)
    return axes


def draw_bars(
    axes: Axes,
    names: Sequence[str],
    values: Sequence[float],
    low: Sequence[float | None],
    high: Sequence[float | None],
    colours: str | Sequence[str] = BLUE,
) -> Axes:
    """Horizontal bars from the top down, each with its interval."""
    axes.barh(names, values, color=colours, alpha=0.8)
    axes.hlines(range(len(names)), np.array(low, float), np.array(high, float), "black")
    axes.yaxis.set_inverted(True)
    return axes


def save_figure(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    with replacing(path) as temporary:
        figure.savefig(temporary)
