"""Bots that take a study through the same socket and messages as a person's page."""

import asyncio
import json
import random
import secrets
import time
from typing import Any

from websockets.asyncio.client import connect
from websockets.asyncio.server import broadcast

from cogzoo.compiled import Array, jit
from cogzoo.envs.zombie_escape import CONDITIONS, STAY, ZombieEscape, rules
from cogzoo.envs.zombie_escape.control import tactics
from cogzoo.envs.zombie_escape.control.solver import start_of
from cogzoo.study.settings import Study
from cogzoo.support.rows import Row

_RETREAT = 4.0  # ticks


class Bot:
    """`latency` is the round trip to add, in seconds."""

    def __init__(self, url: str, study: Study, name: str, latency: float = 0.0, seed: int = 0) -> None:
        self.url = url.replace("http", "ws", 1) + "play"
        self.study = study
        self.latency = latency
        self.random = random.Random(seed)
        self.hello = {"token": secrets.token_hex(24), "PROLIFIC_PID": name}
        self.screen: Row = {}
        self.played = self.wins = 0
        self.frame_gaps: list[float] = []
        self._now, self._future = ZombieEscape().blank_trials(1), ZombieEscape().blank_trials(1)

    async def run(self) -> Row:
        """Plays until the last screen, and returns it."""
        async with connect(self.url, proxy=None, compression=None, open_timeout=60, ping_interval=None) as self.socket:
            await self.socket.send(json.dumps(self.hello))
            async for text in self.socket:
                message = json.loads(text)
                if message["kind"] == "frame":
                    await self.on_frame(message)
                    continue
                self.screen = message
                if message["kind"] in ("done", "refused"):
                    break
                await self.on_screen(message)
        return self.screen

    async def send(self, kind: str, **content: Any) -> None:
        text, socket = json.dumps({"type": kind, **content}), self.socket
        if self.latency:
            asyncio.get_running_loop().call_later(self.latency, broadcast, [socket], text)
        else:
            await socket.send(text)

    async def on_screen(self, screen: Row) -> None:
        answers: dict[str, Row] = {
            "consent": {"agree": True},
            "instructions": {"answers": [each.answer for each in self.study.questions]},
            "ready": {},
            "stimulus": {"choice": self.random.randrange(2), "confidence": self.random.randint(1, 4), "rt": 0.5},
        }
        kind = screen["kind"]
        if kind == "stimulus":
            await asyncio.sleep(screen["fixation_ms"] / 1000)
        if kind in answers:
            await self.send("answer", screen=screen["id"], **answers[kind])
        elif kind in ("feedback", "marked"):
            self.played = screen["played"]
            self.wins += bool(screen.get("success") or screen.get("correct"))
        elif kind == "trial":
            self._last, self._last_at, self._action = screen["frame"], 0.0, -1
            await self.on_frame(screen["frame"])

    async def on_frame(self, frame: Row) -> None:
        if self.screen["kind"] != "trial":
            return
        now = time.monotonic()
        if frame["tick"] > 1:
            self.frame_gaps.append(now - self._last_at)
        if frame["ping"]:
            await self.send("pong", value=frame["tick"])
        if (action := self._choose(frame)) != self._action:
            await self.send("move", value=action)
        self._last, self._last_at, self._action = frame, now, action

    def _choose(self, frame: Row) -> int:
        """The slower player baits, or else the closer. Like the page, the bot looks ahead by the round trip."""
        trial, screen = self._now[0], self.screen
        speeds = [speed / rules.TICKS_PER_SECOND for speed in screen["speeds"]]
        trial["x"] = frame["x"]
        trial["y"] = screen["y"]
        trial["speed"] = speeds
        trial["alive"] = frame["alive"]
        trial["zombie_x"], trial["zombie_y"] = frame["zombie"]
        trial["target"] = frame["target"]
        trial["ticks"] = frame["tick"]
        trial["first_caught"], trial["ended"] = -1 if all(frame["alive"]) else frame["alive"][0], False
        baiter = min(range(2), key=lambda seat: (speeds[seat], -screen["frame"]["x"][seat]))
        moves = [STAY + (new > old) - (new < old) for new, old in zip(frame["x"], self._last["x"], strict=True)]
        ahead = round(self.latency * rules.TICKS_PER_SECOND)
        return _play(self._now, self._future, screen["seat"], baiter, ahead, moves[0], moves[1])


@jit
def _play(now: Array, future: Array, seat: int, baiter: int, ahead: int, top: int, bottom: int) -> int:
    for _ in range(ahead):
        if not now[0].ended:
            rules.tick(now[0], top, bottom)
    return tactics.play_role(now, future, seat, baiter, _RETREAT, 1)


def load_tactics() -> None:
    """Before any bot connects: compiling in a trial would look like a dead connection."""
    _play(start_of(ZombieEscape(), CONDITIONS["P1"]), ZombieEscape().blank_trials(1), 0, 0, 0, STAY, STAY)
