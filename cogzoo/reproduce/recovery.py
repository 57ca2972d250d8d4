"""Whether fitting finds the parameters and the model that made the data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cogzoo import checks
from cogzoo.agents.fit_file import Fits
from cogzoo.fitting import Settings, Workers, fit
from cogzoo.fitting.runs import MODELS_FOR, SOURCE_MODELS, model_class
from cogzoo.fitting.simulated import simulated_people
from cogzoo.fitting.space import Space
from cogzoo.support.plotting import GREY, draw_matrix, new_figure
from cogzoo.support.report import Report, Section

RECOVERED = 0.7  # the rank correlation of true and fitted values from which a parameter counts as recovered


def recovery_report(
    task: str,
    models: Sequence[str] | None,
    participants: int,
    trials: int | None,
    out: Path,
    settings: Settings,
    workers: Workers,
    update: Callable[..., None],
) -> Report:
    checks.one_of("task", task, MODELS_FOR)
    models = models or SOURCE_MODELS[task]
    checks.known("model", models, MODELS_FOR[task])
    roles = task == "zombie-escape"
    update(total=participants * len(models) * (len(models) + roles))
    sections, confusion = [], []
    for truth in models:
        data, parameters = simulated_people(truth, task, participants, trials, settings.seed)
        fits = [
            fit(model, data, out / f"{model}-on-{truth}.json", settings, workers, advance=update) for model in models
        ]
        winners = np.argmin([[each["aic"] for each in fitted.participants] for fitted in fits], axis=0)
        confusion.append({"simulated": truth} | {model: float(np.mean(winners == i)) for i, model in enumerate(models)})
        scored = None
        if roles:
            as_seen = replace(data, trials=data.trials.drop(columns="intended_baiter"))
            scored = fit(truth, as_seen, out / f"{truth}-on-{truth}-scored.json", settings, workers, advance=update)
        sections.append(_parameters(model_class(truth, task), parameters, fits[models.index(truth)], scored))
    about = f"{participants} simulated participants from each model."
    if roles:
        about += (
            " The choice fitted is the intended baiter; the `scored` columns fit the scored one, as human data must."
        )
    return Report(f"Recovery: {task}", about, [*sections, _confusion(confusion, models)])


def _parameters(found: Any, truths: list[dict[str, float]], fits: Fits, scored: Fits | None) -> Section:
    from scipy.stats import rankdata

    space = Space(found, truths[0])
    lines = -(-len(space) // 5)
    figure, rows = new_figure(min(len(space), 5) * 2.3, lines * 2.4), []
    for index, name in enumerate(space.names):
        true = np.array([each[name] for each in truths])
        axes = figure.add_subplot(lines, min(len(space), 5), index + 1)
        row: dict[str, Any] = {"model": fits.model, "parameter": name}
        for prefix, each in [("", fits), *[("scored_", scored)] * bool(scored)]:
            fitted = np.array([one["params"][name] for one in each.participants])  # type: ignore[union-attr]
            r = np.corrcoef(rankdata(true), rankdata(fitted))[0, 1] if np.ptp(fitted) and np.ptp(true) else 0.0
            row |= {f"{prefix}correlation": float(r), f"{prefix}median_error": float(np.median(fitted - true))}
            axes.plot(true, fitted, "rx" if prefix else "k.")
        axes.plot([true.min(), true.max()], [true.min(), true.max()], color=GREY)
        scale = "log" if space.logs[index] else "linear"
        axes.set(title=name, xlabel="true", xscale=scale, yscale=scale)
        axes.tick_params(which="minor", labelbottom=False, labelleft=False)
        rows.append(row | {"recovered": "yes" if row["correlation"] >= RECOVERED else "no"})
    figure.supylabel("fitted")
    lost = ", ".join(row["parameter"] for row in rows if row["recovered"] == "no")
    text = f"Not recovered (rank correlation below {RECOVERED}): {lost}." if lost else "Every parameter is recovered."
    return Section(
        f"Parameters of {fits.model}",
        text + " Red crosses fit the scored baiter." * bool(scored),
        rows,
        figure,
        fits.model,
    )


def _confusion(rows: list[dict[str, Any]], models: Sequence[str]) -> Section:
    shares = np.array([[row[model] for model in models] for row in rows])
    figure = new_figure(2.5 + 0.6 * len(models), 2 + 0.5 * len(models))
    draw_matrix(figure.subplots(), shares, models).set(xlabel="Best by AIC", ylabel="Simulated from")
    return Section(
        "Model confusion",
        "The share of simulated participants whom each model fits best, by AIC.",
        rows,
        figure,
        "confusion",
    )
