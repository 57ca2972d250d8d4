"""Bots that take a study through the same socket and messages as a person's page."""

import asyncio
import json
import random
import secrets
from functools import partial

from websockets.asyncio.client import connect
from websockets.asyncio.server import broadcast

from cogzoo.study.web.settings import Study
from cogzoo.support.rows import Row


class Bot:
    """`latency` is the round trip to add, in seconds."""

    def __init__(self, url: str, study: Study, name: str, latency: float = 0.0, seed: int = 0, arm: str = "") -> None:
        self.url = url.replace("http", "ws", 1) + "play"
        self.study = study
        self.latency = latency
        self.random = random.Random(seed)
        self.hello = {"token": secrets.token_hex(24), "PROLIFIC_PID": name, "arm": arm}
        self.screen: Row = {}
        self.played = self.marked = self.wins = 0  # responses, trials with feedback, and good ones among those
        self.pages: set[str] = set()  # the HTML of each that it was shown
        self.frame_gaps: list[float] = []

    @classmethod
    def prepare(cls) -> None:
        """Whatever would hold a bot up once it is connected."""

    async def run(self) -> Row:
        """Plays until the last screen, and returns it."""
        async with connect(
            self.url, proxy=None, compression=None, open_timeout=60, ping_interval=None, max_size=None
        ) as self.socket:
            await self.socket.send(json.dumps(self.hello))
            async for text in self.socket:
                message = json.loads(text)
                if message["kind"] == "heartbeat":
                    await self.send("heartbeat")
                elif message["kind"] == "frame":
                    await self.on_frame(message)
                else:
                    self.screen = message
                    self.pages |= _pages_of(message)
                    if message["kind"] == "done":
                        await self.socket.send(json.dumps({"type": "note", "screen": message["id"]}))
                    if message["kind"] in ("done", "refused"):
                        break
                    await self.on_screen(message)
        return self.screen

    async def send(self, kind: str, **content: object) -> None:
        text, socket = json.dumps({"type": kind, **content}), self.socket
        if self.latency:
            asyncio.get_running_loop().call_later(self.latency, broadcast, [socket], text)
        else:
            await socket.send(text)

    async def on_screen(self, screen: Row) -> None:
        answer = partial(self.send, "answer", screen=screen["id"])
        match screen["kind"]:
            case "consent":
                await answer(agree=True)
            case "instructions":
                await answer(answers=[each.answer for each in self.study.questions])
            case "ready" | "present":
                await answer()
            case "questionnaire":
                await answer(values=[self._fill_in(item) for item in screen["items"]])
            case "stimulus":
                await asyncio.sleep(screen["fixation_ms"] / 1000)
                choices = [self.random.randrange(len(each["options"])) for each in screen["questions"]]
                await answer(answers=choices, times=[0.5] * len(choices), interruptions=0, hidden=0)
                self.played += 1
            case "marked":
                self.marked, self.wins = self.marked + 1, self.wins + screen["good"]

    def _fill_in(self, item: Row) -> object:
        values = {
            "scale": range(1, item["points"] + 1),
            "choice": item["options"],
            "number": [min(max(1, item["low"]), item["high"])],
            "text": ["A bot wrote this."],
        }
        return self.random.choice(values[item["kind"]])

    async def on_frame(self, frame: Row) -> None:
        """A real-time procedure's bot steers here."""


def _pages_of(screen: Row) -> set[str]:
    texts = [screen.get("html"), screen.get("debrief"), *(page["html"] for page in screen.get("pages", []))]
    return {text for text in texts if text}
