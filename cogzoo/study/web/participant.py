"""A participant as the server sees them: a screen to show, a key that is down, and perhaps a connection."""

import asyncio
import json
import secrets
import time
from collections.abc import Awaitable, Callable

from cogzoo.study.schema import ParticipantRow
from cogzoo.support.rows import Row


class Link:
    """One connection. Only the newest screen and frame wait to be sent, so a slow reader costs nothing."""

    def __init__(self) -> None:
        self._waiting: dict[str, str] = {}
        self._ready, self.closed = asyncio.Event(), asyncio.Event()
        self.unanswered = 0  # heartbeats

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
        self.left_at, self.last_seen = time.monotonic(), row["last_seen"]
        self.action: int | None = None  # of the key that is down, in a real-time task
        self.hidden = False
        self.screen: Row = {}
        self.round_trips: list[int] = []  # in ms, during this trial
        self.pings: dict[int, float] = {}
        self.on_note: Callable[[Row], bool] | None = None  # gets a part of the answer to this screen
        self._answer: asyncio.Future[Row] | None = None
        self._until: float | None = None
        self._valid: Callable[[Row], bool] = bool
        self._prompt: Row | None = None

    def connect(self, link: Link, hidden: bool) -> None:
        """A new connection takes over from any other, so one person never plays in two tabs."""
        if self.link:
            text = "The study is now open in another tab or on another device."
            self.link.push("screen", json.dumps({"kind": "refused", "text": text}))
            self.link.closed.set()
        self.link, self.action, self.hidden = link, None, hidden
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

    def show(self, kind: str, seconds: float | None = None, name: str = "", **content: object) -> None:
        """A screen with a `name` is the same one after a restart, so the page keeps what was entered on it."""
        screen_id = f"{self.row['joined']}/{name}" if name else secrets.token_hex(4)
        self.screen = {"kind": kind, "id": screen_id, **content}
        self._until = None if seconds is None else time.monotonic() + seconds
        self._answer = self._prompt = self.on_note = None
        self._send_screen()

    def _send_screen(self) -> None:
        if self.link and self.screen:
            left = {"seconds": max(until - time.monotonic(), 0)} if (until := self._until) else {}
            self.link.push("screen", json.dumps(self.screen | left))

    def ask(
        self,
        kind: str,
        valid: Callable[[Row], bool] = bool,
        seconds: float | None = None,
        name: str = "",
        **content: object,
    ) -> asyncio.Future[Row]:
        """Show a screen. The future holds the first valid answer to it."""
        self.show(kind, seconds, name, **content)
        self._answer, self._valid = asyncio.get_running_loop().create_future(), valid
        return self._answer

    def prompt(self, kind: str, seconds: float | None = None, **content: object) -> bool:
        """For a loop that polls: keeps this screen up, and is true once when it has been answered."""
        if self._prompt != {"kind": kind, **content}:
            self.ask(kind, bool, seconds, "", **content)
            self._prompt = {"kind": kind, **content}
        answered = bool(self._answer and self._answer.done())
        if answered:
            self._prompt = None
        return answered

    def note(self, message: Row) -> bool:
        """False if it is malformed."""
        if self.on_note is None or message.get("screen") != self.screen["id"]:
            return True
        return self.on_note(message)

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
