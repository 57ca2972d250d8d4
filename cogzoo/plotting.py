"""Figures in one style, made without pyplot and so without a display or global state."""

from pathlib import Path

from matplotlib.figure import Figure

from cogzoo.files import replacing

RED, BLUE, GREEN, PURPLE, GREY = "#d62d28", "#2860d6", "#28a046", "#8040b0", "#888888"


def new_figure(width: float, height: float) -> Figure:
    return Figure((width, height), dpi=110, layout="constrained")


def tidy(figure: Figure) -> Figure:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as temporary:
        tidy(figure).savefig(temporary)
