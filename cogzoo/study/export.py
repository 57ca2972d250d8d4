"""A study's database as tidy tables. Prolific ids go to a folder of their own, apart from behaviour."""

import json
import shutil
import tempfile
from pathlib import Path

import pandas as pd

from cogzoo.data.layout import Layout, layout_of
from cogzoo.registry import Declaration, declarations
from cogzoo.study.store import SESSION_KEY, STARTED, read_study, without_secrets
from cogzoo.support.files import claim_folder, write_csv
from cogzoo.support.rows import Row

_IDS = ["prolific_pid", "study_id", "session_id"]
_ABOUT = ["joined", "phase", "outcome", "failed_checks", "dyad", "seat", "bonus"]


def export(database: Path, out: Path | None = None) -> list[Row]:
    """Writes a new folder, whole or not at all, by default beside the database. Returns each table's length."""
    if out and out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise FileExistsError(f"{out} exists. Choose another --out.")
    stored = read_study(database)
    rows: dict[bool, list[Row]] = {True: [], False: []}
    for each in stored.trials:
        rows[bool(each["finished"])].append(
            {name: value for name, value in each["data"].items() if name != SESSION_KEY}
        )
    people = pd.DataFrame(stored.participants, columns=["id", *_IDS, *_ABOUT]).rename(columns={"id": "participant"})
    people = people.astype({"dyad": "Int64", "seat": "Int64"})
    events = pd.DataFrame(stored.events, columns=["participant", "time", "event"])
    events["event"] = events["event"].map(_shareable)
    layout = _layout(stored.about["task"])
    tables = {
        "trials.csv": _by(layout.owner, rows[True]),
        "interrupted.csv": _by(layout.owner, rows[False]),
        "participants.csv": people[["participant", *_ABOUT]],
        "events.csv": events.astype({"participant": "Int64"}),
        "private/prolific.csv": people[["participant", *_IDS, "outcome"]],
    }
    tables |= layout.further_tables(tables["trials.csv"])
    paid = people[people["prolific_pid"].notna() & (people["bonus"] > 0)]
    wanted = out or database.with_name(f"{database.stem}-export")
    wanted.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=f".{wanted.name}-", dir=wanted.parent))
    try:
        for name, table in tables.items():
            write_csv(table, draft / name)
        lines = (f"{pid},{bonus:.2f}\n" for pid, bonus in zip(paid["prolific_pid"], paid["bonus"], strict=True))
        (draft / "private/bonuses.csv").write_text("".join(lines))
        out = draft.replace(out or claim_folder(wanted))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return [
        {"file": str(out / name), "rows": len(table)}
        for name, table in (tables | {"private/bonuses.csv": paid}).items()
    ]


def _layout(task: str) -> Layout:
    """A user's task need not be imported: its rows are stored whole."""
    return layout_of(next((each for each in declarations() if each.key == task), Declaration(task, None)))


def _shareable(event: str) -> str:
    """Version 0.1.0 stored the settings with their secrets."""
    if not event.startswith(STARTED):
        return event
    return STARTED + json.dumps(without_secrets(json.loads(event.removeprefix(STARTED))))


def _by(owner: str, rows: list[Row]) -> pd.DataFrame:
    in_order = sorted(rows, key=lambda row: row.get(owner, 0))
    return pd.DataFrame(in_order, columns=None if rows else [owner, "trial"])
