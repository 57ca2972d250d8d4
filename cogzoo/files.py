"""Writing files whole or not at all, and the version stamp of the formats that cogzoo stores."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def unused(path: Path) -> Path:
    """`path`, or the first of path-2, path-3, ... that does not exist."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_name(f"{path.stem}-{number}{path.suffix}")
    return candidate


def check_format(path: Path, header: Any, name: str, version: int) -> None:
    if not isinstance(header, dict) or header.get("format") != name:
        raise ValueError(f"{path} is not a {name} file.")
    if header.get("version") != version:
        raise ValueError(
            f"{path} has {name} format version {header.get('version')}, and this cogzoo reads version "
            f"{version}. Upgrade cogzoo."
        )


def write_csv(table: Any, path: Path) -> None:
    """Write a DataFrame. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    texts = [name for name in table if table[name].dtype.kind == "O"]
    guarded = {name: table[name].replace(r"^(\s*[=+\-@]|[\t\r])", r"'\1", regex=True) for name in texts}
    with replacing(path) as temporary:
        table.assign(**guarded).to_csv(temporary, index=False)
