"""Figures 2.3 and 2.4: people's choices, confidence and times beside AIAS's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

from cogzoo.agents.fit_file import Fits
from cogzoo.data.categorization import SourceLayout
from cogzoo.data.layout import layout_of
from cogzoo.envs.categorization import decode
from cogzoo.fitting import Dataset
from cogzoo.fitting.categorization.likelihood import predict
from cogzoo.fitting.problem import compared_models
from cogzoo.models import AIAS
from cogzoo.registry import declaration
from cogzoo.reproduce.comparison import comparison_with_source
from cogzoo.reproduce.curves import across, band, bars
from cogzoo.support.plotting import BLUE, GREEN, GREY, RED, new_figure
from cogzoo.support.report import Report, Section
from cogzoo.support.rows import Row

_REPEATS = 60
_SLOWEST = 0.99  # the quantile above which a participant's response times are left out
_PIXELS, _DEGREES = 30, 3  # the widths of the bins


def clouds_report(data: Dataset, fit: Callable[[str, Dataset], Fits], seed: int) -> Report:
    fits = [fit(model, data) for model in compared_models(declaration(data.task))]
    table = _with_predictions(data, fits[0], seed)
    table = table.assign(x_bin=_binned(table["x"], _PIXELS), y_bin=_binned(table["y"], _PIXELS))
    sections = _sections(table, fits, _clouds(table, "x"), ["configuration", "x_bin"], f"{_PIXELS} px", seed)
    if len(in_two_dimensions := table[table["configuration"] > 4]):
        text = "In configurations 5 to 8 the clouds differ in y too."
        sections.insert(
            1, Section("The same, over the target's y", text, [], _clouds(in_two_dimensions, "y"), "fits-y")
        )
    simulated = table[["participant", "configuration", "x", "y"]].assign(
        choice=table["one_choice"], confidence=table["one_confidence"]
    )
    synthetic = replace(data, name=f"{Path(data.name).stem}-simulated-aias-seed{seed}", trials=simulated, whole=None)
    rivals = [fit(model, synthetic) for model in ("difference", "max")]
    title = "Difference and Max on data simulated from AIAS"
    sections.append(comparison_with_source(title, rivals, seed, "difference", "simulated"))
    return Report("Colour clouds (figure 2.3)", _about(data, "Li & Ma (2020)"), sections)


def gabor_report(data: Dataset, fit: Callable[[str, Dataset], Fits], seed: int) -> Report:
    fits = [fit(model, data) for model in compared_models(declaration(data.task))]
    table = _with_predictions(data, fits[0], seed)
    plotted = table["orientation"].abs() < np.where(table["task"] == "A", 13.5, 22.5)
    table["bin"] = _binned(table["orientation"], _DEGREES).where(plotted)
    sections = _sections(table, fits, _gabors(table), ["task", "difficulty", "bin"], f"{_DEGREES} degrees", seed)
    return Report("Oriented Gabors (figure 2.4)", _about(data, "Adler & Ma (2018)"), sections)


def _about(data: Dataset, source: str) -> str:
    count = data.trials["participant"].nunique()
    return f"{count} participants, {len(data.trials):,} trials, from {data.name}. The task is that of {source}."


def _binned(values: pd.Series, width: float) -> pd.Series:
    return (values / width).round() * width


def _sections(
    table: pd.DataFrame, fits: Sequence[Fits], figure: Figure, bins: list[str], width: str, seed: int
) -> list[Section]:
    text = (
        "Points are people and bands are AIAS, as mean ± s.e.m. across participants. "
        f"Ours: fixed bins of {width}, where the source has a moving window. "
    )
    if "model_rt" in table:
        text += "Response times were not fitted. Ours: each participant's slowest 1% of times are left out."
    else:
        text += "These data have no response times, so the last row is the prediction alone."
    parameters = [
        {"participant": each["participant"], "log_likelihood": each["log_likelihood"], **each["params"]}
        for each in fits[0].participants
    ]
    return [
        Section("Choice, confidence and response time", text, _agreement(table, bins), figure, "fits"),
        comparison_with_source("Model comparison", fits, seed, "aias"),
        Section("AIAS's fitted parameters", rows=parameters, printed=False),
    ]


def _with_predictions(data: Dataset, aias: Fits, seed: int) -> pd.DataFrame:
    layout, people, parts = cast(SourceLayout, layout_of(declaration(data.task))), dict(data.participants()), []
    for each in aias.participants:
        trials = people[each["participant"]].drop(columns=list(data.extra_columns))
        own_seed = seed + len(trials) + int(trials["confidence"].sum())
        actions, steps = predict(AIAS.named(each["params"]), layout.task_for(trials), trials, own_seed, _REPEATS)
        choice, confidence = decode(actions)
        table = trials.assign(
            one_choice=choice[0], one_confidence=confidence[0], model_confidence=confidence.mean(0), steps=steps.mean(0)
        )
        for category in range(3):
            table[f"chose_{category}"] = trials["choice"] == category
            table[f"model_chose_{category}"] = (choice == category).mean(0)
        if "rt" in table and table["rt"].count() > 2:
            table["rt"] = table["rt"].where(table["rt"] <= table["rt"].quantile(_SLOWEST))
            timed = table.dropna(subset="rt")
            intercept, slope = np.linalg.lstsq(np.column_stack([np.ones(len(timed)), timed["steps"]]), timed["rt"])[0]
            table["model_rt"] = intercept + slope * table["steps"]
        parts.append(table)
    return pd.concat(parts, ignore_index=True)


def _agreement(table: pd.DataFrame, bins: list[str]) -> list[Row]:
    """How people's reports go with the model's mean prediction. The source's claims are about the binned means."""
    rows, count = [], table["participant"].nunique()
    for measure, predicted in [("confidence", "model_confidence"), ("rt", "model_rt")]:
        if predicted not in table:
            continue
        # Within a participant, the steps give the sign that a regression on them would hide.
        own = "steps" if measure == "rt" else predicted
        means = table.groupby(["participant", *bins])[list({measure, predicted, own})].mean()
        group = means.groupby(bins).mean()[means.groupby(bins).size() >= (count + 1) // 2]
        with np.errstate(invalid="ignore", divide="ignore"):
            rows.append(
                {
                    "measure": measure,
                    "over": "bins, for the group",
                    "correlation": group[measure].corr(group[predicted]),
                }
            )
            for over, values in [("bins, within participants", means), ("trials, within participants", table)]:
                r = pd.Series([each[measure].corr(each[own]) for _, each in values.groupby("participant")])
                rows.append(
                    {
                        "measure": measure,
                        "over": over,
                        "correlation": r.mean(),
                        "sem": r.sem(),
                        "positive": f"{(r > 0).sum()} of {len(r)}",
                    }
                )
    return rows


def _panel(
    axes: Axes, trials: pd.DataFrame, by: pd.Series, column: str, colour: ColorType, label: str | None = None
) -> None:
    fewest = (trials["participant"].nunique() + 1) // 2
    if column == "rt" and "model_rt" not in trials:
        band(axes, across(trials, "participant", by, "steps", fewest), colour)
        return
    bars(axes, across(trials, "participant", by, column, fewest), colour, label)
    band(axes, across(trials, "participant", by, f"model_{column}", fewest), colour)


def _time_label(table: pd.DataFrame) -> str:
    return "Response time (s)" if "model_rt" in table else "Predicted iterations"


def _clouds(table: pd.DataFrame, axis: str) -> Figure:
    groups = list(table.groupby("configuration"))
    figure = new_figure(1 + 2.6 * len(groups), 7)
    grid = figure.subplots(3, len(groups), sharex=True, sharey="row", squeeze=False)
    for (choices, confidence, time), (configuration, trials) in zip(grid.T, groups, strict=True):
        x = trials[f"{axis}_bin"]
        for category, colour in enumerate((RED, GREEN, BLUE)):
            _panel(choices, trials, x, f"chose_{category}", colour)
        _panel(confidence, trials, x, "confidence", "black")
        _panel(time, trials, x, "rt", GREY)
        choices.set_title(f"Configuration {configuration}")
        time.set_xlabel(f"Target {axis} (px)")
    for axes, label in zip(grid[:, 0], ("Share of choices", "Mean confidence", _time_label(table)), strict=True):
        axes.set_ylabel(label)
    return figure


def _gabors(table: pd.DataFrame) -> Figure:
    groups = list(table.groupby("task"))
    figure = new_figure(2 + 4.5 * len(groups), 8.5)
    grid = figure.subplots(3, len(groups), sharex="col", sharey="row", squeeze=False)
    for column, (task, in_task) in zip(grid.T, groups, strict=True):
        for difficulty, trials in in_task.groupby("difficulty"):
            colour = np.add(np.multiply(to_rgb(RED), 6 - difficulty), np.multiply(to_rgb(BLUE), difficulty - 1)) / 5
            for axes, measure in zip(column, ("chose_1", "confidence", "rt"), strict=True):
                _panel(axes, trials, trials["bin"], measure, tuple(colour), str(difficulty))
        column[0].set_title(f"Task {task}")
        column[-1].set_xlabel("Orientation (degrees)")
    for axes, label in zip(
        grid[:, 0], ("Share choosing category 2", "Mean confidence", _time_label(table)), strict=True
    ):
        axes.set_ylabel(label)
    grid[0, 0].legend(title="Difficulty", fontsize=8, ncols=2)
    return figure
