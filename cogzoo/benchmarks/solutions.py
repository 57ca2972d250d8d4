"""The solver's results for every condition, and the equivalent of figure 4.3."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from cogzoo.envs.zombie_escape import CONDITIONS, ZombieEscape
from cogzoo.envs.zombie_escape.control.solver import solve
from cogzoo.support.plotting import BLUE, GREY, PURPLE, RED, new_figure, save_figure
from cogzoo.support.rows import Row

_COLOURS = {(True, False): RED, (False, True): BLUE, (True, True): PURPLE, (False, False): GREY}


def solve_all(task: ZombieEscape, advance: Callable[[int], None] = lambda count: None) -> list[Row]:
    rows = []
    for condition in task.conditions:
        for baiter in range(2):
            best, forward = solve(task, condition, baiter), solve(task, condition, baiter, retreat=False)
            if forward and (best is None or forward.margin < best.margin):
                best = forward
            rows.append(
                {
                    "condition": int(condition.name) if condition.name.isdigit() else condition.name,
                    "baiter": baiter,
                    "margin": best and best.margin,
                    "margin_without_retreat": forward and forward.margin,
                    "first_target": baiter,
                    "actions": best.actions.tolist() if best else [],
                }
            )
            advance(1)
    return rows


def draw_solutions(rows: list[Row], path: Path) -> None:
    """Needs the rows of all twenty conditions."""
    found = {(str(row["condition"]), row["baiter"]): row for row in rows}
    names = list(CONDITIONS)
    blocks = {"Practice": names[:2], "Slower as baiter": names[2:11], "Closer as baiter": names[11:]}
    figure = new_figure(11, 4.8)
    for axes, (title, block) in zip(figure.subplots(1, 3, width_ratios=[1, 3, 3]), blocks.items(), strict=True):
        offsets, speeds = sorted({CONDITIONS[name].dx for name in block}), [-0.3, 0.0, 0.3]
        for name in block:
            x, y = offsets.index(CONDITIONS[name].dx), speeds.index(CONDITIONS[name].dv)
            _cell(axes, x, y, name, found[name, 0], found[name, 1])
        axes.set(title=title, xlim=(-0.5, len(offsets) - 0.5), ylim=(2.5, -0.5), xlabel="dx (px)")
        axes.set_xticks(range(len(offsets)), [f"{offset:g}" for offset in offsets])
        axes.set_yticks(range(3), map(str, speeds))
    figure.axes[0].set_ylabel("dv (the top player is faster above 0)")
    legend = {"top must bait": RED, "bottom must bait": BLUE, "either can": PURPLE}
    handles = [Patch(color=colour, label=label) for label, colour in legend.items()]
    handles.append(Patch(color="none", label="* wins only if the dasher first retreats"))
    figure.legend(handles=handles, loc="outside lower center", ncols=4, frameon=False)
    figure.suptitle("Best margin found for each baiter (px; 0 or less wins)")
    save_figure(figure, path)


def _cell(axes: Axes, x: int, y: int, name: str, top: Row, bottom: Row) -> None:
    def wins(margin: float | None) -> bool:
        return margin is not None and margin <= 0

    def line(label: str, row: Row) -> str:
        if row["margin"] is None:
            return f"{label} never"
        star = "*" if wins(row["margin"]) and not wins(row["margin_without_retreat"]) else ""
        return f"{label} {row['margin']:+.0f}{star}"

    colour = _COLOURS[wins(top["margin"]), wins(bottom["margin"])]
    axes.add_patch(Rectangle((x - 0.48, y - 0.48), 0.96, 0.96, color=colour))
    axes.text(x, y - 0.27, name, ha="center", va="center", color="white", weight="bold", size=12)
    axes.text(x, y + 0.12, f"{line('top', top)}\n{line('bottom', bottom)}", ha="center", va="center", color="white")
