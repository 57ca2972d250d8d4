"""The waiting room, in which each person gets a partner or an outcome."""

import asyncio
import json
import secrets
import time
from collections.abc import Sequence
from typing import cast

from cogzoo.study.match import Match, protocol
from cogzoo.study.store import ParticipantRow, Statement, insert
from cogzoo.study.web.participant import Participant
from cogzoo.study.web.procedure import Group, Procedure
from cogzoo.study.web.running import RunningStudy
from cogzoo.study.web.zombie_escape.agent_host import AgentHost
from cogzoo.study.web.zombie_escape.bots import DyadBot
from cogzoo.study.web.zombie_escape.dyad import Dyad
from cogzoo.study.web.zombie_escape.settings import DyadStudy


class DyadProcedure(Procedure):
    study_class = DyadStudy
    bot_class = DyadBot
    script = "zombie_escape.js"
    first_phase = "waiting"

    def __init__(self, running: RunningStudy) -> None:
        super().__init__(running)
        self.settings, self.waiting = cast(DyadStudy, running.study).zombie_escape, list[Participant]()
        self._host = AgentHost(self.settings.agent) if self.settings.uses_agent else None

    def agent_host(self) -> AgentHost:
        self._host = self._host or AgentHost(
            self.settings.agent
        )  # a stored dyad may have one that the file no longer asks for
        return self._host

    def close(self) -> None:
        if self._host:
            self._host.close()

    async def group_of(self, row: ParticipantRow) -> Group | None:
        if row["phase"] != "playing" or not row["dyad"]:
            return None
        members = [Participant(each) for each in await self.running.store.participants("dyad = ?", row["dyad"])]
        return Group(members, self._play_together(row["dyad"], members))

    async def lead(self, person: Participant) -> None:
        settings, running = self.settings, self.running
        deadline = person.row["waiting_since"] + (settings.wait_seconds if settings.partner == "human" else 0)
        person.show("waiting", max(deadline - time.time(), 0))
        self.waiting.append(person)
        try:
            while person.row["phase"] == "waiting":
                others = (
                    each for each in self.waiting if each is not person and each.link and each.row["phase"] == "waiting"
                )
                other, overdue = next(others, None), time.time() >= deadline
                if person.link and other and settings.partner == "human":
                    self._pair([person, other], None)
                elif person.link and overdue and settings.uses_agent:
                    self._pair([person], settings.agent)
                elif overdue and person.link:
                    await running.finish({person: "no_partner"})
                elif overdue and time.monotonic() - person.left_at > settings.reconnect_seconds:
                    await running.store.commit(running.move(person, phase="done", outcome="dropped"))  # with no pay
                    running.show_code(person)
                else:
                    await asyncio.sleep(0.1)
        finally:
            self.waiting.remove(person)

    def _pair(self, people: list[Participant], agent: str | None) -> None:
        seed, first_seat = secrets.randbits(63), secrets.randbits(1)
        dyad_id = min(person.id for person in people)  # nobody is in two dyads
        names = [each.name for each in Match(protocol(self.settings.conditions, seed), seed).conditions]
        statements = [insert("dyads", id=dyad_id, seed=seed, conditions=json.dumps(names), agent=agent)]
        for index, person in enumerate(people):
            statements.append(self.running.move(person, phase="playing", dyad=dyad_id, seat=(first_seat + index) % 2))
        self.running.start(self._play_together(dyad_id, people, statements), people)

    async def _play_together(self, dyad_id: int, people: list[Participant], pairing: Sequence[Statement] = ()) -> None:
        store = self.running.store
        if pairing:
            await store.commit(*pairing)
        (row,) = await store.rows("SELECT * FROM dyads WHERE id = ?", dyad_id)
        stored = await store.rows("SELECT * FROM trials WHERE owner = ?", dyad_id)
        dyad = await asyncio.to_thread(Dyad, self.running, self.settings, self.agent_host, row, people, stored)
        await dyad.run()
