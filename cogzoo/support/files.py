"""Writing files whole or not at all, and the version stamp of the formats that cogzoo stores."""

import os
import re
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


_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def as_text(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_csv(table: Any, path: Path) -> None:
    """Write a DataFrame, whole or not at all."""
    risky = {
        name: {value: as_text(value) for value in table[name].unique() if as_text(value) is not value}
        for name in table
        if table[name].dtype.kind == "O"
    }
    with replacing(path) as temporary:
        table.replace({name: pairs for name, pairs in risky.items() if pairs}).to_csv(temporary, index=False)
