"""One model's fits as a report: parameters with their intervals, and predicted against observed responses."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cogzoo.agents.fit_file import Fits
from cogzoo.compiled import Array
from cogzoo.data.datasets import Dataset
from cogzoo.fitting.problem import Problem
from cogzoo.fitting.runs import people_of
from cogzoo.models.parameters import Parameters
from cogzoo.support.plotting import new_figure
from cogzoo.support.report import Report, Section
from cogzoo.support.rows import Row
from cogzoo.support.workers import Workers

_REPEATS, _TIME_BINS, _MOST_LINES = 40, 4, 6
_TIME = f"response time, in {_TIME_BINS} bins"


def parameter_rows(fits: Fits) -> list[Row]:
    """One for each participant and parameter. A fixed parameter has no interval."""
    rows = []
    for fit in fits.participants:
        for name, value in fit["params"].items():
            low, high = fit.get("intervals", {}).get(name, (None, None))
            rows.append(
                {"participant": fit["participant"], "parameter": name, "value": value, "low": low, "high": high}
            )
    return rows


def remarks(fits: Fits) -> list[str]:
    """What the data leave open, and for how many participants."""
    found: Counter[str] = Counter()
    for fit in fits.participants:
        for names in fit.get("ridges", []):
            found[f"{' against '.join(names)} is a flat ridge" if names[1:] else f"{names[0]} is not determined"] += 1
        found.update(f"{name} is at the bound of the search" for name in fit["at_bound"])
    total = len(fits.participants)
    return [f"For {count} of {total} participant(s), {text}." for text, count in found.most_common()]


def fit_report(problem: Problem, fits: Fits, data: Dataset, workers: Workers) -> Report:
    people = people_of(problem, data)
    trials = pd.concat([people[fit["participant"]] for fit in fits.participants], ignore_index=True)
    condition = problem.family.layout.condition(trials)
    conditions = dict(list(condition.groupby(trials["participant"])))
    calls = [
        partial(_own_means, problem, people[fit["participant"]], fit["params"], conditions[fit["participant"]])
        for fit in fits.participants
    ]
    means = pd.concat(workers.gather(calls)).groupby(["measure", "by", "line", "at"], sort=False)
    table = means.agg(
        observed=("observed", "mean"),
        observed_sem=("observed", "sem"),
        predicted=("predicted", "mean"),
        predicted_sem=("predicted", "sem"),
        participants=("observed", "size"),
    ).reset_index()
    panels = list(table.groupby(["measure", "by"], sort=False))
    across, down = min(len(panels), 3), -(-len(panels) // 3)
    figure = new_figure(3.7 * across, 3 * down)
    for index, ((measure, by), panel) in enumerate(panels, 1):
        _draw(figure.add_subplot(down, across, index, xlabel=by, ylabel=measure), panel)
    text = "Points are people and bands are the model, as mean ± s.e.m. across participants. " + _about_times(table)
    sections = [
        Section("Predicted against observed", text, table.to_dict("records"), figure, "predictions", printed=False),
        Section("Parameters, with 95% intervals", " ".join(remarks(fits)), parameter_rows(fits), printed=False),
    ]
    return Report(
        f"{fits.model} on {data.name}", f"{len(fits.participants)} participants, {len(trials):,} trials.", sections
    )


def _about_times(table: pd.DataFrame) -> str:
    times = table[table["measure"] == _TIME]
    if times.empty:
        return "These data have no response times."
    text = "Each participant's response times are cut at their own quantiles, and were not fitted. "
    if times["predicted"].isna().all():
        return text + "This model takes no steps, so it predicts none."
    return text + "The model's numbers of steps are cut in the same way."


def _own_means(problem: Problem, trials: pd.DataFrame, parameters: Parameters, condition: pd.Series) -> pd.DataFrame:
    responses, steps = problem.likelihood(trials).predict(parameters, _REPEATS)
    layout, has_times = problem.family.layout, "rt" in trials and trials["rt"].nunique() >= _TIME_BINS

    def means(responses: Array, times: Array | None) -> pd.Series:
        table = pd.DataFrame(layout.response_columns(trials, responses))
        repeats = len(table) // len(trials)
        truth = np.tile(trials["category"], repeats) if "category" in trials and len(table.columns) > 1 else None
        is_timed = has_times and times is not None and pd.Series(times).nunique() > 1
        by = pd.Series(np.tile(condition, repeats), name=condition.name)
        return _means(table, by, truth, _in_bins(times) if is_timed and times is not None else None, kinds)

    given, count = layout.responses(trials)
    kinds = {name: np.unique(values) for name, values in layout.response_columns(trials, np.arange(count)).items()}
    observed = means(given, trials["rt"].to_numpy(float) if has_times else None)
    predicted = means(responses.ravel(), None if steps is None else steps.ravel())
    return pd.DataFrame({"observed": observed, "predicted": predicted.reindex(observed.index)}).reset_index()


def _in_bins(times: Array) -> pd.Series:
    """From 1. Equal values, as numbers of steps often are, are parted at random."""
    shuffled = pd.Series(times).sample(frac=1, random_state=0)
    return np.ceil(_TIME_BINS * shuffled.rank(method="first", pct=True)).sort_index()


def _means(
    table: pd.DataFrame, condition: pd.Series, truth: Array | None, times: pd.Series | None, kinds: dict[str, Array]
) -> pd.Series:
    """By measure, axis, line and place. `table` has the choice and any ratings, and `kinds` their values."""
    (choice, *ratings), axis, parts = table.columns, str(condition.name), {}
    for name, values in kinds.items():
        parts["share of trials", name, ""] = table[name].value_counts(normalize=True).reindex(values, fill_value=0)
    for value in kinds[choice][-1:] if len(kinds[choice]) == 2 else kinds[choice][:_MOST_LINES]:
        parts["share of choices", axis, f"{choice} {value}"] = (table[choice] == value).groupby(condition).mean()
    right = None if truth is None else table[choice] == truth
    for name in ratings:
        if right is None:
            parts[f"mean {name}", axis, ""] = table[name].groupby(condition).mean()
            continue
        for label, rows in (("right", right), ("wrong", ~right)):
            parts[f"mean {name}", axis, label] = table[name][rows].groupby(condition).mean()
        parts["share right", axis, ""] = right.groupby(condition).mean()
        parts["share right", name, ""] = right.groupby(table[name]).mean()
    for by in [condition, *(table[name] for name in ratings)] if times is not None else []:
        parts[_TIME, str(by.name), ""] = pd.Series(times).groupby(by).mean()
    return pd.concat(parts, names=["measure", "by", "line", "at"]).astype(float)


def _draw(axes: Axes, panel: pd.DataFrame) -> None:
    for index, (line, rows) in enumerate(panel.sort_values(["line", "at"]).groupby("line")):
        at, colour, band = rows["at"].to_numpy(float), f"C{index}", rows["predicted_sem"].fillna(0)
        axes.errorbar(at, rows["observed"], rows["observed_sem"].fillna(0), fmt="o", ms=4, color=colour, label=line)
        axes.fill_between(at, rows["predicted"] - band, rows["predicted"] + band, color=colour, alpha=0.3, lw=0)
        axes.plot(at, rows["predicted"], color=colour, lw=0.8)
    if (panel["at"] % 1 == 0).all():
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    if panel["line"].any():
        axes.legend(fontsize=8)
