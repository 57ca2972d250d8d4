"""Commands in which people play."""

import secrets
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from cogzoo.cli.options import EnvArgs, EnvId, Json, Seed, TrialsOut, read_pairs
from cogzoo.cli.output import note, progress, show
from cogzoo.registry import full_id
from cogzoo.support.extras import require

app = typer.Typer()
_STUDY_HELP = "A study file, or a shipped one: quick, dissertation, color-clouds, gabor or urn."
_SERVER = ("study", "starlette", "uvicorn", "websockets")


@app.command()
def play(
    env_id: EnvId = "ZombieEscape",
    partner: Annotated[
        str | None, typer.Option(help="Zombie Escape: any agent, or `human` for a second person.")
    ] = None,
    seat: Annotated[int, typer.Option(min=0, max=1, help="Zombie Escape: 0 is the top player.")] = 0,
    agent: Annotated[list[str] | None, typer.Option(help="Other tasks: set your score beside this agent's.")] = None,
    trials: Annotated[int | None, typer.Option(min=1, help="Stop after this many (in RoleChoice, conditions).")] = None,
    name: Annotated[str, typer.Option(help="Your name in the table of trials.")] = "you",
    env_arg: EnvArgs = None,
    out: TrialsOut = None,
    seed: Annotated[int | None, typer.Option(min=0, help="By default, new trials each time.")] = None,
    json: Json = False,
) -> None:
    """Play any task in a window."""
    from cogzoo.study import desktop
    from cogzoo.study.match import Match, protocol
    from cogzoo.study.settings import DEFAULT_PARTNER

    env_id = full_id(env_id)
    env_args = read_pairs(env_arg)
    seed = secrets.randbits(32) if seed is None else seed
    out = out or unused(Path("runs/play", env_id.rpartition("/")[2] + ".csv"))
    if out.exists():
        raise FileExistsError(f"{out} exists. Choose another --out.")
    if "ZombieEscape" in env_id:
        conditions = env_args.pop("condition", "experiment")
        partner = partner or (agent and agent[0]) or DEFAULT_PARTNER
        if env_args:
            raise ValueError(
                f"People play by the dissertation's rules, so only `condition` can be set, not {', '.join(env_args)}."
            )
        agents = [None if partner == "human" or at == seat else partner for at in range(2)]
        rows = desktop.play_zombie_escape(Match(protocol(conditions, seed), seed, agents), partner, name, trials, out)
    elif partner:
        raise ValueError(f"{env_id} has no partner. To set your score beside an agent's, use --agent.")
    else:
        rivals = agent or ["random", *["optimal"] * env_id.startswith("cogzoo/")]
        rows = desktop.play_alone(
            env_id, env_args, rivals, name, trials or (3 if "RoleChoice" in env_id else 20), seed, out
        )
    show(rows, json)
    note(f"Your trials are in {out}" if out.exists() else "No trial was finished.")


@app.command()
def serve(
    study: Annotated[str, typer.Argument(help=_STUDY_HELP)] = "quick",
    database: Annotated[
        Path | None, typer.Option(help="By default runs/STUDY.sqlite, which a restart resumes.")
    ] = None,
    host: Annotated[str, typer.Option(help="Only this machine can connect unless you change it.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    print_file: Annotated[bool, typer.Option("--print", help="Print the study file, to start your own from.")] = False,
    rehearsal_trials: Annotated[int, typer.Option(hidden=True)] = 0,
    json: Json = False,
) -> None:
    """Run a study in the browser."""
    from cogzoo.study.settings import read_settings, study_path

    if print_file:
        sys.stdout.buffer.write(study_path(study).read_bytes())
        return
    require(*_SERVER)
    from cogzoo.study import server

    settings = read_settings(study)
    if rehearsal_trials:
        dyads = replace(settings.zombie_escape, max_trials=rehearsal_trials)
        alone = replace(settings.trials, count=rehearsal_trials)
        settings = replace(settings, zombie_escape=dyads, trials=alone)

    def ready(addresses: dict[str, Any]) -> None:
        if json:
            show([addresses], json)
        else:
            print(f"Participants: {addresses['url']}\nYour live page (keep it private): {addresses['live']}")
            print(f"Data: {addresses['database']}\nCtrl-C stops the server.")
        sys.stdout.flush()

    server.serve(settings, database or Path("runs", Path(study).stem + ".sqlite"), host, port, ready)


@app.command()
def rehearse(
    study: Annotated[str, typer.Argument(help=_STUDY_HELP)] = "dissertation",
    dyads: Annotated[int, typer.Option(min=1, help="All at once. In a one-person study, participants.")] = 2,
    trials: Annotated[int, typer.Option(min=1, help="For each.")] = 2,
    latency: Annotated[float, typer.Option(min=0, max=2000, help="Round trip to add, in ms.")] = 0,
    database: Annotated[Path | None, typer.Option(help="Keep the bots' data in this new file.")] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Send bots through a study, on a server of its own."""
    require(*_SERVER)
    from cogzoo.study import rehearsal

    with progress("Rehearsing", dyads) as update:
        row = rehearsal.rehearse(study, dyads, trials, latency, seed, database, update)
    show([row], json)


@app.command()
def export(
    database: Annotated[Path, typer.Argument(help="The file that `serve` named.")] = Path("runs/quick.sqlite"),
    out: Annotated[Path | None, typer.Option(help="A new folder. By default one beside the database.")] = None,
    json: Json = False,
) -> None:
    """Write a study's data as tidy tables."""
    from cogzoo.study import export as tables

    show(tables.export(database, out or unused(database.with_name(f"{database.stem}-export"))), json)
