"""A block of Zombie Escape: the waiting room, and then a dyad."""

import asyncio
import json
import secrets
from typing import cast

from cogzoo.study.store import insert
from cogzoo.study.web.design import Block
from cogzoo.study.web.participant import Participant
from cogzoo.study.web.procedure import Procedure
from cogzoo.study.web.running import RunningStudy
from cogzoo.study.web.zombie_escape.agent_host import AgentHosts
from cogzoo.study.web.zombie_escape.bots import DyadBot
from cogzoo.study.web.zombie_escape.dyad import Dyad
from cogzoo.study.web.zombie_escape.settings import Dyads, DyadStudy
from cogzoo.study.web.zombie_escape.waiting_room import WaitingRoom


class DyadProcedure(Procedure):
    study_class = DyadStudy
    bot_class = DyadBot
    script = "zombie_escape.js"
    live_columns = ("dyad", "round_trip_ms")
    n_held_actions = 3

    def __init__(self, running: RunningStudy) -> None:
        super().__init__(running)
        settings = [cast(Dyads, block.settings) for arm in running.design.blocks.values() for block in arm.values()]
        self._hosts = AgentHosts({each.agent for each in settings if each.uses_agent})
        self._room = WaitingRoom(running, self._pair)
        self._games: dict[int, asyncio.Future[bool]] = {}

    async def start(self) -> None:
        (last,) = await self.running.store.rows("SELECT max(id) AS id FROM dyads")
        self._last_dyad = last["id"] or 0

    def close(self) -> None:
        self._hosts.close()

    async def play(self, person: Participant, block: Block) -> None:
        notice = ""
        while not person.row["outcome"]:
            if person.row["phase"] != "playing":
                await self._room.wait(person, block, notice)
            elif await asyncio.shield(self._game(cast(int, person.row["dyad"]), block)):
                return
            else:
                notice = "partner_left"

    def _pair(self, people: list[Participant], block: Block) -> None:
        settings, seed, first_seat = cast(Dyads, block.settings), block.seed(secrets.randbits(63)), secrets.randbits(1)
        self._last_dyad += 1
        agent, conditions = settings.agent if len(people) == 1 else None, json.dumps(settings.conditions_for(seed))
        statements = [insert("dyads", id=self._last_dyad, seed=seed, conditions=conditions, agent=agent)]
        for index, person in enumerate(people):
            seat = (first_seat + index) % 2
            statements.append(self.running.move(person, phase="playing", dyad=self._last_dyad, seat=seat))
        self.running.start(self.running.store.commit(*statements))

    def _game(self, dyad_id: int, block: Block) -> asyncio.Future[bool]:
        """Both members wait for the same one. Its result says whether they played to its end."""
        if dyad_id not in self._games:
            self._games[dyad_id] = self.running.start(self._run(dyad_id, block))
        return self._games[dyad_id]

    async def _run(self, dyad_id: int, block: Block) -> bool:
        store = self.running.store
        try:
            (row,) = await store.rows("SELECT * FROM dyads WHERE id = ?", dyad_id)
            stored = await store.rows("SELECT * FROM trials WHERE owner = ?", dyad_id)
            row["was_cut_off"] = bool(stored) and not stored[-1]["finished"]
            people = [self.running.person(each) for each in await store.participants("dyad = ?", dyad_id)]
            played = [each["data"] for each in stored if each["finished"]]
            return await (await asyncio.to_thread(Dyad, self.running, block, self._hosts, row, people, played)).run()
        finally:
            del self._games[dyad_id]
