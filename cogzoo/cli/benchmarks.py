"""Commands that regenerate the published numbers and figures."""

from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Annotated

import typer

from cogzoo import checks
from cogzoo.cli.fitting import fit_saved
from cogzoo.cli.options import Jobs, Json, Overwrite, ReportOut, Scheduler, Seed
from cogzoo.cli.output import ReportFolder, present, progress, show, table
from cogzoo.support.extras import require
from cogzoo.support.rows import Row
from cogzoo.tasks import zombie_escape

app = typer.Typer()
bench = typer.Typer(help="Benchmark the environments and the agents.", no_args_is_help=True)
app.add_typer(bench, name="bench")


OwnAgents = Annotated[list[str] | None, typer.Option(help="Add your own agent. May be repeated.")]


@bench.command()
def scores(
    agent: OwnAgents = None,
    track: Annotated[
        list[str] | None, typer.Option(help="Only this track, or module:id for your own task. May be repeated.")
    ] = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, help="Play only this many in each track, for a costly agent.")
    ] = None,
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Train the RL baselines into --out first. Resumes.")
    ] = False,
    likeness: Annotated[
        bool, typer.Option("--likeness", help="Also score likeness to people, which fits the models.")
    ] = False,
    out: ReportOut = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Score RL agents, models of people and people in every environment."""
    from cogzoo.benchmarks import likeness as likeness_scores
    from cogzoo.benchmarks import protocol
    from cogzoo.benchmarks.scores import score_sections, tracks_for
    from cogzoo.fitting import Settings, Workers, load
    from cogzoo.support.report import Report

    folder, agents, workers, policies = (
        ReportFolder(out, "scores", overwrite),
        agent or [],
        Workers(jobs, scheduler),
        protocol.BASELINES,
    )
    tracks = list(
        {
            each.name: each for name in track or protocol.declared_tracks() for each in protocol.find_tracks(name)
        }.values()
    )
    if episodes:
        tracks = [replace(each, episodes=episodes) for each in tracks]
    if retrain:
        require("train", "stable_baselines3")
        policies = (folder.path / f"policies-v{protocol.VERSION}").resolve()
        with progress("Training") as update:
            protocol.retrain(policies, tracks, workers, update)
    with progress("Scoring") as update:  # here, where the policies and the user's agents are
        sections = score_sections(tracks, agents, policies, seed, Workers(jobs), update)
    for each in tracks:
        if likeness and each.data:
            data, able = load(each.data), [name for name in agents if each in tracks_for(name, tracks)]
            fit = partial(
                fit_saved, data=data, settings=Settings(seed=seed), workers=workers, folds=likeness_scores.FOLDS
            )
            sections.append(likeness_scores.likeness_section(each, data, fit, able, policies, seed))
    about = "A row of several training runs is their interquartile mean. Intervals are bootstrapped, at 95%."
    if episodes:
        about += f" Every agent played only {episodes:,} episodes a track, so these are not the protocol's scores."
    present(Report(f"The cogzoo benchmark, version {protocol.VERSION}", about, sections), folder, json)


@bench.command("cross-play")
def cross_play(
    agent: OwnAgents = None,
    out: ReportOut = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Play Zombie Escape with strangers, and in conditions that training never saw."""
    from cogzoo.benchmarks.cross_play import cross_play_sections
    from cogzoo.benchmarks.protocol import BASELINES, VERSION, find_tracks
    from cogzoo.benchmarks.scores import tracks_for
    from cogzoo.support.report import Report
    from cogzoo.support.workers import Workers

    folder = ReportFolder(out, "cross-play", overwrite)
    for each in agent or []:
        tracks_for(each, find_tracks(zombie_escape.KEY))
    with progress("Playing") as update:
        sections = cross_play_sections(agent or [], BASELINES, seed, Workers(jobs), update)
    present(
        Report(f"Playing with strangers, version {VERSION}", "Every person here is simulated.", sections), folder, json
    )


@bench.command()
def speed(
    part: Annotated[
        list[str] | None,
        typer.Option(help="Only environments, memory, sb3, rendering, agents, models, commands, training or fitting."),
    ] = None,
    seconds: Annotated[float, typer.Option(min=0.001, help="Timing for each entry.")] = 0.5,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Time cogzoo beside its peers in one run."""
    from cogzoo.benchmarks.speed import ON_REQUEST, PARTS

    checks.known("part", part or [], PARTS | ON_REQUEST)
    rows: list[Row] = []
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
