"""Two players' way through Zombie Escape on the server, at 15 Hz."""

import asyncio
import json
import logging
import time
from collections.abc import Callable

from cogzoo.envs.zombie_escape import rules
from cogzoo.models.roles import LOSSES_ALLOWED
from cogzoo.study.match import Match
from cogzoo.study.store import change, insert
from cogzoo.study.web.participant import Link, Participant
from cogzoo.study.web.running import RunningStudy
from cogzoo.study.web.zombie_escape.agent_host import AgentFailed, AgentHost, AgentPartner
from cogzoo.study.web.zombie_escape.settings import Dyads
from cogzoo.support.rows import Row

TICK = 1 / rules.TICKS_PER_SECOND
PING_EVERY = 8  # ticks
LONGEST_SILENCE = 4.0  # seconds without an answer to a ping, after which the connection counts as dropped
AGENT_TRIES = 3  # at one trial; a failure may be a passing one, or another dyad's agent ending their process


class _Interrupted(Exception):
    pass


class _Left(Exception):
    def __init__(self, people: list[Participant]) -> None:
        self.people = people


class Dyad:
    def __init__(
        self,
        running: RunningStudy,
        settings: Dyads,
        agent_host: Callable[[], AgentHost],
        row: Row,
        people: list[Participant],
        stored: list[Row],
    ) -> None:
        self.running, self.settings, self.agent_host, self.row, self.people = running, settings, agent_host, row, people
        self.played = [each["data"] for each in stored if each["finished"]]
        self.agent: AgentPartner | None = None
        self._set_up()
        self.interruptions = dict.fromkeys(people, 0)
        self.rested_before = self.match.order if stored and not stored[-1]["finished"] else 0

    def _set_up(self) -> None:
        """The game and its agent as they stood after the last finished trial."""
        conditions, seed = json.loads(self.row["conditions"]), self.row["seed"]
        self.match = Match(conditions, seed)
        self.match.catch_up(self.played)
        if self.agent:
            self.agent.close()
        if name := self.row["agent"]:
            seat = 1 - self.people[0].row["seat"]
            self.agent = AgentPartner(self.agent_host(), conditions, seed, name, seat, list(self.played))

    async def run(self) -> None:
        outcomes = dict.fromkeys(self.people, "completed")
        try:
            await self._play()
        except _Left as left:
            outcomes = {person: "dropped" if person in left.people else "partner_left" for person in self.people}
        except AgentFailed as error:
            logging.getLogger("cogzoo").error("The agent in dyad %s failed: %s", self.row["id"], error)
            outcomes = dict.fromkeys(self.people, "partner_left")
        finally:
            if self.agent:
                self.agent.close()
        await self.running.finish(outcomes, self.match.successes, self.match.order)

    async def _play(self) -> None:
        announced, failures = -1, 0
        while not (match := self.match).finished and not 0 < self.settings.max_trials <= match.played:
            every = self.settings.break_every
            if every and match.order % every == 0 and match.trial == 1 and match.order > self.rested_before:
                await self._rest()
            await self._wait_for_everyone()
            if announced != match.order:
                announced = match.order
                await self._pause("announce", self.settings.announce_seconds)
                await self._wait_for_everyone()
            try:
                await self._trial()
                failures = 0
            except _Interrupted:
                announced = -1
            except AgentFailed:
                announced, failures = -1, failures + 1
                if failures == AGENT_TRIES:
                    raise
                await asyncio.to_thread(self._set_up)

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
            "bonus": self.running.money(self.running.bonus("completed", match.successes, match.order)),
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

    async def _pause(self, kind: str, seconds: float) -> None:
        for person in self.people:
            person.show(kind, seconds, **self._scene(person))
        await asyncio.sleep(seconds)

    async def _wait_for_everyone(self) -> None:
        limit, told = self.settings.reconnect_seconds, False
        while absent := [person for person in self.people if not person.link]:
            left = min(person.left_at for person in absent) + limit - time.monotonic()
            if left <= 0:
                raise _Left(absent)
            if not told:
                for person in self.people:
                    person.show("paused", left)
            told = True
            await asyncio.sleep(0.1)

    async def _rest(self) -> None:
        settings, self.rested_before = self.settings, self.match.order
        await self._pause("break", settings.break_seconds)
        extra = settings.longest_break_seconds - settings.break_seconds

        async def ready(person: Participant) -> bool:
            try:
                await asyncio.wait_for(person.ask("ready", seconds=extra), extra)
            except TimeoutError:
                return False
            person.show("message", text="Waiting for your partner to end the break...")
            return True

        answers = await asyncio.gather(*map(ready, self.people))
        if not all(answers):
            raise _Left([person for person, answered in zip(self.people, answers, strict=True) if not answered])

    async def _trial(self) -> None:
        store, match, links = self.running.store, self.match, [person.link for person in self.people]
        names = {f"player_{seat}": f"agent:{self.row['agent']}" for seat in range(2)}
        names |= {f"player_{person.row['seat']}": f"human:{person.id}" for person in self.people}
        heading = {"dyad": self.row["id"], **names, "started": round(time.time(), 3)}
        trial_id = await store.commit(insert("trials", owner=self.row["id"], data=json.dumps(heading | match.record())))
        scenes, hidden = [self._scene(person) for person in self.people], [0, 0]
        for person in self.people:
            person.pings, person.round_trips = {}, []
        if self.agent:
            await self.agent.begin()
        await self._pause("trial", self.settings.countdown_seconds)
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
        await store.commit(change("trials", trial_id, finished=not gone, data=data))
        if gone or not record:
            await asyncio.to_thread(self._set_up)
            self._count_interruption(gone)
            raise _Interrupted
        self.played.append(record)
        bonus = self.running.money(self.running.bonus("completed", match.successes, match.order))
        for person, scene in zip(self.people, scenes, strict=True):
            scene["wins" if record["success"] else "losses"][0] += 1
            person.show(
                "feedback",
                None,
                **scene | {"success": record["success"], "bonus": bonus, "frame": None, "played": match.played},
            )
        await asyncio.sleep(self.settings.feedback_seconds)

    def _gone(self, links: list[Link | None]) -> list[Participant]:
        for person in self.people:
            if person.link and person.pings and time.monotonic() - next(iter(person.pings.values())) > LONGEST_SILENCE:
                person.disconnect(person.link)
        return [person for person, link in zip(self.people, links, strict=True) if person.link is not link]

    def _count_interruption(self, gone: list[Participant]) -> None:
        """Reloading voids a trial, so there is a limit to how often one person may."""
        for person in gone:
            self.interruptions[person] += 1
        if too_often := [person for person in gone if self.interruptions[person] > self.settings.max_interruptions]:
            raise _Left(too_often)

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
