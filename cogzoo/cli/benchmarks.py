"""Commands that regenerate the published numbers and figures."""

from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from cogzoo import checks
from cogzoo.cli.fitting import fit_saved, read_data
from cogzoo.cli.options import EnvArgs, Jobs, Json, Scheduler, Seed, read_pairs
from cogzoo.cli.output import note, present, progress, show, table
from cogzoo.support.extras import require

app = typer.Typer()
bench = typer.Typer(help="Benchmark the environments and the agents.", no_args_is_help=True)
app.add_typer(bench, name="bench")


@app.command()
def solve(
    condition: Annotated[list[str] | None, typer.Option(help="Only this condition. May be repeated.")] = None,
    env_arg: EnvArgs = None,
    figure: Annotated[Path, typer.Option(help="Drawn when all twenty are solved.")] = Path("runs/solutions.png"),
    json: Json = False,
) -> None:
    """Find Zombie Escape's best margin for each condition and baiter, and the moves that reach it."""
    from cogzoo.benchmarks.solutions import draw_solutions, solve_all
    from cogzoo.envs.zombie_escape import CONDITIONS, ZombieEscape

    task = ZombieEscape.from_arguments({"condition": condition or "all"} | read_pairs(env_arg))
    with progress("Solving", 2 * len(task.conditions)) as update:
        rows = solve_all(task, update)
    show(rows, json)
    if {each.name for each in task.conditions} == CONDITIONS.keys():
        draw_solutions(rows, figure)
        note(f"Wrote {figure}")


OwnAgents = Annotated[list[str] | None, typer.Option(help="Add your own agent. May be repeated.")]


@bench.command()
def scores(
    agent: OwnAgents = None,
    track: Annotated[list[str] | None, typer.Option(help="Only this track. May be repeated.")] = None,
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Train the RL baselines into --out first. Resumes.")
    ] = False,
    likeness: Annotated[
        bool, typer.Option("--likeness", help="Also score likeness to people, which fits the models.")
    ] = False,
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("runs/scores"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Score RL agents, models of people and people in every environment."""
    from cogzoo.benchmarks import likeness as likeness_scores
    from cogzoo.benchmarks import protocol
    from cogzoo.benchmarks.scores import score_sections, tracks_for
    from cogzoo.fitting import Settings, Workers
    from cogzoo.support.report import Report

    tracks = track or list(protocol.TRACKS)
    agents = agent or []
    workers = Workers(jobs, scheduler)
    policies = protocol.BASELINES
    checks.known("track", tracks, protocol.TRACKS)
    if retrain:
        require("train", "stable_baselines3")
        policies = (out / f"policies-v{protocol.VERSION}").resolve()
        with progress("Training") as update:
            protocol.retrain(policies, tracks, workers, update)
    with progress("Scoring") as update:  # here, where the policies and the user's agents are
        sections = score_sections(tracks, agents, policies, seed, Workers(jobs), update, note)
    for name in [each for each in ("color-clouds", "gabor") if likeness and each in tracks]:
        data, able = read_data(name), [each for each in agents if name in tracks_for(each, tracks)]
        fit = partial(fit_saved, data=data, settings=Settings(seed=seed), workers=workers, folds=likeness_scores.FOLDS)
        sections.append(likeness_scores.likeness_section(data, fit, able, policies, seed))
    about = "RL rows are the interquartile mean of five training seeds. Intervals are bootstrapped, at 95%."
    present(Report(f"The cogzoo benchmark, version {protocol.VERSION}", about, sections), out, json)


@bench.command("cross-play")
def cross_play(
    agent: OwnAgents = None,
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("runs/cross-play"),
    jobs: Jobs = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Play Zombie Escape with strangers, and in conditions that training never saw."""
    from cogzoo.benchmarks.cross_play import cross_play_sections
    from cogzoo.benchmarks.protocol import BASELINES, VERSION
    from cogzoo.benchmarks.scores import tracks_for
    from cogzoo.support.report import Report
    from cogzoo.support.workers import Workers

    for each in agent or []:
        tracks_for(each, ["zombie-escape"])
    with progress("Playing") as update:
        sections = cross_play_sections(agent or [], BASELINES, seed, Workers(jobs), update)
    present(
        Report(f"Playing with strangers, version {VERSION}", "Every person here is simulated.", sections), out, json
    )


@bench.command()
def speed(
    part: Annotated[
        list[str] | None,
        typer.Option(help="Only environments, memory, sb3, rendering, agents, models, commands or fitting."),
    ] = None,
    seconds: Annotated[float, typer.Option(min=0.001, help="Timing for each entry.")] = 0.5,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Time cogzoo beside its peers in one run."""
    from cogzoo.benchmarks.speed import ON_REQUEST, PARTS

    checks.known("part", part or [], PARTS | ON_REQUEST)
    rows: list[dict] = []
    with progress("Timing", len(part or PARTS)) as update:
        for name in part or PARTS:
            update(description=f"Timing {name}")
            rows += (PARTS | ON_REQUEST)[name](seed, seconds)
            update(1)
    if json:
        show(rows, json)
    else:
        for group, members in groupby(rows, lambda row: row.pop("group")):
            table(list(members), group)
