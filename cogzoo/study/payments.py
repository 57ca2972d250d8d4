"""What each outcome needs on Prolific, and the files for its bulk bonus payment."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from cogzoo.study.schema import ParticipantRow
from cogzoo.study.store import change, edit, read_study
from cogzoo.support.rows import Row

# Prolific allows no rejection for a failed comprehension check. A returned submission gets no reward.
ACTIONS = {
    "completed": "approve",
    "no_consent": "request return",
    "failed_check": "request return",
    "full": "request return",
    "no_partner": "request return",
    "partner_left": "request return",
    "dropped": "request return",
}


def payment(person: ParticipantRow) -> Row:
    """`code` is the one that the person saw, and `amount` what to pay them as a bonus."""
    ended = person["outcome"] is not None
    return {
        "code": person["code"],
        "action": ACTIONS[person["outcome"]] if ended else None,
        "amount": person["bonus"] if ended else None,
        "paid": person["paid"] is not None,
    }


def bonus_files(people: Sequence[ParticipantRow]) -> dict[str, list[str]]:
    """The lines of what is still owed, by file name. Prolific refuses a batch with an id from another study."""
    studies: dict[str | None, list[str]] = {}
    for person in people:
        if person["prolific_pid"]:
            lines = studies.setdefault(person["study_id"], [])
            if person["bonus"] > 0 and person["paid"] is None:
                lines.append(f"{person['prolific_pid']},{person['bonus']:.2f}\n")
    if len(studies) <= 1:
        return {"bonuses.csv": next(iter(studies.values()), [])}
    return {f"bonuses-{_in_a_name(study)}.csv": lines for study, lines in studies.items()}


def _in_a_name(study_id: str | None) -> str:
    """The id comes from the participant's link, so it may be anything."""
    if study_id is None:
        return "no-study-id"
    if re.fullmatch(r"[a-z0-9]+", study_id):
        return study_id
    return f"{re.sub(r'[^A-Za-z0-9]', '_', study_id)}-{hashlib.sha256(study_id.encode()).hexdigest()[:8]}"


def mark_paid(database: Path, files: Sequence[Path]) -> Row:
    """Those in these bonus files, and so nobody who finished after the export. All of them, or none."""
    people = {each["prolific_pid"]: each for each in read_study(database).participants}
    listed = {}
    for path in files:
        for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
            if not line.strip(" \t,;"):
                continue
            found = re.fullmatch(r'\s*"?([\w-]+)"?\s*[,;\t]\s*"?(\d+(?:[.,]\d{1,2})?)"?[\s,;]*', line)
            if not found or found[1] not in people:
                raise ValueError(
                    f"{path}, line {number}, is not the Prolific id of one of this study's people and an amount."
                )
            if float(found[2].replace(",", ".")) != (bonus := people[found[1]]["bonus"]) or not bonus:
                raise ValueError(f"{path}, line {number}: {found[1]} is owed {bonus:.2f}, not {found[2]}.")
            listed[found[1]] = people[found[1]]
    new = [each for each in listed.values() if each["paid"] is None]
    edit(database, [change("participants", each["id"], paid=each["bonus"]) for each in new])
    return {"marked": len(new), "amount": sum(each["bonus"] for each in new), "marked_before": len(listed) - len(new)}
