"""Commands that fit models to people."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cogzoo.cli.options import Effort, Jobs, Json, Scheduler, Seed
from cogzoo.cli.output import note, present, progress, show

if TYPE_CHECKING:
    from cogzoo.agents.fit_file import Fits
    from cogzoo.fitting import Dataset

app = typer.Typer()
Method = Annotated[str, typer.Option(help="fast, or ibs for PyIBS inside PyBADS.")]
Starts = Annotated[int | None, typer.Option(min=1, help="Starting points. By default 3, or 1 with IBS.")]
Models = Annotated[list[str] | None, typer.Option(help="May be repeated. By default, the source's models.")]


def read_data(source: str, participants: list[str] | None = None) -> "Dataset":
    from cogzoo.fitting import load

    data = load(source)
    if data.missed:
        note(f"Dropped {data.missed:,} missed trial(s), which have no response.")
    if (data.trials["participant"] == Path(source).stem).all():
        note(f"{source} has no column `participant`, so all its trials count as one person's.")
    return data.only(participants) if participants else data


def fit_saved(
    model: str, data: "Dataset", settings: Any, workers: Any, folds: int = 0, out: Path | None = None
) -> "Fits":
    from cogzoo.fitting.runs import default_path, fit

    out = out or default_path(data, model, settings)
    with progress(f"Fitting {model}", data.trials["participant"].nunique()) as update:
        fits = fit(model, data, out, settings, workers, folds, update, note)
    note(f"The {model} fits are in {out}")
    return fits


@app.command()
def fit(
    model: Annotated[str, typer.Argument(help="A model's name, or module:Class for your own.")],
    path: Annotated[str, typer.Argument(help="A file, a folder, or a data set's name such as color-clouds or gabor.")],
    out: Annotated[
        Path | None, typer.Option(help="The JSON file to write or resume. By default under runs/fits.")
    ] = None,
    participant: Annotated[list[str] | None, typer.Option(help="Only this participant. May be repeated.")] = None,
    method: Method = "fast",
    starts: Starts = None,
    effort: Effort = 1.0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Fit a model to each participant by maximum likelihood. An interrupted run resumes."""
    from cogzoo.fitting import Settings, Workers
    from cogzoo.fitting.runs import FitsFailed

    if out and out.suffix.lower() != ".json":
        out = out / f"{model.replace(':', '.')}.json"
    try:
        fits = fit_saved(
            model,
            read_data(path, participant),
            Settings(method, starts, effort, seed),
            Workers(jobs, scheduler),
            out=out,
        )
    except FitsFailed as failure:
        _show_fits(failure.fits, json)
        raise
    _show_fits(fits, json)


def _show_fits(fits: "Fits", json: bool) -> None:
    rows = fits.participants
    if json or not rows:
        show(rows, json)
    else:
        scores = ("participant", "log_likelihood", "standard_error", "aic")
        show([{name: row[name] for name in scores} for row in rows], json, f"{fits.model}: fits")
        show([{"participant": row["participant"]} | row["params"] for row in rows], json, f"{fits.model}: parameters")
        error = sum(row["standard_error"] ** 2 for row in rows) ** 0.5
        print(f"Summed log-likelihood: {sum(row['log_likelihood'] for row in rows):,.1f} (standard error {error:.1f})")
    for row in rows:
        if row["at_bound"]:
            note(f"Participant {row['participant']} is at the bound of the search for: {', '.join(row['at_bound'])}")


@app.command()
def compare(
    sources: Annotated[list[str], typer.Argument(help="The data to fit, or two or more files that `fit` wrote.")],
    model: Models = None,
    folds: Annotated[int, typer.Option(min=0, help="For cross-validation; 0 leaves it out.")] = 5,
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("runs/compare"),
    effort: Effort = 1.0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Compare models by summed AIC, BIC and cross-validated log-likelihood."""
    from cogzoo.agents.fit_file import load_fits
    from cogzoo.fitting import Settings, Workers
    from cogzoo.fitting.runs import SOURCE_MODELS, cross_validate, model_class
    from cogzoo.reproduce.comparison import comparison_section
    from cogzoo.support.report import Report

    workers = Workers(jobs, scheduler)
    if folds == 1:
        raise ValueError("Cross-validation needs at least 2 folds. --folds 0 leaves it out.")
    if all(source.lower().endswith(".json") for source in sources):
        with progress("Cross-validating"):
            fits = [
                cross_validate(Path(source), folds, workers, note) if folds else load_fits(source) for source in sources
            ]
    elif len(sources) == 1:
        data = read_data(sources[0])
        names = model or SOURCE_MODELS[data.task]
        for name in names:
            model_class(name, data.task)
        fits = [fit_saved(name, data, Settings(effort=effort, seed=seed), workers, folds) for name in names]
    else:
        raise ValueError("Give one source of data (with --model for each model), or only .json files of fits.")
    section = comparison_section("Model comparison", fits, seed)
    if json:
        show(section.rows, json)
    present(Report(f"Models of {fits[0].data}", "", [section]), out, quiet=json)


@app.command()
def recover(
    task: Annotated[str, typer.Argument(help="color-clouds, gabor, urn or zombie-escape.")] = "zombie-escape",
    model: Models = None,
    participants: Annotated[int, typer.Option(min=3, help="Simulated from each model.")] = 20,
    trials: Annotated[int | None, typer.Option(min=20, help="For each. By default, as in the experiment.")] = None,
    out: Annotated[Path, typer.Option(help="The folder for the report and the fits.")] = Path("runs/recover"),
    effort: Effort = 1.0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Fit simulated participants: parameter recovery, and a confusion matrix of models."""
    from cogzoo.fitting import Settings, Workers
    from cogzoo.reproduce.recovery import recovery_report

    with progress("Fitting simulated participants") as update:
        report = recovery_report(
            task,
            model,
            participants,
            trials,
            out / task,
            Settings(effort=effort, seed=seed),
            Workers(jobs, scheduler),
            update,
        )
    present(report, out / task, json)
