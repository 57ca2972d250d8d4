"""run.json: everything needed to repeat a training run, or to carry it on."""

import json
import platform
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from importlib import metadata
from pathlib import Path

import numpy as np

from cogzoo.agents.policy_file import RECORD
from cogzoo.support.files import check_format, replacing
from cogzoo.support.rows import Row

FORMAT, VERSION = "cogzoo-run", 1
SEEDS_RECORD = "seeds.json"  # the same for a folder of several runs
_PACKAGES = ("cogzoo", "stable-baselines3", "sb3-contrib", "torch", "gymnasium", "numpy", "numba")


def as_json(value: object) -> object:
    """With names in place of classes and functions, whose addresses change between processes."""
    if isinstance(value, Mapping):
        return {str(name): as_json(each) for name, each in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [as_json(each) for each in value]
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if value is None or isinstance(value, (str, int, float)):
        return value
    if is_dataclass(value) and not isinstance(value, type) and not callable(value):
        return as_json(asdict(value))
    text = getattr(value, "__qualname__", None) or str(value)
    return type(value).__qualname__ if " at 0x" in text else text


def new_record(settings: Mapping[str, object], recipe: object) -> Row:
    """`settings` are the arguments of `train`, and `recipe` is what they came to."""
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    header = {"format": FORMAT, "version": VERSION}
    return header | {"settings": as_json(settings), "recipe": as_json(recipe), "versions": versions}


def read_record(folder: Path, name: str = RECORD) -> Row | None:
    """None where no run has got as far as writing one."""
    path = folder / name
    if not path.is_file() or not path.stat().st_size:
        return None
    try:
        record = json.loads(path.read_bytes())
    except ValueError:
        record = None
    check_format(path, record, FORMAT, VERSION)
    return record


def write_record(folder: Path, record: Row, name: str = RECORD) -> None:
    with replacing(folder / name) as temporary:
        temporary.write_text(json.dumps(record, indent=2) + "\n")


def require_the_same(folder: Path, stored: Row, wanted: Row) -> None:
    for part in ("settings", "recipe"):
        then, now = _flat(stored[part]), _flat(wanted[part])
        if names := [name for name in then | now if then.get(name) != now.get(name)]:
            differences = "; ".join(f"{name} was {then.get(name)!r}, not {now.get(name)!r}" for name in names[:4])
            raise ValueError(
                f"The run in {folder} had other settings, so it cannot be resumed with these: {differences}. "
                "Give the same ones, or another --out."
            )


def _flat(values: Row) -> Row:
    flat: Row = {}
    for name, value in values.items():
        flat |= _flat(value) if isinstance(value, dict) else {name: value}
    return flat
