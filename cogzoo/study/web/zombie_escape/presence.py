"""Between a dyad's trials: making sure that both players are there, and telling each what is happening."""

import asyncio
import time

from cogzoo.study.web.participant import Participant
from cogzoo.study.web.zombie_escape.settings import Dyads
from cogzoo.study.web.zombie_escape.waiting_room import POLL


class Left(Exception):
    def __init__(self, people: list[Participant]) -> None:
        self.people = people


class Presence:
    def __init__(self, people: list[Participant], settings: Dyads) -> None:
        self.people, self.settings = people, settings
        self.idle_losses = dict.fromkeys(people, 0)  # trials in a row that each lost without pressing a key
        self.cut_off: set[Participant] = set()  # in the last trial. A page reconnects by itself, which proves nothing

    def _absence(self, person: Participant, is_resting: bool) -> str | None:
        if not person.link or person in self.cut_off:
            return "offline"
        if is_resting:
            return None
        if person.hidden:
            return "hidden"
        return "idle" if self.idle_losses[person] >= self.settings.idle_trials else None

    async def wait_for_everyone(self, is_resting: bool = False) -> bool:
        """Each absent person has their own time in which to press the key. Returns whether anyone was absent."""
        calls: dict[Participant, tuple[str, float]] = {}
        had_to_wait = False
        while True:
            now = time.monotonic()
            for person in self.people:
                if person not in calls and (reason := self._absence(person, is_resting)):
                    calls[person] = reason, now + self.settings.reconnect_seconds
            if not calls:
                return had_to_wait
            had_to_wait = True
            for person, (reason, until) in list(calls.items()):
                if person.prompt("present", until - now, reason=reason):
                    self.idle_losses[person] = 0
                    self.cut_off.discard(person)
                    del calls[person]
            if overdue := [person for person, (_, until) in calls.items() if now >= until]:
                raise Left(overdue)
            for reason, until in calls.values():
                for person in self.people:
                    if person not in calls:
                        person.prompt("paused", until - now, reason=reason)
            await asyncio.sleep(POLL)

    async def rest(self) -> None:
        settings, began, resting = self.settings, time.monotonic(), list(self.people)
        while resting:
            await self.wait_for_everyone(is_resting=True)
            passed = time.monotonic() - began
            if passed < settings.break_seconds:
                for person in self.people:
                    person.prompt("break", settings.break_seconds - passed)
            else:
                left = settings.longest_break_seconds - passed
                resting = [person for person in resting if not person.prompt("present", left, reason="break")]
                if resting and left <= 0:
                    raise Left(resting)
                for person in self.people:
                    if resting and person not in resting:
                        person.prompt("paused", left, reason="break")
            await asyncio.sleep(POLL)
