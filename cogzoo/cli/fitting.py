"""Commands that fit models to people."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cogzoo import tasks
from cogzoo.cli import reading
from cogzoo.cli.options import Effort, Jobs, Json, Overwrite, ReportOut, Scheduler, Seed, read_pairs
from cogzoo.cli.output import ReportFolder, note, present, progress, show
from cogzoo.registry import declaration
from cogzoo.support.rows import cell

if TYPE_CHECKING:
    from cogzoo.fitting import Dataset, Fits, Settings, Workers

app = typer.Typer()
Method = Annotated[str, typer.Option(help="fast, or ibs for PyIBS inside PyBADS.")]
Starts = Annotated[int | None, typer.Option(min=1, help="Starting points. By default 3, or 1 with IBS.")]
Models = Annotated[
    list[str] | None, typer.Option(help="A name or module:Class. May be repeated. By default, the task's.")
]
Fix = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Hold a parameter at this value.")]
Bounds = Annotated[list[str] | None, typer.Option(metavar="NAME=LOW,HIGH", help="Search a parameter in this range.")]
TaskOfData = Annotated[
    str | None, typer.Option(help="The data's task, such as module:id. By default the columns tell it.")
]


def fit_saved(
    model: str, data: Dataset, settings: Settings, workers: Workers, folds: int = 0, out: Path | None = None
) -> Fits:
    from cogzoo.fitting import Fits, fit
    from cogzoo.fitting.runs import stored_settings
    from cogzoo.fitting.saved import default_path

    place = (
        nullcontext(out) if out else default_path(Fits(model, data.task, data.name, stored_settings(settings, data)))
    )
    with place as path, progress(f"Fitting {model}", data.trials["participant"].nunique()) as update:
        fits = fit(model, data, path, settings, workers, folds, update)
    note(f"The {model} fits are in {path}")
    return fits


@app.command()
def fit(
    context: typer.Context,
    model: Annotated[str, typer.Argument(help="A model's name, or module:Class for your own.")],
    path: Annotated[str, typer.Argument(help="A file, a folder, or a data set's name such as color-clouds or gabor.")],
    out: Annotated[
        Path | None, typer.Option(help="The JSON file to write or resume. By default under runs/fits.")
    ] = None,
    participant: Annotated[list[str] | None, typer.Option(help="Only this participant. May be repeated.")] = None,
    task: TaskOfData = None,
    method: Method = "fast",
    starts: Starts = None,
    effort: Effort = 1.0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
    report: Annotated[bool, typer.Option("--report", help="Also plot predicted against observed responses.")] = False,
    fix: Fix = None,
    bounds: Bounds = None,
    where: reading.Where = None,
    column: reading.Column = None,
    strength: reading.Strength = None,
    stimulus: reading.Stimulus = None,
    contrast: reading.Contrast = None,
    categories: reading.Categories = None,
    categories_by: reading.CategoriesBy = None,
    log_likelihoods: reading.LogLikelihoods = None,
    confidence_levels: reading.ConfidenceLevels = None,
    confidence_order: reading.ConfidenceOrder = None,
    recode: reading.Recode = None,
) -> None:
    """Fit a model to each participant by maximum likelihood. An interrupted run resumes."""
    from cogzoo.fitting import Settings, Workers, load
    from cogzoo.fitting.fit_report import fit_report
    from cogzoo.fitting.problem import Problem, import_model
    from cogzoo.fitting.runs import FitsFailed

    if out and out.suffix.lower() != ".json":
        out = out / f"{model.replace(':', '.')}.json"
    import_model(model)
    limits: dict[str, Any] = {"fix": read_pairs(fix), "bounds": read_pairs(bounds)}
    settings, workers = Settings(method, starts, effort, seed, **limits), Workers(jobs, scheduler)
    data = load(path, task, **reading.reading_options(context))
    data = data.only(participant) if participant else data
    try:
        fits = fit_saved(model, data, settings, workers, out=out)
    except FitsFailed as failure:
        _show_fits(failure.fits, json)
        raise
    _show_fits(fits, json)
    if report:
        with progress("Predicting"):
            predictions = fit_report(Problem.of(model, data.task, settings), fits, data, workers)
        present(predictions, ReportFolder(None, "fit", overwrite=False), quiet=True)


def _number(value: float) -> str:
    """Confidence boundaries often differ only in how close to 1 they are."""
    return f"1-{1 - value:.0e}" if 0.999 < value < 1 else cell(value)


def _show_fits(fits: Fits, json: bool) -> None:
    from cogzoo.fitting.fit_report import remarks

    rows = [dict(each) for each in fits.participants]
    if json or not rows:
        show(rows, json)
    else:
        scores = ("participant", "log_likelihood", "standard_error", "aic")
        show([{name: row[name] for name in scores} for row in rows], json, f"{fits.model}: fits")
        values = []
        for each in fits.participants:
            values.append(
                {"participant": each["participant"]} | {name: _number(at) for name, at in each["params"].items()}
            )
            for end, label in enumerate(("  from", "  to")):
                values.append(
                    {"participant": label} | {name: _number(ends[end]) for name, ends in each["intervals"].items()}
                )
        show(values, json, f"{fits.model}: parameters, with 95% intervals")
        total = sum(each["log_likelihood"] for each in fits.participants)
        error = sum(each["standard_error"] ** 2 for each in fits.participants) ** 0.5
        print(f"Summed log-likelihood: {total:,.1f} (standard error {error:.1f})")
    for remark in remarks(fits):
        note(remark)


@app.command()
def compare(
    context: typer.Context,
    sources: Annotated[list[str], typer.Argument(help="The data to fit, or two or more files that `fit` wrote.")],
    model: Models = None,
    task: TaskOfData = None,
    folds: Annotated[int, typer.Option(min=0, help="For cross-validation; 0 leaves it out.")] = 5,
    out: ReportOut = None,
    overwrite: Overwrite = False,
    starts: Starts = None,
    effort: Effort = 1.0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
    where: reading.Where = None,
    column: reading.Column = None,
    strength: reading.Strength = None,
    stimulus: reading.Stimulus = None,
    contrast: reading.Contrast = None,
    categories: reading.Categories = None,
    categories_by: reading.CategoriesBy = None,
    log_likelihoods: reading.LogLikelihoods = None,
    confidence_levels: reading.ConfidenceLevels = None,
    confidence_order: reading.ConfidenceOrder = None,
    recode: reading.Recode = None,
) -> None:
    """Compare models by summed AIC, BIC and cross-validated log-likelihood."""
    from cogzoo.fitting import Settings, Workers, load, load_fits
    from cogzoo.fitting.comparison import check_same_trials
    from cogzoo.fitting.comparison_report import comparison_section
    from cogzoo.fitting.problem import Problem, compared_models, import_model
    from cogzoo.fitting.runs import cross_validate
    from cogzoo.support.report import Report

    folder, workers, settings = (
        ReportFolder(out, "compare", overwrite),
        Workers(jobs, scheduler),
        Settings(starts=starts, effort=effort, seed=seed),
    )
    if folds == 1:
        raise ValueError("Cross-validation needs at least 2 folds. --folds 0 leaves it out.")
    if all(source.lower().endswith(".json") for source in sources):
        if model or starts or effort != 1 or reading.reading_options(context):
            raise ValueError("Saved fits have their own models, effort and reading. Give those options with data only.")
        if task:
            declaration(task)
        check_same_trials([load_fits(source) for source in sources])
        with progress("Cross-validating"):
            fits = [cross_validate(Path(source), folds, workers) for source in sources]
    elif len(sources) == 1:
        for name in model or []:
            import_model(name)
        data = load(sources[0], task, **reading.reading_options(context))
        names = with_a_baseline(model or compared_models(declaration(data.task)), data.task)
        if len(names) < 2:
            raise ValueError("A comparison needs at least two models. Give --model for each.")
        for name in names:  # a mistake in the last model should not cost the first one's time
            Problem.of(name, data.task, settings)
        fits = [fit_saved(name, data, settings, workers, folds) for name in names]
    else:
        raise ValueError("Give one source of data (with --model for each model), or only .json files of fits.")
    section = comparison_section("Model comparison", fits, seed)
    if json:
        show(section.rows, json)
    present(Report(f"Models of {fits[0].data}", "", [section]), folder, quiet=json)


def with_a_baseline(models: list[str], task: str) -> list[str]:
    """A single model is set against `random`, in a task that has that model."""
    from cogzoo.fitting.problem import model_names

    names = list(dict.fromkeys(models))
    return (
        list(dict.fromkeys([*names, "random"]))
        if len(names) == 1 and "random" in model_names(declaration(task))
        else names
    )


@app.command()
def recover(
    task: Annotated[
        str, typer.Argument(help="A task's key, such as color-clouds, or module:id for your own.")
    ] = tasks.DEFAULT,
    model: Models = None,
    participants: Annotated[int, typer.Option(min=3, help="Simulated from each model.")] = 20,
    trials: Annotated[int | None, typer.Option(min=20, help="For each. By default, as in the experiment.")] = None,
    out: Annotated[Path | None, typer.Option(help="Its subfolder for the task gets the report and the fits.")] = None,
    overwrite: Overwrite = False,
    effort: Effort = 1.0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Fit simulated participants: parameter recovery, and a confusion matrix of models."""
    from cogzoo.fitting import Settings, Workers
    from cogzoo.fitting.problem import compared_models
    from cogzoo.fitting.recovery import recovery_report

    key = declaration(task).data_key
    name = key.replace("/", "-")
    folder = ReportFolder(out / name if out else None, f"recover/{name}", overwrite)
    models, settings = (
        with_a_baseline(model or compared_models(declaration(key)), key),
        Settings(effort=effort, seed=seed),
    )
    with progress("Fitting simulated participants") as update:
        report = recovery_report(
            key, models, participants, trials, folder.path, settings, Workers(jobs, scheduler), update
        )
    present(report, folder, json)
