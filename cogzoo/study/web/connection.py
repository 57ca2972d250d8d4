"""One page's socket: what it may send, and noticing when it has gone silent."""

import asyncio
import json
import time
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from cogzoo.study.web.coordinator import Coordinator
from cogzoo.study.web.joining import Refused
from cogzoo.study.web.participant import Link, Participant
from cogzoo.support.rows import Row

MAX_MESSAGE_BYTES = 16_384
MESSAGES_A_SECOND, BURST = 60, 120
HELLO_SECONDS = 10
MOST_UNANSWERED = 10  # heartbeats, one a second. Counted and not timed, so that a stall of the server's drops nobody
_HEARTBEAT = json.dumps({"kind": "heartbeat"})


class _Misbehaving(Exception):
    pass


async def attend(socket: WebSocket, coordinator: Coordinator) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect, TimeoutError, _Misbehaving, RuntimeError):
        try:
            await _converse(socket, coordinator)
        except Refused as refusal:
            await socket.send_json({"kind": "refused", "text": str(refusal)})
        await asyncio.wait_for(socket.close(), 1)


async def _converse(socket: WebSocket, coordinator: Coordinator) -> None:
    hello = await asyncio.wait_for(_receive(socket), HELLO_SECONDS)
    person, link = await coordinator.join(hello), Link()
    person.connect(link, hidden=hello.get("hidden") is True)
    coordinator.running.log(person, "connected while hidden" if person.hidden else "connected")
    work = (_listen(socket, coordinator, person, link), link.pump(socket.send_text), link.closed.wait(), _beat(link))
    tasks = [asyncio.create_task(each) for each in work]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        person.disconnect(link)
        for task in tasks:
            task.cancel()
        ends = await asyncio.gather(*tasks, return_exceptions=True)
        coordinator.running.log(
            person, "cut off for a bad message" if isinstance(ends[0], _Misbehaving) else "disconnected"
        )


async def _beat(link: Link) -> None:
    """Returns once the page no longer answers."""
    while link.unanswered < MOST_UNANSWERED:
        await asyncio.sleep(1)
        link.unanswered += 1
        link.push("heartbeat", _HEARTBEAT)


async def _receive(socket: WebSocket) -> Row:
    try:
        message = json.loads(await socket.receive_text())
    except ValueError, KeyError, TypeError, RecursionError:
        raise _Misbehaving from None
    if not isinstance(message, dict):
        raise _Misbehaving
    return message


async def _listen(socket: WebSocket, coordinator: Coordinator, person: Participant, link: Link) -> None:
    allowance, last = float(BURST), time.monotonic()
    while True:
        message, now = await _receive(socket), time.monotonic()
        allowance, last = min(allowance + (now - last) * MESSAGES_A_SECOND, BURST) - 1, now
        link.unanswered = 0
        if person.link is not link:
            return
        if allowance < 0 or not _handle(coordinator, person, message):
            raise _Misbehaving


def _handle(coordinator: Coordinator, person: Participant, message: Row) -> bool:
    """A message names no seat or person: it can act only for the connection that it came on."""
    kind, value = message.get("type"), message.get("value")
    if kind in ("answer", "move"):
        person.last_seen = time.time()
    if kind == "answer":
        return person.answer(message)
    if kind == "note":
        return person.note(message)
    if kind == "move" and type(value) is int and 0 <= value < coordinator.procedure.n_held_actions:
        person.action = None if person.hidden else value
    elif kind == "pong" and type(value) is int:
        person.pong(value)
    elif kind == "hidden" and type(value) is bool:
        person.hidden, person.action = value, None
        coordinator.running.log(person, "hidden" if value else "visible")
    else:
        return kind == "heartbeat"
    return True
