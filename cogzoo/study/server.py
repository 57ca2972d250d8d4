"""The web server: the page, its one socket, and the experimenter's live view."""

import asyncio
import gc
import json
import secrets
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from cogzoo.envs.zombie_escape import STAY
from cogzoo.study.guide import Guide, Refused
from cogzoo.study.participant import Link, Participant
from cogzoo.study.settings import Study
from cogzoo.support.rows import Row

MAX_MESSAGE_BYTES = 16_384
MESSAGES_A_SECOND, BURST = 60, 120
MAX_CONNECTIONS = 4000
HELLO_SECONDS = 10
_HEADERS = [
    ("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-cache"),
]


class _Misbehaving(Exception):
    pass


async def _receive(socket: WebSocket) -> Row:
    try:
        message = json.loads(await socket.receive_text())
    except (ValueError, KeyError, TypeError, RecursionError):
        raise _Misbehaving from None
    if not isinstance(message, dict):
        raise _Misbehaving
    return message


async def _listen(socket: WebSocket, guide: Guide, person: Participant, link: Link) -> None:
    allowance, last = float(BURST), time.monotonic()
    while True:
        message, now = await _receive(socket), time.monotonic()
        allowance, last = min(allowance + (now - last) * MESSAGES_A_SECOND, BURST) - 1, now
        if person.link is not link:
            return
        if allowance < 0 or not _handle(guide, person, message):
            raise _Misbehaving


def _handle(guide: Guide, person: Participant, message: Row) -> bool:
    """A message names no seat or person: it can act only for the connection that it came on."""
    kind, value = message.get("type"), message.get("value")
    if kind == "answer":
        return person.answer(message)
    if kind == "move" and type(value) is int and 0 <= value <= 2:
        person.action = STAY if person.hidden else value
    elif kind == "pong" and type(value) is int:
        person.pong(value)
    elif kind == "hidden" and type(value) is bool:
        person.hidden, person.action = value, STAY
        guide.log(person, "hidden" if value else "visible")
    else:
        return False
    return True


async def _attend(socket: WebSocket, guide: Guide) -> None:
    person, link = await guide.join(await asyncio.wait_for(_receive(socket), HELLO_SECONDS)), Link()
    person.connect(link)
    guide.log(person, "connected")
    work = (_listen(socket, guide, person, link), link.pump(socket.send_text), link.closed.wait())
    tasks = [asyncio.create_task(each) for each in work]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        person.disconnect(link)
        for task in tasks:
            task.cancel()
        ends = await asyncio.gather(*tasks, return_exceptions=True)
        guide.log(person, "cut off for a bad message" if isinstance(ends[0], _Misbehaving) else "disconnected")


def make_app(guide: Guide) -> Starlette:
    async def play(socket: WebSocket) -> None:
        await socket.accept()
        with suppress(WebSocketDisconnect, TimeoutError, _Misbehaving, RuntimeError):
            try:
                await _attend(socket, guide)
            except Refused as refusal:
                await socket.send_json({"kind": "refused", "text": str(refusal)})
            await asyncio.wait_for(socket.close(), 1)

    async def status(request: Request) -> Response:
        if not secrets.compare_digest(
            request.headers.get("authorization", "").encode(), f"Bearer {guide.about['token']}".encode()
        ):
            return JSONResponse({"error": "Open the link that `cogzoo serve` printed."}, 401)
        return JSONResponse(await guide.status())

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        await guide.start()
        gc.freeze()  # what is loaded by now stays, so that collecting garbage never costs a tick
        yield
        await guide.close()

    pages = StaticFiles(directory=Path(__file__).with_name("static"), html=True)
    return Starlette(
        routes=[WebSocketRoute("/play", play), Route("/status", status), Mount("/", pages)], lifespan=lifespan
    )


def serve(study: Study, database: Path, host: str, port: int, ready: Callable[[dict[str, Any]], None]) -> None:
    """Runs until it is stopped. `ready` gets the addresses; port 0 picks a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise OSError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    guide = Guide(study, database)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    ready(
        {"url": url, "live": f"{url}live.html#{guide.about['token']}", "database": str(database), "codes": guide.codes}
    )
    config = uvicorn.Config(
        make_app(guide),
        log_level="warning",
        ws="websockets-sansio",
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        ws_ping_interval=10,
        ws_ping_timeout=20,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=2,
        headers=_HEADERS,
    )
    uvicorn.Server(config).run([listener])
