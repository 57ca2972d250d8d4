"""Commands in which people play."""

import secrets
import sys
from pathlib import Path
from typing import Annotated

import typer

from cogzoo import tasks
from cogzoo.cli.options import EnvArgs, EnvId, Json, Seed, TrialsOut, read_pairs
from cogzoo.cli.output import note, progress, show
from cogzoo.registry import declaration, full_id, resolve
from cogzoo.support.extras import require
from cogzoo.support.files import Output
from cogzoo.support.rows import Row

app = typer.Typer()
_STUDY_HELP = "A study file, or a shipped one: quick, dissertation, partners, color-clouds, gabor or urn."
_SERVER = ("study", "markdown_it", "pydantic", "starlette", "uvicorn", "websockets")


@app.command()
def play(
    env_id: EnvId = tasks.DEFAULT,
    partner: Annotated[
        str | None, typer.Option(help="In a two-player task: any agent, or `human` for a second person.")
    ] = None,
    seat: Annotated[
        int | None, typer.Option(min=0, max=1, help="In a two-player task: yours. By default 0, the top.")
    ] = None,
    agent: Annotated[
        list[str] | None, typer.Option(help="In a one-person task: set your score beside this agent's.")
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=1, help="Stop after this many; in a one-person task, episodes.")
    ] = None,
    name: Annotated[str, typer.Option(help="Your name in the table of trials.")] = "you",
    env_arg: EnvArgs = None,
    out: TrialsOut = None,
    seed: Annotated[int | None, typer.Option(min=0, help="By default, new trials each time.")] = None,
    json: Json = False,
) -> None:
    """Play any task in a window."""
    from cogzoo.study.desktop import one_person
    from cogzoo.study.desktop.request import Request

    if out and out.exists():
        raise FileExistsError(f"{out} exists. Choose another --out.")
    env_id, seed = full_id(env_id), secrets.randbits(32) if seed is None else seed
    table = Output(out, Path("runs/play", env_id.rpartition("/")[2] + ".csv"))
    window = resolve(declaration(env_id).window) or one_person.play
    show(window(Request(env_id, read_pairs(env_arg), name, seed, trials, agent or [], partner, seat, table)), json)
    note(f"Your trials are in {table.path}" if table.path.exists() else "No trial was finished.")


@app.command()
def serve(
    study: Annotated[str, typer.Argument(help=_STUDY_HELP)] = "quick",
    database: Annotated[
        Path | None, typer.Option(help="By default runs/STUDY.sqlite, which a restart resumes.")
    ] = None,
    host: Annotated[str, typer.Option(help="Only this machine can connect unless you change it.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    print_file: Annotated[bool, typer.Option("--print", help="Print the study file, to start your own from.")] = False,
    rehearsal_trials: Annotated[int, typer.Option(hidden=True)] = 0,
    json: Json = False,
) -> None:
    """Run a study in the browser."""
    from cogzoo.study.web import study_path

    if print_file:
        sys.stdout.buffer.write(study_path(study).read_bytes())
        return
    require(*_SERVER)
    from cogzoo.study.web import server

    def ready(addresses: Row) -> None:
        if json:
            show([addresses], json)
        else:
            print(f"Participants: {addresses['url']}\nYour live page (keep it private): {addresses['live']}")
            print(f"Data: {addresses['database']}\nCtrl-C stops the server.")
        sys.stdout.flush()

    server.serve(study, database or Path("runs", Path(study).stem + ".sqlite"), host, port, ready, rehearsal_trials)


@app.command()
def rehearse(
    study: Annotated[str, typer.Argument(help=_STUDY_HELP)] = "dissertation",
    dyads: Annotated[
        int, typer.Option(min=1, help="In each arm, all at once. Without a human partner, participants.")
    ] = 2,
    trials: Annotated[int, typer.Option(min=1, help="For each, in each block. In a one-person study, episodes.")] = 2,
    latency: Annotated[float, typer.Option(min=0, max=2000, help="Round trip to add, in ms.")] = 0,
    database: Annotated[Path | None, typer.Option(help="Keep the bots' data in this new file.")] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Send bots through a study, on a server of its own."""
    require(*_SERVER)
    from cogzoo.study.web import rehearsal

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

    show(tables.export(database, out), json)


@app.command()
def paid(
    database: Annotated[Path, typer.Argument(help="The file that `serve` named.")],
    files: Annotated[list[Path], typer.Argument(help="The bonus files of an export, which you have paid on Prolific.")],
    json: Json = False,
) -> None:
    """Mark bonuses as paid, so that no later export lists them again."""
    from cogzoo.study.payments import mark_paid

    show([mark_paid(database, files)], json)


@app.command()
def close(database: Annotated[Path, typer.Argument(help="The file that `serve` named.")], json: Json = False) -> None:
    """End every unfinished session of a stopped study as `dropped`, with the pay that it has earned."""
    require(*_SERVER)
    from cogzoo.study.web.pay import close_out

    show([close_out(database)], json)
