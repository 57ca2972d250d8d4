"""The file that holds one model's fits to one data set: plain JSON with a format version."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from cogzoo.agents.policy import SHIPPED
from cogzoo.support.files import check_format, replacing
from cogzoo.support.rows import Row

FORMAT, VERSION = "cogzoo-fit", 1


@dataclass
class Fits:
    model: str
    task: str  # color-clouds, gabor, urn or zombie-escape
    data: str  # the name or path that was fitted
    settings: dict[str, Any]
    participants: list[Row] = field(default_factory=list)

    def save(self, path: Path) -> None:
        with replacing(path) as temporary:
            temporary.write_text(json.dumps({"format": FORMAT, "version": VERSION} | asdict(self), indent=1) + "\n")


def load_fits(path: str | Path) -> Fits:
    path = Path(path)
    try:
        stored = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not a {FORMAT} file: {error}.") from None
    check_format(path, stored, FORMAT, VERSION)
    try:
        return Fits(*(stored[name] for name in ("model", "task", "data", "settings", "participants")))
    except KeyError as error:
        raise ValueError(f"{path} is damaged: it has no {error}.") from None


def shipped_fits(task: str, model: str) -> Path:
    path = SHIPPED / "fits" / f"{task}-{model}.json"
    if not path.exists():
        shipped = ", ".join(each.stem for each in sorted(path.parent.glob("*.json")))
        raise ValueError(f"No fits of {model} to people ship for {task}. These do: {shipped}.")
    return path
