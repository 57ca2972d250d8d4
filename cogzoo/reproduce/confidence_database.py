"""AIAS, its variants and the Bayesian observer on other laboratories' data from the Confidence Database."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogzoo.agents.fit_file import Fits
from cogzoo.fitting import Dataset, compare
from cogzoo.support.plotting import GREY, draw_bars, new_figure
from cogzoo.support.report import Report, Section
from cogzoo.support.rows import Row

MODELS = ("bayes", "aias", "airs", "aiss", "aiss-once")  # the first is the reference
_MAIN_TRIALS = "Training == 0"
# How each file is read. Desender_2016 is left out: its ratings are of difficulty, in words.
READINGS: dict[str, dict[str, Any]] = {
    "Shekhar_2018": {},
    "Hainguerlot_2018": {},
    "Maniscalco_2017_expt2": {"strength": "ContrastLevel"},
    "Shekhar_unpub": {"strength": "Contrast"},
    "Rausch_2018_Expt1": {"strength": "difficulty", "where": _MAIN_TRIALS},
    "OHora_2017": {"strength": "Coherence", "where": _MAIN_TRIALS},
    "Reyes_2015": {"strength": "Contrast", "where": _MAIN_TRIALS},
    "Rouault_2018_Expt2": {"strength": "DotDiff"},
    "Denison_2018": {},
    "Chetverikov_2014_exp4": {},
    "Yeon_2019": {"where": "Condition == 1"},
}


def saturated_log_likelihood(trials: pd.DataFrame) -> float | None:
    """Of each participant's own frequencies for each category and level. There is none where every stimulus differs."""
    if "x" in trials or "log_likelihood_0" in trials:
        return None
    stimulus = [name for name in ("participant", "category", "strength") if name in trials]
    counts = trials.groupby([*stimulus, "choice", "confidence"]).size()
    return float((counts * np.log(counts / counts.groupby(stimulus).transform("sum"))).sum())


def database_report(datasets: Sequence[Dataset], fit: Callable[[str, Dataset], Fits], seed: int) -> Report:
    files, comparisons = [], []
    for data in datasets:
        rows = compare([fit(model, data) for model in MODELS], seed, against=MODELS[0])
        rows.sort(key=lambda row: MODELS.index(row["model"]))
        comparisons += [{"data": data.name} | _summary(row) for row in rows]
        sizes = {"participants": data.trials["participant"].nunique(), "trials": len(data.trials)}
        sizes |= {name: int(data.trials[name].iloc[0]) for name in ("n_categories", "confidence_levels")}
        bounds = {"saturated": saturated_log_likelihood(data.trials)}
        files.append({"data": data.name} | sizes | bounds | {row["model"]: row["log_likelihood"] for row in rows})
    about_files = (
        "Summed log-likelihoods of the fits to all trials. No model can pass the saturated one, which uses each "
        "participant's own frequencies for each category and level. With many levels it is far out of reach."
    )
    about_models = (
        "Cross-validated log-likelihoods, and each model's gain over the Bayesian observer with a 95% interval that "
        "resamples participants. The result is a tie where that interval holds 0. The last two columns are by AIC."
    )
    sections = [
        Section("Data and fits", about_files, files),
        Section("Cross-validation", about_models, comparisons, _figure(files, comparisons), "gains"),
    ]
    credit = "Collected by the authors whom the files name, and shared in the database of Rahnev et al. (2020)."
    return Report("The Confidence Database", credit, sections)


def _summary(row: Row) -> Row:
    summary = {"model": row["model"], "cv_log_likelihood": row["cv_log_likelihood"]}
    if row["model"] != MODELS[0]:
        gain, low, high = (-row[name] / 2 for name in ("delta_cv", "cv_high", "cv_low"))
        result = "win" if low > 0 else "loss" if high < 0 else "tie"
        summary |= {"gain": gain, "ci_low": low, "ci_high": high, "result": result}
    return summary | {name: row[name] for name in ("best_for", "protected_exceedance")}


def _figure(files: Sequence[Row], comparisons: Sequence[Row]) -> Figure:
    figure, table = new_figure(13, 1.4 + 0.3 * len(files)), pd.DataFrame(comparisons)
    scale = 100 / np.array([each["trials"] for each in files])
    for axes, model in zip(figure.subplots(1, len(MODELS) - 1, sharex=True, sharey=True), MODELS[1:], strict=True):
        rows = table[table["model"] == model]
        draw_bars(axes, rows["data"], *(rows[name] * scale for name in ("gain", "ci_low", "ci_high")))
        axes.axvline(0, color=GREY)
        axes.set_title(model)
    figure.supxlabel("Held-out log-likelihood above the Bayesian observer's (nats per 100 trials)")
    return figure
