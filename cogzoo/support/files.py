"""Writing files whole or not at all, never over what is there, and the version stamp of stored formats."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(4)}{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def numbered(path: Path, is_folder: bool = False) -> Iterator[Path]:
    """`path`, then path-2, path-3 and so on."""
    yield path
    path = path if path.name else path.resolve()
    for number in count(2):
        yield path.with_name(f"{path.name}-{number}" if is_folder else f"{path.stem}-{number}{path.suffix}")


def claim(path: Path) -> bool:
    """Create an empty file, unless the name is taken. Of two commands at once, only one succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def claim_folder(path: Path) -> Path:
    """Create the first of `numbered(path)` that does not exist."""
    path.parent.mkdir(parents=True, exist_ok=True)
    candidates = numbered(path, is_folder=True)
    while True:
        with suppress(FileExistsError):
            (folder := next(candidates)).mkdir()
            return folder


class Output:
    """Where a command's file goes. A name that the user gave must be free, and a default name gets a number."""

    def __init__(self, given: Path | None, default: Path | None = None, overwrite: bool = False) -> None:
        if given and given.exists() and (given.is_dir() or not overwrite):
            raise FileExistsError(f"{given} exists. Choose another name, or --overwrite.")
        self.path, self.overwrite = given or default or Path(), overwrite

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """The path to write. If another command has taken the name meanwhile, it too gets a number."""
        if self.overwrite:
            yield self.path
            return
        self.path = next(filter(claim, numbered(self.path)))
        try:
            yield self.path
        finally:
            if self.path.stat().st_size == 0:
                self.path.unlink()


def check_format(path: Path, header: object, name: str, *versions: int) -> None:
    if not isinstance(header, dict) or header.get("format") != name:
        raise ValueError(f"{path} is not a {name} file.")
    if header.get("version") not in versions:
        raise ValueError(
            f"{path} has {name} format version {header.get('version')}, and this cogzoo reads version "
            f"{' and '.join(map(str, versions))}. Upgrade cogzoo."
        )


def as_text(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Whole or not at all."""
    risky = {
        name: {value: as_text(value) for value in table[name].unique() if as_text(value) is not value}
        for name in table
        if table[name].dtype.kind == "O"
    }
    with replacing(path) as temporary:
        table.replace({name: pairs for name, pairs in risky.items() if pairs}).to_csv(temporary, index=False)
