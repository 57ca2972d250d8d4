"""A participant as the server sees them: a screen to show, a key that is down, and perhaps a connection."""

import asyncio
import json
import secrets
import time
from collections.abc import Awaitable, Callable

from cogzoo.study.store import ParticipantRow
from cogzoo.support.rows import Row


class Link:
    """One connection. Only the newest screen and frame wait to be sent, so a slow reader costs nothing."""

    def __init__(self) -> None:
        self._waiting: dict[str, str] = {}
        self._ready, self.closed = asyncio.Event(), asyncio.Event()

    def push(self, kind: str, text: str) -> None:
        if kind == "screen":
            self._waiting.clear()
        self._waiting[kind] = text
        self._ready.set()

    async def pump(self, send: Callable[[str], Awaitable[None]]) -> None:
        while await self._ready.wait():
            self._ready.clear()
            while self._waiting:
                await send(self._waiting.pop(next(iter(self._waiting))))


class Participant:
    def __init__(self, row: ParticipantRow) -> None:
        self.row, self.id = row, row["id"]
        self.link: Link | None = None
        self.connections, self.left_at = 0, time.monotonic()
        self.action: int | None = None  # of the key that is down, in a real-time task
        self.hidden = False
        self.screen: Row = {"kind": "message", "text": "One moment...", "id": ""}
        self.round_trips: list[int] = []  # in ms, during this trial
        self.pings: dict[int, float] = {}
        self._answer: asyncio.Future[Row] | None = None
        self._until: float | None = None
        self._valid: Callable[[Row], bool] = bool

    def connect(self, link: Link) -> None:
        """A new connection takes over from any other, so one person never plays in two tabs."""
        if self.link:
            self.link.push("screen", json.dumps({"kind": "refused", "text": "The study is now open in another tab."}))
            self.link.closed.set()
        self.link, self.action, self.hidden = link, None, False
        self.connections += 1
        self._send_screen()

    def disconnect(self, link: Link) -> None:
        link.closed.set()
        if self.link is link:
            self.link, self.action, self.left_at = None, None, time.monotonic()

    @property
    def connection_state(self) -> str:
        if not self.link:
            return "offline"
        return "hidden tab" if self.hidden else "online"

    def show(self, kind: str, seconds: float | None = None, **content: object) -> None:
        self.screen = {"kind": kind, "id": secrets.token_hex(4), **content}
        self._until, self._answer = seconds and time.monotonic() + seconds, None
        self._send_screen()

    def _send_screen(self) -> None:
        if self.link:
            left = {"seconds": max(until - time.monotonic(), 0)} if (until := self._until) else {}
            self.link.push("screen", json.dumps(self.screen | left))

    def ask(
        self, kind: str, valid: Callable[[Row], bool] = bool, seconds: float | None = None, **content: object
    ) -> asyncio.Future[Row]:
        """Show a screen. The future holds the first valid answer to it."""
        self.show(kind, seconds, **content)
        self._answer, self._valid = asyncio.get_running_loop().create_future(), valid
        return self._answer

    def answer(self, message: Row) -> bool:
        """False if it is malformed. A late or repeated answer is no fault, and is ignored."""
        if self._answer is None or self._answer.done() or message.get("screen") != self.screen["id"]:
            return True
        if valid := self._valid(message):
            self._answer.set_result(message)
        return valid

    def pong(self, tick: int) -> None:
        if (sent := self.pings.get(tick)) is not None:
            self.pings = {later: at for later, at in self.pings.items() if later > tick}  # frames can be skipped
            self.round_trips.append(round(1000 * (time.monotonic() - sent)))
