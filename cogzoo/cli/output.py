"""Tables, JSON, progress and errors. Results go to standard output and everything else to standard error."""

import io
import json
import logging
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from cogzoo.support.notices import Notice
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


class ReportFolder:
    """A folder that the user names must hold no report yet. A default one gets a number if it does."""

    def __init__(self, given: Path | None, default: str, overwrite: bool) -> None:
        self.path, self.overwrite = given or Path("runs", default), overwrite
        if given and (given / "report.html").exists() and not overwrite:
            raise FileExistsError(f"{given} already holds a report. Choose another --out, or --overwrite.")
        if self.path.exists() and not self.path.is_dir():
            raise NotADirectoryError(f"{self.path} is a file, and --out must be a folder.")


def present(report: Report, folder: ReportFolder, as_json: bool = False, quiet: bool = False) -> None:
    page = report.save(folder.path, folder.overwrite)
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


def print_notices() -> None:
    """Have the library's notices and progress messages appear as plain lines, each notice once."""
    seen, show_warning = set(), warnings.showwarning

    def show_notice(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if not issubclass(category, Notice):
            show_warning(message, category, *where, **more)
        elif str(message) not in seen:
            seen.add(str(message))
            note(str(message))

    warnings.showwarning = show_notice
    logging.getLogger("cogzoo").addHandler(logging.StreamHandler())
    logging.getLogger("cogzoo").setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal's encoding lacks must not fail the command
        sys.stdout.reconfigure(errors="backslashreplace")


def note(message: str) -> None:
    print(message, file=sys.stderr)


def fail(message: str) -> NoReturn:
    note(f"Error: {message}")
    sys.exit(2)
