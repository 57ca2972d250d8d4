"""Tables, JSON, progress and errors. Results go to standard output and everything else to standard error."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from cogzoo.support.rows import Row, cell, plain, scalar_columns

if TYPE_CHECKING:
    from cogzoo.support.report import Report


def show(rows: Sequence[Row], as_json: bool, title: str = "") -> None:
    if as_json:
        print(json.dumps(plain(list(rows)), allow_nan=False))
    else:
        table(rows, title)


def table(rows: Sequence[Row], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    columns = scalar_columns(rows)
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in columns:
        grid.add_column(Text(name), justify="left" if columns[name] else "right", overflow="fold")
    for row in rows:
        grid.add_row(*(Text(cell(row.get(name))) for name in columns))
    console = Console(width=None if sys.stdout.isatty() else 200)
    if title:
        console.print(Text(title, "bold"))
    console.print(grid, "")


def present(report: "Report", folder: Path, as_json: bool = False, quiet: bool = False) -> None:
    page = report.save(folder)
    if as_json:
        show(report.rows(), as_json)
    elif not quiet:
        print(f"{report.title}\n{report.text}\n")
        for section in report.sections:
            if section.rows and section.printed:
                table(section.rows, section.title)
                print(section.text, end="\n\n" if section.text else "")
    note(f"Wrote {page}")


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
