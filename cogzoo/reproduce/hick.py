"""Figure 2.5: the number of AIAS's samples against the number of categories."""

from collections.abc import Callable
from typing import cast

import numpy as np

from cogzoo.agents.categorization import ObserverInTask
from cogzoo.agents.fit_file import load_fits, shipped_fits
from cogzoo.compiled import Array
from cogzoo.envs.categorization import ColorClouds, Gabor
from cogzoo.models import AIAS
from cogzoo.support.plotting import BLUE, GREY, RED, new_figure
from cogzoo.support.report import Report, Section
from cogzoo.support.rows import Row

COUNTS = np.array([2, 3, 4, 5, 6, 8, 10])
_REFERENCE = "sigma 0.7, epsilon 0.03"
_TASKS = {"color-clouds": ColorClouds(configuration=[1, 2, 3, 4]), "gabor": Gabor(sensory_noise=False)}


def mean_samples(model: AIAS, trials: int, seed: int) -> Array:
    """With independent true log-likelihoods, drawn from the model's own prior."""
    random = np.random.default_rng(seed)
    draws = (random.normal(model.prior_mean or 0, model.prior_sd or 1, (trials, count)) for count in COUNTS)
    return np.array([model.simulate(values, seed).samples.mean() for values in draws])


def hick_report(trials: int, seed: int, advance: Callable[[int], None]) -> Report:
    models = {
        f"{kind} {fit['participant']}": cast(AIAS, ObserverInTask(AIAS.named(fit["params"]), task).model)
        for kind, task in _TASKS.items()
        for fit in load_fits(shipped_fits(kind, "aias")).participants
    } | {_REFERENCE: AIAS(0.7, 0.03, 0, 3)}
    rows: list[Row] = []
    for name, model in models.items():
        samples = mean_samples(model, trials, seed)
        fits = {
            f"r2_{law}": float(np.corrcoef(x, samples)[0, 1] ** 2)
            for law, x in [("log", np.log(COUNTS)), ("linear", COUNTS)]
        }
        rows.append({"participant": name, **{f"n={n}": each for n, each in zip(COUNTS, samples, strict=True)}, **fits})
        advance(1)
    people = rows[:-1]
    figure = new_figure(11, 3.6)
    *examples, summary = figure.subplots(1, 3)
    for axes, row in zip(examples, (people[0], people[-1]), strict=True):
        samples, between = np.array([row[f"n={n}"] for n in COUNTS]), np.linspace(2, 10)
        axes.plot(
            between, np.polyval(np.polyfit(np.log(COUNTS), samples, 1), np.log(between)), BLUE, label="logarithmic"
        )
        axes.plot(between, np.polyval(np.polyfit(COUNTS, samples, 1), between), RED, label="linear")
        axes.plot(COUNTS, samples, "ko", label="AIAS")
        axes.set(xlabel="Categories", ylabel="Mean samples", title=row["participant"])
    examples[0].legend()
    linear, log = ([row[f"r2_{law}"] for row in people] for law in ("linear", "log"))
    summary.axline((1, 1), slope=1, color=GREY)
    summary.plot(linear, log, "ko")
    summary.set(xlabel="R² of the linear fit", ylabel="R² of the logarithmic fit", title="All participants")
    text = (
        f"The logarithmic fit is the better for {np.sum(np.greater(log, linear))} of {len(people)} fitted participants."
    )
    about = "AIAS simulated with each participant's fitted parameters. "
    about += "Ours: samples stand in for response time, where the source maps them to seconds."
    return Report(
        "Hick's law (figure 2.5)", about, [Section("Mean samples by number of categories", text, rows, figure, "hick")]
    )
