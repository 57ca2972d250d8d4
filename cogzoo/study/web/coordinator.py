"""Each participant's path: joining, consent, instructions and the check, and then the task's procedure.

Everything runs on one event loop, and each change of phase happens in memory before the first `await`. So a
timeout and a match cannot both claim a person. A screen follows only once its change is committed.
"""

import asyncio
import hashlib
import json
import re
import secrets
import time

from cogzoo.study.store import STARTED, ParticipantRow, Store, insert
from cogzoo.study.web.identity import public_settings
from cogzoo.study.web.participant import Participant
from cogzoo.study.web.procedure import Group, procedure_for
from cogzoo.study.web.running import RunningStudy
from cogzoo.study.web.settings import Study
from cogzoo.support.rows import Row

MAX_VISITS = 200_000


class Refused(Exception):
    """Its message is for the participant."""


class Coordinator:
    def __init__(self, study: Study, store: Store) -> None:
        self.study, self.store, self.running = study, store, RunningStudy(study, store)
        self.procedure, self.pages = procedure_for(study.task)(self.running), study.pages()
        self.n_actions = study.played_task().n_actions
        self._joining = asyncio.Lock()

    async def start(self) -> None:
        """Note the settings in force, and take up every wait and group again, so that each ends with an outcome."""
        await self.store.commit(
            insert("events", time=time.time(), event=STARTED + json.dumps(public_settings(self.study)))
        )
        for row in await self.store.participants("phase = 'waiting' OR (phase = 'playing' AND dyad IS NOT NULL)"):
            if row["id"] not in self.running.people:
                await self._resume(row)

    async def close(self) -> None:
        await self.running.close()
        self.procedure.close()

    async def join(self, hello: Row) -> Participant:
        """The page makes its own secret before it connects. Whoever holds that secret is the participant."""
        token = hello.get("token")
        ids = [hello.get(name) or None for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")]
        if not (isinstance(token, str) and re.fullmatch(r"[\w-]{32,128}", token, re.ASCII)):
            raise Refused("This page sent no valid token. Please reload it.")
        if not all(each is None or (isinstance(each, str) and len(each) <= 100 and each.isprintable()) for each in ids):
            raise Refused("The ids in this link are not valid. Please use the link from Prolific.")
        if (ids[0] or self.study.require_prolific_id) and not re.fullmatch(
            r"[A-Za-z0-9][\w-]*", ids[0] or "", re.ASCII
        ):
            raise Refused("This link has no valid Prolific id. Please use the link from Prolific.")
        async with self._joining:
            row = await self._find_or_enrol(hashlib.sha256(token.encode()).hexdigest(), ids)
            if row["id"] not in self.running.people:
                await self._resume(row)
            return self.running.people[row["id"]]

    async def _find_or_enrol(self, token_hash: str, ids: list[str | None]) -> ParticipantRow:
        known = await self.store.participants("token_hash = ? OR prolific_pid = ?", token_hash, ids[0])
        if any(row["token_hash"] != token_hash for row in known):
            raise Refused("This Prolific id has already joined. Please go on in the browser where you began.")
        if known:
            return known[0]
        (counts,) = await self.store.rows(
            "SELECT count(*) AS visits, count(waiting_since) AS admitted FROM participants"  # set on passing the check
        )
        if counts["admitted"] >= self.study.max_participants or counts["visits"] >= MAX_VISITS:
            raise Refused("This study is full.")
        values = dict(zip(("prolific_pid", "study_id", "session_id"), ids, strict=True))
        await self.store.commit(
            insert("participants", token_hash=token_hash, joined=time.time(), seed=secrets.randbits(63), **values)
        )
        return await self._find_or_enrol(token_hash, ids)

    async def _resume(self, row: ParticipantRow) -> None:
        group = await self.procedure.group_of(row)
        if group is None:
            person = Participant(row)
            group = Group([person], self._lead(person))
        self.running.start(group.work, group.members)
        self.running.people |= {person.id: person for person in group.members}

    async def _lead(self, person: Participant) -> None:
        if person.row["phase"] == "consent":
            answer = await person.ask(
                "consent",
                lambda message: type(message.get("agree")) is bool,
                title=self.study.title,
                text=self.study.consent,
            )
            if not answer["agree"]:
                await self.running.finish({person: "no_consent"})
                return
            await self.store.commit(self.running.move(person, phase="instructions"))
        while person.row["phase"] == "instructions":
            await self._instruct(person)
        if person.row["phase"] == "done":
            self.running.show_code(person)
        else:
            await self.procedure.lead(person)

    async def _instruct(self, person: Participant) -> None:
        study, failed = self.study, person.row["failed_checks"]
        answer = await person.ask(
            "instructions",
            lambda message: isinstance(message.get("answers"), list),
            title=study.title,
            pages=self.pages,
            questions=[{"question": each.question, "options": each.options} for each in study.questions],
            attempts_left=study.check_attempts - failed if failed else None,
        )
        if answer["answers"] == [each.answer for each in study.questions]:
            await self.store.commit(
                self.running.move(person, phase=self.procedure.first_phase, waiting_since=time.time())
            )
        elif failed + 1 < study.check_attempts:
            await self.store.commit(self.running.move(person, failed_checks=failed + 1))
        else:
            await self.running.finish({person: "failed_check"})

    async def status(self) -> Row:
        """For the experimenter's page."""
        people = await self.store.rows("SELECT id, prolific_pid, phase, outcome, dyad, bonus FROM participants")
        counts = await self.store.rows("SELECT owner, sum(finished) AS finished FROM trials GROUP BY owner")
        finished = {each["owner"]: each["finished"] for each in counts}
        for row in people:
            live = self.running.people.get(row["id"])
            row["trials"] = finished.get(row["dyad"] or row["id"], 0)
            row["connection"] = live.connection_state if live else "offline"
            row["round_trip_ms"] = live.round_trips[-1] if live and live.round_trips else None
        ticks, late = self.running.tick_lateness()
        return {
            "title": self.study.title,
            "participants": people,
            "trials_stored": sum(finished.values()),
            "ticks": ticks,
            "tick_late_p99_ms": late,
            "codes": self.running.codes,
        }
