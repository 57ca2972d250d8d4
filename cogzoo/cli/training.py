"""The command that trains agents."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cogzoo.cli.options import EnvArgs, EnvId, Jobs, Json, Scheduler, read_pairs
from cogzoo.cli.output import note, progress, show
from cogzoo.registry import full_id
from cogzoo.support.files import claim_folder, numbered
from cogzoo.support.rows import Row

if TYPE_CHECKING:
    from cogzoo.support.workers import Workers
    from cogzoo.training.trainer import Trained

app = typer.Typer()
Steps = Annotated[int | None, typer.Option(min=1, help="Train for this many steps in place of the recipe's.")]


@app.command()
def train(
    env_id: EnvId,
    algo: Annotated[
        str | None,
        typer.Option(help="ppo (the default), recurrent-ppo, a2c or dqn; in Zombie Escape also ppo-partner."),
    ] = None,
    partner: Annotated[
        list[str] | None, typer.Option(help="Train beside this agent, not in self-play. Repeat it for a pool.")
    ] = None,
    steps: Steps = None,
    env_arg: EnvArgs = None,
    set_: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A hyperparameter, such as learning_rate=3e-4."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The run's folder. By default a new one under runs/.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the run in --out, once this one is complete.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on an interrupted run. Options that you leave out are that run's.")
    ] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Fixes every random draw. By default 0.")] = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, help="Train this many runs, for the seeds from --seed on.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Train a policy with Stable-Baselines3. Ctrl-C keeps the best one so far."""
    env_args, name = read_pairs(env_arg), full_id(env_id).rpartition("/")[2]
    if partner and "partner" in env_args:
        raise ValueError("Give the partner once: as --partner or as --env-arg partner.")
    if partner:
        env_args["partner"] = partner
    given: Row = {"algo": algo and algo.lower(), "seed": seed, "steps": steps, "seeds": seeds}
    given |= {"env_args": env_args or None, "hyperparameters": read_pairs(set_) or None}
    settings: Row = {key: value for key, value in given.items() if value is not None}
    ending = f"{seeds}-seeds" if seeds else f"seed{seed or 0}"
    default = Path("runs", f"{name}-{settings.get('algo', 'ppo')}-{ending}")
    if resume:
        out = out or [default, *takewhile(Path.exists, numbered(default, is_folder=True))][-1]
        settings = _settings_of(out) | settings
    settings |= {"overwrite": overwrite, "resume": resume}
    if "seeds" not in settings and (jobs or scheduler):
        raise ValueError("One run trains on one core, so --jobs and --scheduler need --seeds.")
    with new_folder(out or default, is_numbered=not out) as folder:
        if "seeds" in settings:
            from cogzoo.support.workers import Workers

            rows = _run_seeds(env_id, folder, Workers(jobs, scheduler), settings)
        else:
            rows = [run_training(env_id, folder, **settings)]
    show(rows, json)


def _settings_of(folder: Path) -> Row:
    """Those of the run in this folder, or of its several runs."""
    from cogzoo.training.run_record import SEEDS_RECORD, read_record

    if record := read_record(folder, SEEDS_RECORD) or read_record(folder):
        return {name: value for name, value in record["settings"].items() if name != "env_id"}
    note(f"{folder} holds no run to resume, so one starts now.")
    return {}


@contextmanager
def new_folder(path: Path, is_numbered: bool) -> Iterator[Path]:
    """With `is_numbered`, a folder beside `path` if that exists. It goes again if it stays empty."""
    folder = claim_folder(path) if is_numbered else path
    try:
        yield folder
    finally:
        if is_numbered:
            with suppress(OSError):
                folder.rmdir()


def run_training(env_id: str, out: Path, **settings: Any) -> Row:
    from cogzoo import training

    start, label = time.perf_counter(), f"Training {settings.get('algo', 'ppo')}"
    with progress(label) as update:

        def report(done: int, total: int, best: float) -> None:
            update(completed=done, total=total, description=f"{label}: best score {best:.3f}")

        trained = training.train(env_id, out, report=report, **settings)
    seconds = time.perf_counter() - start
    if trained.interrupted:
        note(f"Interrupted after {trained.steps:,} steps. The best policy so far is {trained.policy}")
        note(f"To carry on: cogzoo train {env_id} --resume --out {trained.policy.parent}")
        raise typer.Exit(130)
    note(f"Trained for {seconds:.0f} s. The policy, checkpoints, learning curve and logs are in {out}")
    return _row(trained) | {"seconds": seconds}


def _run_seeds(env_id: str, out: Path, workers: Workers, settings: Row) -> list[Row]:
    from cogzoo import training

    try:
        with progress("Training", settings["seeds"]) as update:
            runs = training.train_seeds(env_id, out, workers=workers, advance=update, **settings)
    except KeyboardInterrupt:
        note(f"Interrupted. To carry on: cogzoo train {env_id} --resume --out {out}")
        raise typer.Exit(130) from None
    note(f"The runs are in {out}, which counts as one agent: cogzoo eval {env_id} --agent {out}")
    return [{"seed": settings.get("seed", 0) + index} | _row(each) for index, each in enumerate(runs)]


def _row(trained: Trained) -> Row:
    row = {"policy": str(trained.policy), "metric": trained.metric, "validation_score": trained.validation_score}
    return row | {"steps": trained.steps}
