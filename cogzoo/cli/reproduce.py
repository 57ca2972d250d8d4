"""`cogzoo reproduce`: the sources' figures and numbers."""

from pathlib import Path
from typing import Annotated

import typer

from cogzoo.cli.fitting import fit_saved, read_data
from cogzoo.cli.options import Effort, Jobs, Json, Scheduler, Seed
from cogzoo.cli.output import present, progress

app = typer.Typer(help="Reproduce the sources' figures and numbers, each as one HTML report.", no_args_is_help=True)
Out = Annotated[Path, typer.Option(help="The folder for the report and its pictures.")]
Data = Annotated[str, typer.Argument(help="A data set's name, a file or a folder.")]


@app.command()
def hick(
    trials: Annotated[int, typer.Option(min=10, help="For each participant and number of categories.")] = 2000,
    out: Out = Path("runs/hick"),
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Figure 2.5: AIAS follows Hick's law."""
    from cogzoo.reproduce.hick import hick_report

    with progress("Simulating", 20) as update:
        report = hick_report(trials, seed, update)
    present(report, out, json)


@app.command()
def urn(out: Out = Path("runs/urn"), json: Json = False) -> None:
    """Figure S1: what others' choices and confidence tell the ideal observer."""
    from cogzoo.reproduce.urn import urn_report

    present(urn_report(), out, json)


@app.command("confidence-maps")
def confidence_maps(out: Out = Path("runs/confidence-maps"), seed: Seed = 0, json: Json = False) -> None:
    """Figure 2.3D: each model's confidence over the true posteriors."""
    from cogzoo.reproduce.confidence_maps import maps_report

    present(maps_report(seed), out, json)


def _categorization(
    task: str, data: str, out: Path, effort: float, jobs: int | None, scheduler: str | None, seed: int, json: bool
) -> None:
    from cogzoo.fitting import Settings, Workers
    from cogzoo.reproduce.categorization import categorization_report

    people = read_data(data)
    settings = Settings(effort=effort, seed=seed)
    workers = Workers(jobs, scheduler)
    if people.task != task:
        raise ValueError(f"{data} holds {people.task} trials, not {task} ones.")
    present(
        categorization_report(people, lambda model, source: fit_saved(model, source, settings, workers), seed),
        out,
        json,
    )


@app.command("color-clouds")
def color_clouds(
    data: Data = "color-clouds",
    out: Out = Path("runs/color-clouds"),
    effort: Effort = 1.0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Figure 2.3: seven models fitted to Li and Ma's participants."""
    _categorization("color-clouds", data, out, effort, jobs, scheduler, seed, json)


@app.command()
def gabor(
    data: Data = "gabor",
    out: Out = Path("runs/gabor"),
    effort: Effort = 1.0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Figure 2.4: AIAS and the extended Bayesian observer fitted to Adler and Ma's participants."""
    _categorization("gabor", data, out, effort, jobs, scheduler, seed, json)


@app.command()
def roles(
    table: Annotated[Path | None, typer.Argument(help="A table of trials. By default, simulated dyads.")] = None,
    dyads: Annotated[int, typer.Option(min=1, help="How many to simulate.")] = 32,
    fit: Annotated[bool, typer.Option(help="Also fit BLE and WSLS, which takes a few seconds a dyad.")] = True,
    out: Out = Path("runs/roles"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Figures 4.6 to 4.9 and 5.2 to 5.4: how dyads coordinate their roles."""
    from dataclasses import replace

    from cogzoo.benchmarks.experiment import simulate
    from cogzoo.data.zombie_escape import formal
    from cogzoo.fitting import Settings, Workers, load, read_trials
    from cogzoo.reproduce.roles import roles_report
    from cogzoo.support.extras import require

    require("fit", "statsmodels")
    with progress("Reading" if table else "Playing", None if table else 20 * dyads) as update:
        trials = read_trials(table or simulate(dyads=dyads, seed=seed, advance=update).trials)
    name, fits = str(table or f"simulated-dyads-seed{seed}"), []
    if fit and len(formal(trials)):
        data = replace(load(trials), name=name)
        fits = [fit_saved(model, data, Settings(seed=seed), Workers(jobs, scheduler)) for model in ("ble", "wsls")]
    present(roles_report(trials, str(table) if table else None, fits, seed), out, json)
