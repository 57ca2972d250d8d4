"""Which participant a page belongs to. It makes its own secret before it connects, and keeps that."""

import hashlib
import re
import secrets
import time

from cogzoo.study.schema import ParticipantRow
from cogzoo.study.store import change, insert
from cogzoo.study.web.assignment import has_room
from cogzoo.study.web.running import RunningStudy
from cogzoo.support.rows import Row

MAX_VISITS = 200_000
_IDS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")


class Refused(Exception):
    """Its message is for the participant."""


async def find_or_enrol(running: RunningStudy, hello: Row) -> ParticipantRow:
    store, given = running.store, _read_hello(hello, running.study.require_prolific_id)
    known = await store.participants("token_hash = ? OR prolific_pid = ?", given["token_hash"], given["prolific_pid"])
    if [row["token_hash"] for row in known] == [given["token_hash"]]:
        return known[0]
    if known:
        (row, *others), live = known, running.people.get(known[0]["id"])
        if others or (live.row if live else row)["phase"] != "consent":  # until then, they may change their device
            raise Refused("This Prolific id has already joined. Please go on in the browser where you began.")
        await store.commit(running.move(live, **given) if live else change("participants", row["id"], **given))
    else:
        (counts,) = await store.rows("SELECT count(*) AS visits FROM participants")
        if counts["visits"] >= MAX_VISITS or not await has_room(running, count_readers=False):
            raise Refused("This study is full. If you came from Prolific, please return your submission.")
        await store.commit(insert("participants", joined=time.time(), seed=secrets.randbits(63), **given))
    return (await store.participants("token_hash = ?", given["token_hash"]))[0]


def _read_hello(hello: Row, needs_id: bool) -> dict[str, str | None]:
    token, ids = hello.get("token"), {name.lower(): hello.get(name) or None for name in _IDS}
    if not (isinstance(token, str) and re.fullmatch(r"[\w-]{32,128}", token, re.ASCII)):
        raise Refused("This page sent no valid token. Please reload it.")
    if not all(isinstance(each, str) and len(each) <= 100 and each.isprintable() for each in ids.values() if each):
        raise Refused("The ids in this link are not valid. Please use the link from Prolific.")
    pid = ids["prolific_pid"]
    if (pid or needs_id) and not re.fullmatch(r"[A-Za-z0-9][\w-]*", pid or "", re.ASCII):
        raise Refused("This link has no valid Prolific id. Please use the link from Prolific.")
    return ids | {"token_hash": hashlib.sha256(token.encode()).hexdigest()}
