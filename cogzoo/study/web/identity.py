"""Whether a database belongs to the study that is about to be served."""

import os
import re
import secrets
from pathlib import Path

from cogzoo.registry import declaration
from cogzoo.study.payments import ACTIONS
from cogzoo.study.schema import FORMAT, VERSION, About
from cogzoo.study.store import Stored, without_secrets
from cogzoo.study.web.design import Design
from cogzoo.study.web.settings import Study
from cogzoo.support.rows import Row


def describe(design: Design, source: Path, database: Path, stored: Stored | None) -> About:
    """A database that nobody has joined is free for any study."""
    study, codes = design.study, {outcome: secrets.token_hex(4).upper() for outcome in ACTIONS}
    wanted = About(
        format=FORMAT,
        version=VERSION,
        task=declaration(study.task).key,
        codes=codes | stored.about["codes"] if stored else codes,
        token=stored.about["token"] if stored else secrets.token_urlsafe(24),
        source=os.path.relpath(source.resolve(), database.resolve().parent),
        rehearsal=bool(design.rehearsal_trials),
        design=design.facts(),
    )
    if stored and stored.participants and (reason := _mismatch(study, wanted, stored, database.resolve().parent)):
        raise ValueError(f"{database} belongs to another study: {reason}. Choose another --database.")
    return wanted


def public_settings(study: Study) -> Row:
    return without_secrets(study.model_dump(mode="json"))


def _mismatch(study: Study, wanted: About, stored: Stored, folder: Path) -> str | None:
    """Edits to the study's file may mend texts, pay and waiting times. It may also move, if nothing else changes."""
    only_bots = all(re.fullmatch(r"bot\d+", each["prolific_pid"] or "") for each in stored.participants)
    if stored.about.get("rehearsal", only_bots) != wanted["rehearsal"]:  # version 0.1.0 did not say
        return "it holds a rehearsal's bots"
    if stored.about["task"] != wanted["task"]:
        return f"its task is {stored.about['task']}"
    then, now = stored.settings(), public_settings(study)
    facts = stored.about.get("design") or _facts_of_version_1(study, then)
    for key in facts | wanted["design"]:
        before, after = facts.get(key), wanted["design"].get(key)
        if before != after:
            return f"its {key} is {before!r}, not {after!r}"
    source = stored.about.get("source", wanted["source"])
    if source != wanted["source"] and ((folder / source).exists() or then != now):
        return f"it was served from {source}"
    return None


def _facts_of_version_1(study: Study, settings: Row) -> Row:
    play = type(study.play).read(settings[study.table])
    return {"title": settings["title"], "arms": []} | {
        f"{study.table}.{key}": value for key, value in play.design().items()
    }
