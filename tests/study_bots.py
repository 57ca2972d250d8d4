"""Bots for the tests of the study server."""

import asyncio
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from websockets.exceptions import ConnectionClosed

from cogzoo.study.web.procedure import read_design
from cogzoo.study.web.rehearsal import read_status
from cogzoo.study.web.zombie_escape.bots import DyadBot

DATABASE = Path("study.sqlite")


@cache
def study_of(text):
    return read_design("study.toml").study


class Stop(Exception):
    pass


class Watched(DyadBot):
    """Keeps what it is sent, and hangs up at the first message for which `until` holds."""

    def __init__(self, server, name, until=lambda message: False):
        super().__init__(server["url"], study_of(Path("study.toml").read_text()), name)
        self.until, self.seen = until, []

    def note(self, message):
        self.seen.append(message)
        if self.until(message):
            self.until = lambda message: False
            raise Stop

    async def on_screen(self, screen):
        self.note(screen)
        await super().on_screen(screen)

    async def on_frame(self, frame):
        self.note(frame)
        await super().on_frame(frame)

    async def run(self):
        with suppress(Stop, ConnectionClosed):
            return await super().run()
        return None

    async def persist(self):
        while not (last := await self.run()) or last["kind"] != "done":
            await asyncio.sleep(0.05)
        return last


def together(*work):
    async def everything():
        return await asyncio.wait_for(asyncio.gather(*work), 150)

    DyadBot.prepare()
    return asyncio.run(everything())


class Hasty(Watched):
    """Runs straight at the zombie, which ends a trial soonest."""

    def _choose(self, frame):
        return 2


def at(kind):
    return lambda message: message["kind"] == kind


def kinds(bot):
    return [(each["kind"], each.get("reason")) for each in bot.seen if each["kind"] != "frame"]


def wait_for_outcome(server, index):
    deadline = time.monotonic() + 60
    while not (person := read_status(server)["participants"][index])["outcome"]:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return person
