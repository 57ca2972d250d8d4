"""`cogzoo reproduce`: the sources' figures and numbers."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cogzoo.cli.fitting import Starts, fit_saved
from cogzoo.cli.options import Effort, Jobs, Json, Overwrite, ReportOut, Scheduler, Seed
from cogzoo.cli.output import ReportFolder, present, progress

if TYPE_CHECKING:
    from cogzoo.fitting import Dataset

app = typer.Typer(help="Reproduce the sources' figures and numbers, each as one HTML report.", no_args_is_help=True)
Data = Annotated[str, typer.Argument(help="A data set's name, a file or a folder.")]


@app.command()
def hick(
    trials: Annotated[int, typer.Option(min=10, help="For each participant and number of categories.")] = 2000,
    out: ReportOut = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Figure 2.5: AIAS follows Hick's law."""
    from cogzoo.reproduce.hick import hick_report

    folder = ReportFolder(out, "hick", overwrite)
    with progress("Simulating", 20) as update:
        report = hick_report(trials, seed, update)
    present(report, folder, json)


@app.command()
def urn(out: ReportOut = None, overwrite: Overwrite = False, json: Json = False) -> None:
    """Figure S1: what others' choices and confidence tell the ideal observer."""
    from cogzoo.reproduce.urn import urn_report

    folder = ReportFolder(out, "urn", overwrite)
    present(urn_report(), folder, json)


@app.command("confidence-maps")
def confidence_maps(out: ReportOut = None, overwrite: Overwrite = False, seed: Seed = 0, json: Json = False) -> None:
    """Figure 2.3D: each model's confidence over the true posteriors."""
    from cogzoo.reproduce.confidence_maps import maps_report

    folder = ReportFolder(out, "confidence-maps", overwrite)
    present(maps_report(seed), folder, json)


def _load(source: str, task: str) -> Dataset:
    from cogzoo.fitting import load

    data = load(source)
    if data.task != task:
        raise ValueError(f"{source} holds {data.task} trials, not {task} ones.")
    return data


@app.command("color-clouds")
def color_clouds(
    data: Data = "color-clouds",
    out: ReportOut = None,
    overwrite: Overwrite = False,
    effort: Effort = 1.0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Figure 2.3: seven models fitted to Li and Ma's participants."""
    from cogzoo.fitting import Settings, Workers
    from cogzoo.reproduce.categorization import clouds_report

    folder = ReportFolder(out, "color-clouds", overwrite)
    fit = partial(fit_saved, settings=Settings(effort=effort, seed=seed), workers=Workers(jobs, scheduler))
    present(clouds_report(_load(data, "color-clouds"), fit, seed), folder, json)


@app.command()
def gabor(
    data: Data = "gabor",
    out: ReportOut = None,
    overwrite: Overwrite = False,
    effort: Effort = 1.0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Figure 2.4: AIAS and the extended Bayesian observer fitted to Adler and Ma's participants."""
    from cogzoo.fitting import Settings, Workers
    from cogzoo.reproduce.categorization import gabor_report

    folder = ReportFolder(out, "gabor", overwrite)
    fit = partial(fit_saved, settings=Settings(effort=effort, seed=seed), workers=Workers(jobs, scheduler))
    present(gabor_report(_load(data, "gabor"), fit, seed), folder, json)


@app.command("confidence-database")
def confidence_database(
    names: Annotated[
        list[str] | None, typer.Argument(help="Data sets to fit. By default, all that are usable.")
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="For cross-validation.")] = 5,
    out: ReportOut = None,
    overwrite: Overwrite = False,
    starts: Starts = None,
    effort: Effort = 1.0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """AIAS, its variants and the Bayesian observer on other laboratories' data. It takes long, and resumes."""
    from cogzoo import checks
    from cogzoo.data.published import name_of
    from cogzoo.fitting import Settings, Workers, load
    from cogzoo.reproduce.confidence_database import READINGS, database_report

    folder, names = ReportFolder(out, "confidence-database", overwrite), [name_of(name) for name in names or READINGS]
    checks.known("data set", names, READINGS)
    settings = Settings(starts=starts, effort=effort, seed=seed)
    fit = partial(fit_saved, settings=settings, workers=Workers(jobs, scheduler), folds=folds)
    present(database_report([load(name, **READINGS[name]) for name in dict.fromkeys(names)], fit, seed), folder, json)


@app.command()
def roles(
    table: Annotated[
        Path | None, typer.Argument(help="A table of trials, or an export. By default, simulated dyads.")
    ] = None,
    dyads: Annotated[int | None, typer.Option(min=1, help="How many to simulate. By default 32.")] = None,
    fit: Annotated[bool, typer.Option(help="Also fit BLE and WSLS, which takes about two seconds per dyad.")] = True,
    out: ReportOut = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Figures 4.6 to 4.9 and 5.2 to 5.4: how dyads coordinate their roles, beside a win-stay-lose-shift null."""
    from dataclasses import replace

    from cogzoo.benchmarks.experiment import simulate
    from cogzoo.data.zombie_escape import formal
    from cogzoo.fitting import Settings, Workers, load, read_trials
    from cogzoo.reproduce.roles import main_dyads, roles_report
    from cogzoo.support.extras import require

    require("fit", "statsmodels")
    if table and dyads:
        raise ValueError("--dyads is the number to simulate, so it does not go with a table.")
    folder, dyads = ReportFolder(out, "roles", overwrite), dyads or 32
    with progress("Reading" if table else "Playing", None if table else 20 * dyads) as update:
        trials = read_trials(table or simulate(dyads=dyads, seed=seed, advance=update).trials)
    fits, analysed = [], main_dyads(trials)
    if fit and len(formal(analysed)):
        data = replace(load(trials), name=str(table or f"simulated-dyads-seed{seed}")).only(
            list(analysed["dyad"].unique())
        )
        fits = [fit_saved(model, data, Settings(seed=seed), Workers(jobs, scheduler)) for model in ("ble", "wsls")]
    with progress("Simulating the null"):
        report = roles_report(trials, str(table) if table else None, fits, seed)
    present(report, folder, json)
