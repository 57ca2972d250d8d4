"""Two players' way through Zombie Escape on the server, at 15 Hz."""

import asyncio
import json
import logging
import time
from typing import NoReturn, cast

from cogzoo.envs.zombie_escape import rules
from cogzoo.envs.zombie_escape.replay import LETTERS
from cogzoo.models.roles import LOSSES_ALLOWED
from cogzoo.study.match import Match
from cogzoo.study.store import Statement, change, insert
from cogzoo.study.web.design import Block
from cogzoo.study.web.participant import Link, Participant
from cogzoo.study.web.running import RunningStudy
from cogzoo.study.web.zombie_escape.agent_host import AgentFailed, AgentHosts, AgentPartner, Seat
from cogzoo.study.web.zombie_escape.presence import Left, Presence
from cogzoo.study.web.zombie_escape.settings import Dyads
from cogzoo.support.rows import Row

TICK = 1 / rules.TICKS_PER_SECOND
PING_EVERY = 8  # ticks
LONGEST_SILENCE = 4.0  # seconds without an answer to a ping, after which the connection counts as dropped
AGENT_TRIES = 3  # at one trial; a failure may be a passing one, or another dyad's agent ending their process


class _Interrupted(Exception):
    def __init__(self, people: list[Participant]) -> None:
        self.people = people


class Dyad:
    def __init__(
        self,
        running: RunningStudy,
        block: Block,
        hosts: AgentHosts,
        row: Row,
        people: list[Participant],
        played: list[Row],
    ) -> None:
        self.running, self.block, self.hosts, self.row, self.people = running, block, hosts, row, people
        self.settings, self.played = cast(Dyads, block.settings), played
        self.presence = Presence(people, self.settings)
        self.agent: AgentPartner | None = None
        self._set_up()

    def _set_up(self) -> None:
        """The game and its agent as they stood after the last finished trial."""
        conditions, seed = json.loads(self.row["conditions"]), self.row["seed"]
        self.match = Match(conditions, seed, **self.settings.rules)
        self.match.catch_up(self.played)
        if self.agent:
            self.agent.close()
        if name := self.row["agent"]:
            seat = Seat(name, 1 - self.people[0].row["seat"], conditions, seed, self.settings.rules, list(self.played))
            self.agent = AgentPartner(self.hosts, seat)

    async def run(self) -> bool:
        """Whether they played to the end."""
        running = self.running
        try:
            await self._play()
        except Left as left:
            outcomes = dict.fromkeys(left.people, "dropped")
            stayed = [person for person in self.people if person not in outcomes]
            if self.played:
                await running.finish(outcomes | dict.fromkeys(stayed, "partner_left"))
            else:
                await running.finish(
                    outcomes, *(running.move(each, phase="waiting", dyad=None, seat=None) for each in stayed)
                )
            return False
        except AgentFailed as error:
            logging.getLogger("cogzoo").error("The agent in dyad %s failed: %s", self.row["id"], error)
            await running.finish(dict.fromkeys(self.people, "partner_left"))
            return False
        finally:
            if self.agent:
                self.agent.close()
        return True

    async def _play(self) -> None:
        announced, failures = -1, 0
        voided_by: list[Participant] | None = [] if self.row["was_cut_off"] else None  # empty if by none of them
        while not (match := self.match).finished and not 0 < self.settings.max_trials <= match.played:
            every = self.settings.break_every
            if every and match.order % every == 0 and match.trial == 1 and match.order > self.row["rested"]:
                await self.presence.rest()
                self.row["rested"] = match.order
                await self.running.store.commit(change("dyads", self.row["id"], rested=match.order))
            while await self.presence.wait_for_everyone() or announced != match.order or voided_by is not None:
                await self._announce(voided_by)
                announced, voided_by = match.order, None
            try:
                await self._trial()
                failures = 0
            except _Interrupted as interruption:
                voided_by = interruption.people
                self.presence.cut_off.update(voided_by)
            except AgentFailed:
                voided_by, failures = [], failures + 1
                if failures == AGENT_TRIES:
                    raise
                await asyncio.to_thread(self._set_up)

    async def _announce(self, voided_by: list[Participant] | None) -> None:
        for person in self.people:
            cause = "you" if person in (voided_by or []) else "partner" if voided_by else "server"
            voided = {"by": cause, "interruptions": [person.row["interruptions"], self.settings.max_interruptions]}
            person.show("announce", voided=None if voided_by is None else voided, **self._scene(person))
        await asyncio.sleep(self.settings.announce_seconds)

    def _scene(self, person: Participant) -> Row:
        game, match = self.match.game, self.match
        return {
            "seat": person.row["seat"],
            "y": game["y"].tolist(),
            "speeds": (game["speed"] * rules.TICKS_PER_SECOND).tolist(),
            "ticks_a_second": rules.TICKS_PER_SECOND,
            "field": [rules.WIDTH, rules.HEIGHT, rules.CURE_X],
            "wins": [int(game["wins"]), rules.WINS_NEEDED],
            "losses": [int(game["losses"]), LOSSES_ALLOWED],
            "environment": [match.order + 1, len(match.conditions)],
            "bonus": self.running.earned(person),
            "practice": self.block.practice,
            "frame": self._frame(),
        }

    def _frame(self) -> Row:
        game = self.match.game
        trips: list[int | None] = [None, None]
        for person in self.people:
            trips[person.row["seat"]] = min(person.round_trips[-4:], default=None)
        return {
            "kind": "frame",
            "round_trips": trips,
            "tick": int(game["ticks"]),
            "ping": bool(game["ticks"] % PING_EVERY == 1),
            "x": [round(x, 2) for x in game["x"].tolist()],
            "zombie": [round(float(game["zombie_x"]), 2), round(float(game["zombie_y"]), 2)],
            "alive": game["alive"].tolist(),
            "target": int(game["target"]),
        }

    async def _trial(self) -> None:
        store, match, links = self.running.store, self.match, [person.link for person in self.people]
        names = {f"player_{seat}": f"agent:{self.row['agent']}" for seat in range(2)}
        names |= {f"player_{person.row['seat']}": f"human:{person.id}" for person in self.people}
        heading = {"dyad": self.row["id"], **self.block.columns(), **names, "started": round(time.time(), 3)}
        heading["stand_in"] = bool(self.agent) and self.settings.partner == "human"
        trial_id = await store.commit(insert("trials", owner=self.row["id"], data=json.dumps(heading | match.record())))
        scenes, hidden, order = [self._scene(person) for person in self.people], [0, 0], match.order
        for person in self.people:
            person.pings, person.round_trips = {}, []
        if self.agent:
            await self.agent.begin()
        for person in self.people:
            person.show("trial", self.settings.countdown_seconds, **self._scene(person))
        await asyncio.sleep(self.settings.countdown_seconds)
        record, due = None, time.monotonic()
        while not record and not (gone := self._gone(links)):
            record = self._tick(hidden)
            self.running.count_tick(time.monotonic() - due)
            # After a stall the game goes on at its own pace: catching up would be faster than anyone could play.
            due = max(due + TICK, time.monotonic() + TICK / 4)
            await asyncio.sleep(due - time.monotonic())
        # A connection that died silently near the end left its last key down, so such a trial is void too.
        while record and any(person.pings for person in self.people) and not (gone := self._gone(links)):
            await asyncio.sleep(TICK / 4)
        timing: Row = {"agent_late_ticks": self.agent.late_ticks if self.agent else None}
        for seat in range(2):
            trips = next((person.round_trips for person in self.people if person.row["seat"] == seat), [])
            timing |= {f"round_trips_ms_{seat}": " ".join(map(str, trips)), f"hidden_ticks_{seat}": hidden[seat]}
        data = json.dumps(heading | (record or match.record()) | timing)
        if gone or not record:
            await self._void(change("trials", trial_id, data=data), gone)
        tallies = (
            self.running.count_trial(person, self.block.practice, record["success"], match.order - order)
            for person in self.people
        )
        await store.commit(change("trials", trial_id, finished=True, data=data), *tallies)
        self.played.append(record)
        await self._give_feedback(record, scenes)

    async def _void(self, trial: Statement, gone: list[Participant]) -> NoReturn:
        """Reloading voids a trial, so there is a limit to how often one person may."""
        counts = [self.running.move(person, interruptions=person.row["interruptions"] + 1) for person in gone]
        await self.running.store.commit(trial, *counts)
        if too_often := [person for person in gone if person.row["interruptions"] > self.settings.max_interruptions]:
            raise Left(too_often)
        await asyncio.to_thread(self._set_up)
        raise _Interrupted(gone)

    async def _give_feedback(self, record: Row, scenes: list[Row]) -> None:
        idle_losses = self.presence.idle_losses
        for person, scene in zip(self.people, scenes, strict=True):
            stood_still = set(record[f"actions_{person.row['seat']}"]) == {LETTERS[rules.STAY]}
            idle_losses[person] = idle_losses[person] + 1 if stood_still and not record["success"] else 0
            scene["wins" if record["success"] else "losses"][0] += 1
            scene |= {"success": record["success"], "bonus": self.running.earned(person), "frame": None}
            person.show("feedback", **scene)
        await asyncio.sleep(self.settings.feedback_seconds)

    def _gone(self, links: list[Link | None]) -> list[Participant]:
        for person in self.people:
            if person.link and person.pings and time.monotonic() - next(iter(person.pings.values())) > LONGEST_SILENCE:
                person.disconnect(person.link)
        return [person for person, link in zip(self.people, links, strict=True) if person.link is not link]

    def _tick(self, hidden: list[int]) -> Row | None:
        actions = [self.agent.poll() if self.agent else rules.STAY] * 2
        for person in self.people:
            actions[person.row["seat"]] = rules.STAY if person.action is None else person.action
            hidden[person.row["seat"]] += person.hidden
        record = self.match.step((actions[0], actions[1]))
        if self.agent:
            self.agent.tell((actions[0], actions[1]), bool(record))
        if not record:
            frame = self._frame()
            text = json.dumps(frame)
            for person in self.people:
                if person.link:
                    person.link.push("frame", text)
                if frame["ping"]:
                    person.pings[frame["tick"]] = time.monotonic()
        return record
