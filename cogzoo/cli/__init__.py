"""The `cogzoo` command. These modules parse arguments and print; each command imports its work when it runs."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from cogzoo.cli import agents, benchmarks, fitting, people, recordings, reproduce, training, versus, zombie_escape
from cogzoo.cli.output import fail, print_notices
from cogzoo.support.blame import place_in_user_code
from cogzoo.support.extras import MissingExtraError

app = typer.Typer(
    help="Reinforcement-learning environments from cognitive science, for agents, models and people.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # the rich help shows flags as if they took a value
)
app.add_typer(agents.app)
app.add_typer(training.app)
app.add_typer(recordings.app)
app.add_typer(zombie_escape.app)
app.add_typer(fitting.app)
app.add_typer(people.app)
app.add_typer(versus.app)
app.add_typer(benchmarks.app)
app.add_typer(reproduce.app, name="reproduce")


@app.callback(invoke_without_command=True)
def options(version: Annotated[bool, typer.Option("--version", help="Print cogzoo's version.")] = False) -> None:
    if version:
        from importlib import metadata

        print(metadata.version("cogzoo"))


def main() -> None:
    sys.path.append(str(Path.cwd()))  # for module:callable
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as Ctrl-C, so that workers stop and files are tidied
    print_notices()
    try:
        app(prog_name="cogzoo")
    except Exception as error:
        if os.environ.get("COGZOO_TRACEBACK"):
            raise
        if place := place_in_user_code(error):
            fail(f"{place} raised {error!r}. For the traceback, set COGZOO_TRACEBACK=1.")
        if not isinstance(error, (ValueError, OSError, MissingExtraError)):
            raise
        fail(str(error))
