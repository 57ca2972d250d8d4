"""Figures 2.3 and 2.4: people's choices, confidence and times beside AIAS's."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from cogzoo.agents.fit_file import Fits
from cogzoo.fitting import Dataset
from cogzoo.fitting.runs import SOURCE_MODELS
from cogzoo.fitting.simulated import respond
from cogzoo.models import AIAS
from cogzoo.reproduce.comparison import comparison_section
from cogzoo.reproduce.curves import across, band, bars
from cogzoo.support.plotting import BLUE, GREEN, GREY, RED, new_figure
from cogzoo.support.report import Report, Section

_REPEATS = 60
_SLOWEST = 0.99  # the quantile above which a participant's response times are left out
_SOURCES = {"color-clouds": "Li & Ma (2020)", "gabor": "Adler & Ma (2018)"}


def categorization_report(data: Dataset, fit: Callable[[str, Dataset], Fits], seed: int) -> Report:
    fits = [fit(model, data) for model in SOURCE_MODELS[data.task]]
    people, aias = dict(data.participants()), fits[0].participants
    table = pd.concat(
        [_with_predictions(data.task, people[each["participant"]], each["params"], seed) for each in aias],
        ignore_index=True,
    )
    clouds = data.task == "color-clouds"
    picture = "Points are people and bands are AIAS, as mean ± s.e.m. across participants. "
    picture += (
        "Response times were not fitted."
        if "rt" in table
        else "These data have no response times, so the last row is the prediction alone."
    )
    parameters = [
        {"participant": each["participant"], "log_likelihood": each["log_likelihood"]} | each["params"] for each in aias
    ]
    sections = [
        Section(
            "Choice, confidence and response time",
            picture,
            _agreement(table),
            (_clouds if clouds else _gabors)(table),
            "fits",
        ),
        comparison_section("Model comparison", fits, seed, "aias"),
        Section("AIAS's fitted parameters", rows=parameters, printed=False),
    ]
    simulated = table[data.trials.columns].assign(choice=table["one_choice"], confidence=table["one_confidence"])
    synthetic = replace(data, name=f"{Path(data.name).stem}-simulated-aias-seed{seed}", trials=simulated)
    if clouds:
        rivals = [fit(model, synthetic) for model in ("difference", "max")]
        sections.append(
            comparison_section(
                "Difference and Max on data simulated from AIAS", rivals, seed, "difference", "simulated"
            )
        )
    about = f"{len(people)} participants, {len(table):,} trials, from {data.name}. "
    about += f"The task is that of {_SOURCES[data.task]}."
    return Report("Colour clouds (figure 2.3)" if clouds else "Oriented Gabors (figure 2.4)", about, sections)


def _with_predictions(kind: str, trials: pd.DataFrame, parameters: dict[str, float], seed: int) -> pd.DataFrame:
    choice, confidence, steps = respond(
        AIAS(**parameters), kind, trials, seed + len(trials) + int(trials["confidence"].sum()), _REPEATS
    )
    table = trials.assign(
        one_choice=choice[0], one_confidence=confidence[0], model_confidence=confidence.mean(0), steps=steps.mean(0)
    )
    for category in range(3):
        table[f"chose_{category}"] = trials["choice"] == category
        table[f"model_chose_{category}"] = (choice == category).mean(0)
    if "rt" in table and table["rt"].count() > 2:
        table["rt"] = table["rt"].where(table["rt"] <= table["rt"].quantile(_SLOWEST))
        timed = table.dropna(subset="rt")
        line = np.linalg.lstsq(np.column_stack([np.ones(len(timed)), timed["steps"]]), timed["rt"])[0]
        table["model_rt"] = line[0] + line[1] * table["steps"]
    return table


def _agreement(table: pd.DataFrame) -> list[dict]:
    """Trial by trial, how each participant's reports go with the model's mean prediction."""
    rows = []
    for measure, predicted in [("confidence", "model_confidence"), *[("rt", "steps")] * ("model_rt" in table)]:
        with np.errstate(invalid="ignore", divide="ignore"):
            r = pd.Series([trials[measure].corr(trials[predicted]) for _, trials in table.groupby("participant")])
        rows.append(
            {
                "measure": measure,
                "mean_correlation": r.mean(),
                "sem": r.sem(),
                "positive": f"{(r > 0).sum()} of {len(r)}",
            }
        )
    return rows


def _panel(
    axes: object, trials: pd.DataFrame, by: pd.Series, column: str, colour: object, label: str | None = None
) -> None:
    fewest = (trials["participant"].nunique() + 1) // 2
    if column == "rt" and "model_rt" not in trials:
        band(axes, across(trials, "participant", by, "steps", fewest), colour)
        return
    bars(axes, across(trials, "participant", by, column, fewest), colour, label)
    band(axes, across(trials, "participant", by, f"model_{column}", fewest), colour)


def _time_label(table: pd.DataFrame) -> str:
    return "Response time (s)" if "model_rt" in table else "Predicted iterations"


def _clouds(table: pd.DataFrame) -> Figure:
    groups = list(table.groupby("configuration"))
    figure = new_figure(1 + 2.6 * len(groups), 7)
    grid = figure.subplots(3, len(groups), sharex=True, sharey="row", squeeze=False)
    for (choices, confidence, time), (configuration, trials) in zip(grid.T, groups, strict=True):
        x = (trials["x"] / 30).round() * 30
        for category, colour in enumerate((RED, GREEN, BLUE)):
            _panel(choices, trials, x, f"chose_{category}", colour)
        _panel(confidence, trials, x, "confidence", "black")
        _panel(time, trials, x, "rt", GREY)
        choices.set_title(f"Configuration {configuration}")
        time.set_xlabel("Target x (px)")
    for axes, label in zip(grid[:, 0], ("Share of choices", "Mean confidence", _time_label(table)), strict=True):
        axes.set_ylabel(label)
    return figure


def _gabors(table: pd.DataFrame) -> Figure:
    groups = list(table.groupby("task"))
    figure = new_figure(2 + 4.5 * len(groups), 8.5)
    grid = figure.subplots(3, len(groups), sharex="col", sharey="row", squeeze=False)
    for column, (task, in_task) in zip(grid.T, groups, strict=True):
        for difficulty, trials in in_task[in_task["orientation"].abs() < (13.5 if task == "A" else 22.5)].groupby(
            "difficulty"
        ):
            colour = np.add(np.multiply(to_rgb(RED), 6 - difficulty), np.multiply(to_rgb(BLUE), difficulty - 1)) / 5
            for axes, measure in zip(column, ("chose_1", "confidence", "rt"), strict=True):
                _panel(axes, trials, (trials["orientation"] / 3).round() * 3, measure, tuple(colour), str(difficulty))
        column[0].set_title(f"Task {task}")
        column[-1].set_xlabel("Orientation (degrees)")
    for axes, label in zip(
        grid[:, 0], ("Share choosing category 2", "Mean confidence", _time_label(table)), strict=True
    ):
        axes.set_ylabel(label)
    grid[0, 0].legend(title="Difficulty", fontsize=8, ncols=2)
    return figure
