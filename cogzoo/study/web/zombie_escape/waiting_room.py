"""The waiting room, in which each person gets a partner or an outcome. Only someone who presses a key is paired."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from cogzoo.study.web.design import Block
from cogzoo.study.web.participant import Participant
from cogzoo.study.web.running import RunningStudy
from cogzoo.study.web.zombie_escape.settings import Dyads

POLL = 0.05  # seconds
_SAVE_EVERY = 2  # seconds of waiting


@dataclass(eq=False)
class _Waiter:
    person: Participant
    block: Block
    former_partner: Participant | None  # with whom they go on into this block
    is_called: bool = False
    missed_a_call: bool = False
    notice: str = ""  # why they are waiting again

    @property
    def is_free(self) -> bool:
        is_there = self.person.link and self.person.row["phase"] == "waiting"
        return bool(is_there) and not (self.is_called or self.missed_a_call)

    def accepts(self, other: _Waiter) -> bool:
        former = self.former_partner
        return (
            not former
            or former is other.person
            or former.row["dyad"] != self.person.row["dyad"]
            or bool(former.row["outcome"])
        )


class WaitingRoom:
    def __init__(self, running: RunningStudy, pair: Callable[[list[Participant], Block], None]) -> None:
        """`pair` gets one person if the partner is to be an agent."""
        self.running, self.pair = running, pair
        self._waiters: dict[tuple[str, str], list[_Waiter]] = {}

    async def wait(self, person: Participant, block: Block, notice: str = "") -> None:
        """Until this person is in a dyad, or their study has ended."""
        waiter = _Waiter(person, block, await self._former_partner(person, block), notice=notice)
        await self.running.store.commit(self.running.move(person, phase="waiting"))
        queue = self._waiters.setdefault((block.arm, block.name), [])
        queue.append(waiter)
        try:
            await self._wait(waiter, queue)
        finally:
            queue.remove(waiter)

    async def _former_partner(self, person: Participant, block: Block) -> Participant | None:
        """Two people stay together for as long as their blocks are the same."""
        if block.settings.people_per_game == 1 or person.row["dyad"] is None:
            return None
        design = self.running.design
        last = next(name for name in design.blocks[block.arm] if design.next_block(person.row, name) == block.name)
        others = await self.running.store.participants("dyad = ? AND id != ?", person.row["dyad"], person.id)
        return next((self.running.person(row) for row in others if design.next_block(row, last) == block.name), None)

    async def _wait(self, waiter: _Waiter, queue: list[_Waiter]) -> None:
        person, settings, running = waiter.person, cast(Dyads, waiter.block.settings), self.running
        began = time.monotonic() - person.row["waited"]
        deadline = began + (settings.wait_seconds if settings.partner == "human" else 0)
        while person.row["phase"] == "waiting":
            now = time.monotonic()
            if now - began > person.row["waited"] + _SAVE_EVERY:
                running.start(running.store.commit(running.move(person, waited=now - began)))
            if waiter.is_called:
                await asyncio.sleep(POLL)
            elif waiter.missed_a_call:
                await self._warn(waiter, settings.reconnect_seconds)
            elif settings.partner == "human" and (other := _match(waiter, queue)):
                await self._call([waiter, other], "partner", settings.call_seconds)
            elif now < deadline:
                person.prompt("waiting", deadline - now, notice=waiter.notice)
                await asyncio.sleep(POLL)
            elif person.link and settings.partner == "agent":
                await self._call([waiter], "start", settings.longest_break_seconds)
            elif person.link and settings.uses_agent:
                await self._call([waiter], "partner", settings.call_seconds)
            elif person.link:
                await running.finish({person: "no_partner"})
            elif now - person.left_at > settings.reconnect_seconds:
                await running.finish({person: "dropped"})
            else:
                await asyncio.sleep(POLL)

    async def _call(self, waiters: list[_Waiter], reason: str, seconds: float) -> None:
        """Pairs them if each presses the key in time, and all are still in view then."""
        until, silent = time.monotonic() + seconds, list(waiters)
        for each in waiters:
            each.is_called = True
        while silent and time.monotonic() < until and all(each.person.link for each in waiters):
            await asyncio.sleep(POLL)
            left = until - time.monotonic()
            silent = [
                each
                for each in silent
                if not each.person.prompt("present", left, reason=reason, practice=each.block.practice)
            ]
            for each in waiters:
                if silent and each not in silent:
                    each.person.prompt("paused", left, reason="call")
        if not silent and all(each.person.link and not each.person.hidden for each in waiters):
            self.pair([each.person for each in waiters], waiters[0].block)
        for each in waiters:
            each.is_called, each.notice = False, "no_answer"
            each.missed_a_call = each in silent and time.monotonic() >= until

    async def _warn(self, waiter: _Waiter, seconds: float) -> None:
        until, person = time.monotonic() + seconds, waiter.person
        while not person.prompt("present", until - time.monotonic(), reason="missed"):
            if time.monotonic() >= until:
                await self.running.finish({person: "dropped"})
                return
            await asyncio.sleep(POLL)
        waiter.missed_a_call, waiter.notice = False, ""


def _match(waiter: _Waiter, queue: list[_Waiter]) -> _Waiter | None:
    """The longest waiting, and someone who has the page in view before someone who has not."""
    if not waiter.is_free:
        return None
    free = (
        each for each in queue if each is not waiter and each.is_free and each.accepts(waiter) and waiter.accepts(each)
    )
    return min(free, key=lambda each: each.person.hidden, default=None)
