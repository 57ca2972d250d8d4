"""Tables, JSON, progress and errors. Results go to standard output and everything else to standard error."""

import json
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

Row = dict[str, Any]


def show(rows: Sequence[Row], as_json: bool, title: str = "") -> None:
    if as_json:
        print(json.dumps(_plain(list(rows)), allow_nan=False))
    else:
        table(rows, title)


def table(rows: Sequence[Row], title: str = "") -> None:
    """Lists and dicts in a row are left to the JSON."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = {name: value for row in rows for name, value in row.items() if value is not None}
    columns = [name for name, value in cells.items() if not isinstance(value, (list, dict))]
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in columns:
        grid.add_column(Text(name), justify="left" if isinstance(cells[name], str) else "right", overflow="fold")
    for row in rows:
        grid.add_row(*(Text(_cell(row.get(name))) for name in columns))
    console = Console(width=None if sys.stdout.isatty() else 200)
    if title:
        console.print(Text(title, "bold"))
    console.print(grid, "")


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    if not isinstance(value, float):
        return str(value)
    size = abs(value)
    if 0 < size < 1e-3:
        return f"{value:.1e}"
    return f"{value:,.{3 if size < 10 else 1 if size < 10_000 else 0}f}"


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Yields `update(advance, **fields)`, with the fields of rich's `Progress.update`."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda advance=None, **fields: bar.update(task, advance=advance, **fields)


def note(message: str) -> None:
    print(message, file=sys.stderr)


def fail(message: str) -> NoReturn:
    note(f"Error: {message}")
    sys.exit(2)
