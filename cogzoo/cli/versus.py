"""The command that sets people beside agents."""

from typing import Annotated

import typer

from cogzoo.cli import reading
from cogzoo.cli.fitting import TaskOfData, fit_saved
from cogzoo.cli.options import EnvArgs, Json, Overwrite, ReportOut, Seed, read_pairs
from cogzoo.cli.output import ReportFolder, present

app = typer.Typer()


@app.command()
def versus(
    context: typer.Context,
    data: Annotated[str, typer.Argument(help="An export's folder, a window session's table, or a data set's name.")],
    more_agents: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
    agent: Annotated[
        list[str] | None, typer.Option(help="One or more agents to take the participants' places.")
    ] = None,
    partner: Annotated[
        list[str] | None, typer.Option(help="A partner of your own that the data name, and that may be loaded.")
    ] = None,
    task: TaskOfData = None,
    env_arg: EnvArgs = None,
    out: ReportOut = None,
    overwrite: Overwrite = False,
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
    """Set participants beside agents on the same trials, in one report."""
    from cogzoo.benchmarks.versus.report import versus as compare
    from cogzoo.fitting import Settings, Workers

    if more_agents and not agent:
        raise ValueError(f"Give one table or folder. If {more_agents[0]} is an agent, put --agent before it.")
    agents, folder = list(dict.fromkeys([*(agent or []), *(more_agents or [])])), ReportFolder(out, "versus", overwrite)
    report = compare(
        data,
        agents,
        lambda model, trials: fit_saved(model, trials, Settings(seed=seed), Workers()),
        task,
        reading.reading_options(context),
        partner or [],
        read_pairs(env_arg),
        seed,
    )
    present(report, folder, json)
