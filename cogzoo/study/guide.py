"""Each participant's path: joining, consent, instructions, the check, the waiting room, play, and the code.

Everything runs on one event loop, and each change of phase happens in memory before the first `await`. So a
timeout and a match cannot both claim a person. A screen follows only once its change is committed.
"""

import asyncio
import hashlib
import json
import logging
import re
import secrets
import time
from collections import Counter
from collections.abc import Coroutine
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cogzoo.study.agent_host import AgentHost
from cogzoo.study.alone import run_alone
from cogzoo.study.dyad import Dyad
from cogzoo.study.match import Match, protocol
from cogzoo.study.participant import Participant
from cogzoo.study.settings import OUTCOMES, Study
from cogzoo.study.store import Statement, Store, change, insert
from cogzoo.support.rows import Row

MAX_EVENTS = 2000  # kept for one participant in one run of the server
MAX_VISITS = 200_000


class Refused(Exception):
    """Its message is for the participant."""


class Guide:
    def __init__(self, study: Study, database: Path) -> None:
        self.study = study
        self._host: AgentHost | None = None
        design = {"task": study.task, "env": study.trials.env}
        codes = {outcome: secrets.token_hex(4).upper() for outcome in OUTCOMES}
        self.store = Store(database, design | {"codes": codes, "token": secrets.token_urlsafe(24)})
        self.about: Any = self.store.about
        if {key: self.about[key] for key in design} != design:
            self.store.close()
            raise ValueError(
                f"{database} belongs to a study with another task or trials.env. Choose another --database."
            )
        self.codes = self.about["codes"] | study.codes
        self.people: dict[int, Participant] = {}
        self.waiting: list[Participant] = []
        self.lateness: Counter[int] = Counter()  # ticks, by how many tenths of a ms late they were
        self._events: Counter[int] = Counter()
        self._tasks: set[asyncio.Task] = set()
        self._joining = asyncio.Lock()
        if study.task == "zombie-escape" and study.zombie_escape.uses_agent:
            self.agent_host()

    def agent_host(self) -> AgentHost:
        self._host = self._host or AgentHost(self.study.zombie_escape.agent)
        return self._host

    async def start(self) -> None:
        """Note the settings in force, and take up every wait and dyad again, so that each ends with an outcome."""
        settings = f"server started with {json.dumps(asdict(self.study))}"
        await self.store.commit(insert("events", time=time.time(), event=settings))
        for row in await self.store.rows(
            "SELECT * FROM participants WHERE phase = 'waiting' OR (phase = 'playing' AND dyad IS NOT NULL)"
        ):
            if row["id"] not in self.people:
                await self._resume(row)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.store.close()
        if self._host:
            self._host.close()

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
            if row["id"] not in self.people:
                await self._resume(row)
            return self.people[row["id"]]

    async def _find_or_enrol(self, token_hash: str, ids: list[Any]) -> Row:
        known = await self.store.rows(
            "SELECT * FROM participants WHERE token_hash = ? OR prolific_pid = ?", token_hash, ids[0]
        )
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

    async def _resume(self, row: Row) -> None:
        if row["phase"] == "playing" and row["dyad"]:
            members = [
                Participant(each)
                for each in await self.store.rows("SELECT * FROM participants WHERE dyad = ?", row["dyad"])
            ]
            self._start(self._play_together(row["dyad"], members), members)
        else:
            members = [Participant(row)]
            self._start(self._lead(members[0]), members)
        self.people |= {person.id: person for person in members}

    def _start(self, work: Coroutine, people: list[Participant]) -> None:
        def finished(task: asyncio.Task) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and task.exception():
                # Their pages reconnect, and they go on from what the database holds.
                logging.getLogger("cogzoo").error("A participant's progress failed", exc_info=task.exception())
                for person in people:
                    self.people.pop(person.id, None)
                    if person.link:
                        person.disconnect(person.link)

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(finished)

    def log(self, person: Participant, event: str) -> None:
        self._events[person.id] += 1
        if self._events[person.id] <= MAX_EVENTS:
            self._start(self.store.commit(insert("events", participant=person.id, time=time.time(), event=event)), [])

    def count_tick(self, late_seconds: float) -> None:
        self.lateness[min(int(late_seconds * 10_000), 100_000)] += 1

    @staticmethod
    def _move(person: Participant, **values: Any) -> Statement:
        person.row |= values
        return change("participants", person.id, **values)

    async def _lead(self, person: Participant) -> None:
        study, row = self.study, person.row
        if row["phase"] == "consent":
            answer = await person.ask(
                "consent", lambda message: type(message.get("agree")) is bool, title=study.title, text=study.consent
            )
            if not answer["agree"]:
                return await self.finish({person: "no_consent"})
            await self.store.commit(self._move(person, phase="instructions"))
        while row["phase"] == "instructions":
            await self._instruct(person)
        if row["phase"] == "waiting":
            await self._wait(person)
        elif row["phase"] == "playing":
            await run_alone(self, person)
        else:
            self._show_code(person)
        return None

    async def _instruct(self, person: Participant) -> None:
        study, failed = self.study, person.row["failed_checks"]
        answer = await person.ask(
            "instructions",
            lambda message: isinstance(message.get("answers"), list),
            title=study.title,
            pages=study.instructions,
            questions=[{"question": each.question, "options": each.options} for each in study.questions],
            attempts_left=study.check_attempts - failed if failed else None,
        )
        if answer["answers"] == [each.answer for each in study.questions]:
            phase = "waiting" if study.task == "zombie-escape" else "playing"
            await self.store.commit(self._move(person, phase=phase, waiting_since=time.time()))
        elif failed + 1 < study.check_attempts:
            await self.store.commit(self._move(person, failed_checks=failed + 1))
        else:
            await self.finish({person: "failed_check"})

    async def _wait(self, person: Participant) -> None:
        settings = self.study.zombie_escape
        deadline = person.row["waiting_since"] + settings.wait_seconds * (settings.partner == "human")
        person.show("waiting", max(deadline - time.time(), 0))
        self.waiting.append(person)
        try:
            while person.row["phase"] == "waiting":
                other = next(
                    (
                        each
                        for each in self.waiting
                        if each is not person and each.link and each.row["phase"] == "waiting"
                    ),
                    None,
                )
                overdue = time.time() >= deadline
                if person.link and other and settings.partner == "human":
                    self._pair([person, other], None)
                elif person.link and overdue and settings.uses_agent:
                    self._pair([person], settings.agent)
                elif overdue and person.link:
                    await self.finish({person: "no_partner"})
                elif overdue and time.monotonic() - person.left_at > settings.reconnect_seconds:
                    await self.store.commit(self._move(person, phase="done", outcome="dropped"))  # with no pay
                    self._show_code(person)
                else:
                    await asyncio.sleep(0.1)
        finally:
            self.waiting.remove(person)

    def _pair(self, people: list[Participant], agent: str | None) -> None:
        seed, first_seat = secrets.randbits(63), secrets.randbits(1)
        dyad_id = min(person.id for person in people)  # nobody is in two dyads
        names = [each.name for each in Match(protocol(self.study.zombie_escape.conditions, seed), seed).conditions]
        statements = [insert("dyads", id=dyad_id, seed=seed, conditions=json.dumps(names), agent=agent)]
        statements += [
            self._move(each, phase="playing", dyad=dyad_id, seat=first_seat ^ i) for i, each in enumerate(people)
        ]
        self._start(self._play_together(dyad_id, people, statements), people)

    async def _play_together(
        self, dyad_id: int, people: list[Participant], pairing: list[Statement] | None = None
    ) -> None:
        if pairing:
            await self.store.commit(*pairing)
        (row,) = await self.store.rows("SELECT * FROM dyads WHERE id = ?", dyad_id)
        stored = await self.store.rows("SELECT * FROM trials WHERE owner = ?", dyad_id)
        dyad = await asyncio.to_thread(Dyad, self, row, people, stored)
        await dyad.run()

    def bonus(self, outcome: str, successes: int, conditions: int) -> float:
        """All that is paid on top of Prolific's own reward."""
        pay = self.study.pay
        if outcome in ("no_consent", "failed_check"):
            return 0.0
        partial = 0 if outcome == "completed" else pay.partial + pay.partial_per_condition * conditions
        return round(max(min(pay.per_success * successes, pay.max_bonus), partial), 2)

    def money(self, amount: float) -> str | None:
        pay = self.study.pay
        return f"{pay.currency}{amount:.2f}" if pay.per_success or amount else None

    async def finish(self, outcomes: dict[Participant, str], successes: int = 0, conditions: int = 0) -> None:
        await self.store.commit(
            *[
                self._move(person, phase="done", outcome=outcome, bonus=self.bonus(outcome, successes, conditions))
                for person, outcome in outcomes.items()
            ]
        )
        for person in outcomes:
            self._show_code(person)

    def _show_code(self, person: Participant) -> None:
        row = person.row
        person.show(
            "done",
            outcome=row["outcome"],
            code=self.codes[row["outcome"]],
            bonus=self.money(row["bonus"]),
            prolific=bool(row["prolific_pid"]),
            again=self.study.allow_repeats and not row["prolific_pid"],
        )

    async def status(self) -> Row:
        """For the experimenter's page."""
        people = await self.store.rows("SELECT id, prolific_pid, phase, outcome, dyad, bonus FROM participants")
        counts = await self.store.rows("SELECT owner, sum(finished) AS finished FROM trials GROUP BY owner")
        finished = {each["owner"]: each["finished"] for each in counts}
        for row in people:
            live = self.people.get(row["id"])
            row["trials"] = finished.get(row["dyad"] if self.study.task == "zombie-escape" else row["id"], 0)
            row["connection"] = "offline" if not (live and live.link) else "hidden tab" if live.hidden else "online"
            row["round_trip_ms"] = live.round_trips[-1] if live and live.round_trips else None
        ticks, seen, late = self.lateness.total(), 0, None
        for tenths in sorted(self.lateness):
            if seen < 0.99 * ticks:
                seen, late = seen + self.lateness[tenths], (tenths + 1) / 10
        return {
            "title": self.study.title,
            "participants": people,
            "trials_stored": sum(finished.values()),
            "ticks": ticks,
            "tick_late_p99_ms": late,
            "codes": self.codes,
        }
