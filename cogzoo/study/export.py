"""A study's database as tidy tables. Prolific ids go to a folder of their own, apart from behaviour."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from cogzoo.envs.zombie_escape.ticks import tick_columns
from cogzoo.study.match import actions_of
from cogzoo.study.replay import replay
from cogzoo.study.store import read_study
from cogzoo.support.files import write_csv
from cogzoo.support.rows import Row

_IDS = ["prolific_pid", "study_id", "session_id"]
_ABOUT = ["joined", "phase", "outcome", "failed_checks", "dyad", "seat", "bonus"]


def export(database: Path, out: Path) -> list[Row]:
    """Writes the new folder `out`, whole or not at all. Returns each table's name and length."""
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise FileExistsError(f"{out} exists. Choose another --out.")
    stored = read_study(database)
    finished, interrupted = (
        [each["data"] for each in stored.trials if each["finished"] == wanted] for wanted in (1, 0)
    )
    people = pd.DataFrame(stored.participants, columns=["id", *_IDS, *_ABOUT]).rename(columns={"id": "participant"})
    people = people.astype({"dyad": "Int64", "seat": "Int64"})
    events = pd.DataFrame(stored.events, columns=["participant", "time", "event"])
    owner = "dyad" if stored.about["task"] == "zombie-escape" else "participant"
    tables = {
        "trials.csv": _by(owner, finished),
        "interrupted.csv": _by(owner, interrupted),
        "participants.csv": people[["participant", *_ABOUT]],
        "events.csv": events.astype({"participant": "Int64"}),
        "private/prolific.csv": people[["participant", *_IDS, "outcome"]],
    }
    if owner == "dyad" and finished:
        tables["ticks.csv"] = pd.concat(map(_ticks, tables["trials.csv"].to_dict("records")))
    paid = people[people["prolific_pid"].notna() & (people["bonus"] > 0)]
    out.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=f".{out.name}-", dir=out.parent))
    try:
        for name, table in tables.items():
            write_csv(table, draft / name)
        lines = (f"{pid},{bonus:.2f}\n" for pid, bonus in zip(paid["prolific_pid"], paid["bonus"], strict=True))
        (draft / "private/bonuses.csv").write_text("".join(lines))
        draft.replace(out)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return [
        {"file": str(out / name), "rows": len(table)}
        for name, table in (tables | {"private/bonuses.csv": paid}).items()
    ]


def _by(owner: str, rows: list[Row]) -> pd.DataFrame:
    return pd.DataFrame(sorted(rows, key=lambda row: row[owner]), columns=None if rows else [owner, "trial"])


def _ticks(trial: Row) -> pd.DataFrame:
    views = np.array([observation for _, observation, _ in replay(trial)])[:-1]
    where = {name: trial[name] for name in ("dyad", "condition", "order", "trial")}
    return pd.DataFrame(where | tick_columns(views, np.array(actions_of(trial))))
