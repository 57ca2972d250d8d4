"""A study's database as tidy tables. Prolific ids go to a folder of their own, apart from behaviour."""

import json
import shutil
import tempfile
from pathlib import Path

import pandas as pd

from cogzoo.data.layout import Layout, layout_of
from cogzoo.registry import Declaration, declarations
from cogzoo.study.payments import bonus_files, payment
from cogzoo.study.schema import SESSION_KEY, STARTED
from cogzoo.study.store import Stored, read_study, without_secrets
from cogzoo.support.files import claim_folder, write_csv
from cogzoo.support.rows import Row

_IDS = ["prolific_pid", "study_id", "session_id"]
_ABOUT = ["joined", "phase", "outcome", "failed_checks", "dyad", "seat", "bonus", "arm", "block_order", "trials"]
_PAYMENT = ["outcome", "code", "action", "amount", "currency", "paid"]
_ANSWERS = ["participant", "arm", "block", "questionnaire", "item", "kind", "value", "time"]


def export(database: Path, out: Path | None = None) -> list[Row]:
    """Writes a new folder, whole or not at all, by default beside the database. Returns each table's length."""
    if out and out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise FileExistsError(f"{out} exists. Choose another --out.")
    stored = read_study(database)
    tables = _trial_tables(stored) | _people_tables(stored)
    bonuses = {f"private/{name}": lines for name, lines in bonus_files(stored.participants).items()}
    wanted = out or database.with_name(f"{database.stem}-export")
    wanted.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=f".{wanted.name}-", dir=wanted.parent))
    try:
        for name, table in tables.items():
            write_csv(table, draft / name)
        for name, lines in bonuses.items():
            (draft / name).write_text("".join(lines))
        out = draft.replace(out or claim_folder(wanted))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return [{"file": str(out / name), "rows": len(rows)} for name, rows in (*tables.items(), *bonuses.items())]


def _trial_tables(stored: Stored) -> dict[str, pd.DataFrame]:
    finished, interrupted = [], []
    for each in stored.trials:
        row = {name: value for name, value in each["data"].items() if name != SESSION_KEY}
        if each["finished"]:
            finished.append(row)
        if not each["finished"] or row.get("interruptions"):
            interrupted.append(row | {"finished": bool(each["finished"])})
    layout = _layout(stored.about["task"])
    trials = _by(layout.owner, finished)
    trials = trials.assign(**layout.marks(trials)) if finished else trials
    return {"trials.csv": trials, "interrupted.csv": _by(layout.owner, interrupted)} | layout.further_tables(trials)


def _people_tables(stored: Stored) -> dict[str, pd.DataFrame]:
    currency = stored.settings().get("pay", {}).get("currency")
    rows = [
        dict(each)
        | payment(each)
        | {
            "participant": each["id"],
            "currency": currency,
            "block_order": ", ".join(json.loads(each["block_order"] or "[]")),
        }
        for each in stored.participants
    ]
    people = pd.DataFrame(rows, columns=list(dict.fromkeys(["participant", *_IDS, *_ABOUT, *_PAYMENT])))
    events = pd.DataFrame(stored.events, columns=["participant", "time", "event"])
    events["event"] = events["event"].map(_shareable)
    answers = [{"participant": each["participant"]} | each["data"] for each in stored.answers]
    return {
        "participants.csv": people[["participant", *_ABOUT]].astype({"dyad": "Int64", "seat": "Int64"}),
        "questionnaires.csv": pd.DataFrame(answers, columns=_ANSWERS, dtype=object).sort_values(
            "participant", kind="stable"
        ),
        "events.csv": events.astype({"participant": "Int64"}),
        "private/prolific.csv": people[["participant", *_IDS, *_PAYMENT]],
    }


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
