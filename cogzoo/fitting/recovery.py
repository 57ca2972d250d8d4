"""Whether fitting finds the parameters and the model that made the data."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from cogzoo.agents.fit_file import Fits
from cogzoo.fitting.likelihood import Settings
from cogzoo.fitting.problem import Problem
from cogzoo.fitting.runs import fit
from cogzoo.fitting.simulated import simulated_people
from cogzoo.fitting.space import Space
from cogzoo.models.parameters import Parameters
from cogzoo.support.plotting import GREY, draw_matrix, new_figure
from cogzoo.support.report import Report, Section
from cogzoo.support.rows import Row
from cogzoo.support.workers import Workers

RECOVERED = 0.7  # the rank correlation of true and fitted values from which a parameter counts as recovered
_PANELS_PER_LINE = 5


def recovery_report(
    task: str,
    models: Sequence[str],
    participants: int,
    trials: int | None,
    out: Path,
    settings: Settings,
    workers: Workers,
    update: Callable[..., None],
) -> Report:
    problems = {model: Problem.of(model, task, settings) for model in models}
    sections, confusion, about = [], [], f"{participants} simulated participants from each model."
    update(total=participants * len(models) ** 2)
    for truth, problem in problems.items():
        data, parameters = simulated_people(truth, task, participants, trials, settings.seed)
        fits = {
            model: fit(model, data, out / _file(model, truth), settings, workers, advance=update) for model in models
        }
        winners = np.argmin([[each["aic"] for each in fitted.participants] for fitted in fits.values()], axis=0)
        confusion.append({"simulated": truth} | {model: float(np.mean(winners == i)) for i, model in enumerate(models)})
        versions = {"": fits[truth]}
        if (as_scored := problem.family.as_people_give_it(data.trials)) is not None:
            versions["scored_"] = fit(
                truth, replace(data, trials=as_scored), out / _file(truth, f"{truth}-scored"), settings, workers
            )
        if len(space := problem.space(next(data.participants())[1])):
            sections.append(_parameters(space, parameters, versions))
    return Report(f"Recovery: {task}", about, [*sections, _confusion(confusion, models)])


def _file(model: str, truth: str) -> str:
    return f"{model}-on-{truth}.json".replace(":", ".")


def _parameters(space: Space, truths: list[Parameters], versions: dict[str, Fits]) -> Section:
    """`versions` are the fits to the data, by the prefix of their columns."""
    model, columns = versions[""].model, min(len(space), _PANELS_PER_LINE)
    lines = math.ceil(len(space) / columns)
    figure, rows = new_figure(0.4 + columns * 2.3, lines * 2.4), []
    for index, name in enumerate(space.names):
        true, axes = np.array([each[name] for each in truths]), figure.add_subplot(lines, columns, index + 1)
        row: Row = {"model": model, "parameter": name}
        for prefix, fits in versions.items():
            fitted = np.array([each["params"][name] for each in fits.participants])
            r = spearmanr(true, fitted).statistic if np.ptp(fitted) and np.ptp(true) else 0.0
            row |= {f"{prefix}correlation": float(r), f"{prefix}median_error": float(np.median(fitted - true))}
            axes.plot(true, fitted, "rx" if prefix else "k.")
        axes.plot([true.min(), true.max()], [true.min(), true.max()], color=GREY)
        scale = "log" if space.logs[index] else "linear"
        axes.set(title=name, xlabel="true", xscale=scale, yscale=scale)
        axes.tick_params(which="minor", labelbottom=False, labelleft=False)
        ends = np.array([each["intervals"][name] for each in versions[""].participants])
        row["coverage"] = float(np.mean((ends[:, 0] <= true) & (true <= ends[:, 1])))
        rows.append(row | {"recovered": "yes" if row["correlation"] >= RECOVERED else "no"})
    figure.supylabel("fitted")
    lost = ", ".join(row["parameter"] for row in rows if row["recovered"] == "no")
    text = f"Not recovered (rank correlation below {RECOVERED}): {lost}." if lost else "Every parameter is recovered."
    text += " The error is fitted less true, so its median shows bias."
    text += " Coverage is the share of 95% intervals that hold the true value."
    if len(versions) > 1:
        text += (
            " The choice fitted is the one intended. The `scored` columns and red crosses fit the choice as it was "
            "scored, which is all that people's data show."
        )
    return Section(f"Parameters of {model}", text, rows, figure, model.replace(":", "."))


def _confusion(rows: list[Row], models: Sequence[str]) -> Section:
    shares = np.array([[row[model] for model in models] for row in rows])
    figure = new_figure(2.5 + 0.6 * len(models), 2 + 0.5 * len(models))
    draw_matrix(figure.subplots(), shares, models).set(xlabel="Best by AIC", ylabel="Simulated from")
    text = "The share of simulated participants whom each model fits best, by AIC."
    return Section("Model confusion", text, rows, figure, "confusion")
