"""Arguments that several commands share."""

import ast
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

EnvId = Annotated[
    str,
    typer.Argument(help="An id from `cogzoo list`. The namespace and version are optional. For your own, module:id."),
]
Seed = Annotated[int, typer.Option(min=0, help="Fixes every random draw.")]
Json = Annotated[bool, typer.Option("--json", help="Print only a JSON list of rows.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace output that exists.")]
ReportOut = Annotated[Path | None, typer.Option(help="The folder for the report. By default a new one under runs/.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Processes to use. By default, one per core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
Effort = Annotated[float, typer.Option(help="Scales the number of simulations in a fit.")]
EnvArgs = Annotated[
    list[str] | None, typer.Option("--env-arg", metavar="KEY=VALUE", help="An argument of the environment.")
]


def read_pairs(pairs: list[str] | None) -> dict[str, object]:
    """KEY=VALUE pairs. A value is a Python literal, a list with commas, or text."""
    arguments: dict[str, object] = {}
    for pair in pairs or []:
        key, equals, text = pair.partition("=")
        if not equals:
            raise ValueError(f"Write {pair!r} as KEY=VALUE.")
        if (name := key.strip().replace("-", "_")) in arguments:
            raise ValueError(f"{name} is given twice. For a list, write {name}=A,B.")
        arguments[name] = _read_value(text.strip())
    return arguments


def _read_value(text: str) -> object:
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except ValueError, SyntaxError:
        items = re.split(r",(?![^(]*\))", text)  # not the commas inside an agent's arguments
        return [_read_value(item.strip()) for item in items] if len(items) > 1 else text


def ending_in(suffix: str) -> Callable[[Path | None], Path | None]:
    """An option's callback, which refuses a name that promises another format."""

    def check(path: Path | None) -> Path | None:
        if path and Path(path).suffix.lower() != suffix:
            raise typer.BadParameter(f"The name must end in {suffix}, the format that is written.")
        return path

    return check


TrialsOut = Annotated[
    Path | None, typer.Option(help="The table of trials. By default a new one under runs/.", callback=ending_in(".csv"))
]
