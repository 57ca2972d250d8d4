"""The file of a fitting run: which saved fits still hold, and adding to it without losing any."""

import hashlib
import json
import shutil
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from filelock import SoftFileLock

from cogzoo.agents.fit_file import Fits, ParticipantFit, load_fits
from cogzoo.fitting.likelihood import Settings
from cogzoo.support.files import claim, numbered
from cogzoo.support.notices import notify

_PATIENCE = 120  # seconds; the lock is held only while the file is written
_WRITES_APART = 20  # times as long as a write takes


class Digests(NamedTuple):
    """All that went into one participant's fit, besides the settings."""

    data: str
    inputs: str


def digest_of(trials: pd.DataFrame) -> str:
    return hashlib.sha256(pd.util.hash_pandas_object(trials, index=False).to_numpy().tobytes()).hexdigest()[:16]


class SavedFits:
    """`wanted` describes the run, and `digests` has an entry for every participant of its data."""

    def __init__(self, path: Path, wanted: Fits, digests: Mapping[str, Digests]) -> None:
        self.path, self.wanted, self.digests = path, replace(wanted, participants=[]), digests
        self._version = version("cogzoo")
        self._due = 0.0

    def is_due(self) -> bool:
        """With hundreds of quick fits, writing the whole file after each would take longer than they do."""
        return time.monotonic() >= self._due

    def reusable(self) -> dict[str, ParticipantFit]:
        return self._still_valid(self._load())

    def save(self, finished: Mapping[str, ParticipantFit]) -> None:
        """Keeps what another command has added meanwhile. Fits that no longer hold are moved aside."""
        started = time.monotonic()
        with _locked(self.path):
            saved = self._load()
            valid = self._still_valid(saved)
            if len(valid) < len(saved.participants):
                aside = next(filter(claim, numbered(self.path.with_suffix(".old.json"))))
                shutil.copyfile(self.path, aside)
                notify(f"{self.path} held fits of other data, settings or code. They are now in {aside}")
            merged = valid | dict(finished)
            replace(self.wanted, participants=[merged[who] for who in self.digests if who in merged]).save(self.path)
        self._due = started + _WRITES_APART * (time.monotonic() - started)

    def _load(self) -> Fits:
        return load_fits(self.path) if self.path.exists() else self.wanted

    def _still_valid(self, saved: Fits) -> dict[str, ParticipantFit]:
        if (saved.model, saved.task, saved.settings) != (self.wanted.model, self.wanted.task, self.wanted.settings):
            return {}
        return {
            fit["participant"]: fit
            for fit in saved.participants
            if self.digests.get(fit["participant"]) == (fit["data_digest"], fit.get("inputs_digest"))
            and fit.get("cogzoo") == self._version
        }


@contextmanager
def default_path(wanted: Fits) -> Iterator[Path]:
    """Other settings get another file, and other data of the same name another folder, so nothing is displaced."""
    usual, changed = Settings().stored(), []
    for name, value in wanted.settings.items():
        if isinstance(value, dict):
            changed.append(f"-{name}-{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}")
        elif value != usual[name]:
            changed.append(f"-{name}-{value}")
    name = f"{wanted.model.replace(':', '.')}{''.join(changed)}.json"
    for folder in numbered(Path("runs/fits", Path(wanted.data).stem or "data"), is_folder=True):
        with _locked(path := folder / name):
            if not path.exists():
                wanted.save(path)  # so that another command sees whose it is
            if Path(load_fits(path).data).resolve() == Path(wanted.data).resolve():
                break
    try:
        yield path
    finally:
        with _locked(path):
            if path.exists() and not load_fits(path).participants:
                path.unlink()


def _locked(path: Path) -> SoftFileLock:
    """A lock that also works on a cluster's shared disk, and leaves no file behind."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return SoftFileLock(f"{path}.lock", timeout=_PATIENCE)
