"""The web server: the page, its one socket, and the experimenter's live view."""

import asyncio
import gc
import json
import secrets
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from cogzoo.study.store import Store
from cogzoo.study.web import study_path
from cogzoo.study.web.coordinator import Coordinator, Refused
from cogzoo.study.web.identity import describe
from cogzoo.study.web.limits import allow_connections
from cogzoo.study.web.participant import Link, Participant
from cogzoo.study.web.procedure import read_settings
from cogzoo.support.notices import notify
from cogzoo.support.rows import Row

MAX_MESSAGE_BYTES = 16_384
MESSAGES_A_SECOND, BURST = 60, 120
MAX_CONNECTIONS = 4000
HELLO_SECONDS = 10
_STATIC = Path(__file__).with_name("static")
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


async def _listen(socket: WebSocket, coordinator: Coordinator, person: Participant, link: Link) -> None:
    allowance, last = float(BURST), time.monotonic()
    while True:
        message, now = await _receive(socket), time.monotonic()
        allowance, last = min(allowance + (now - last) * MESSAGES_A_SECOND, BURST) - 1, now
        if person.link is not link:
            return
        if allowance < 0 or not _handle(coordinator, person, message):
            raise _Misbehaving


def _handle(coordinator: Coordinator, person: Participant, message: Row) -> bool:
    """A message names no seat or person: it can act only for the connection that it came on."""
    kind, value = message.get("type"), message.get("value")
    if kind == "answer":
        return person.answer(message)
    if kind == "move" and type(value) is int and 0 <= value < coordinator.n_actions:
        person.action = None if person.hidden else value
    elif kind == "pong" and type(value) is int:
        person.pong(value)
    elif kind == "hidden" and type(value) is bool:
        person.hidden, person.action = value, None
        coordinator.running.log(person, "hidden" if value else "visible")
    else:
        return False
    return True


async def _attend(socket: WebSocket, coordinator: Coordinator) -> None:
    person, link = await coordinator.join(await asyncio.wait_for(_receive(socket), HELLO_SECONDS)), Link()
    person.connect(link)
    coordinator.running.log(person, "connected")
    work = (_listen(socket, coordinator, person, link), link.pump(socket.send_text), link.closed.wait())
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


def make_app(coordinator: Coordinator) -> Starlette:
    async def play(socket: WebSocket) -> None:
        await socket.accept()
        with suppress(WebSocketDisconnect, TimeoutError, _Misbehaving, RuntimeError):
            try:
                await _attend(socket, coordinator)
            except Refused as refusal:
                await socket.send_json({"kind": "refused", "text": str(refusal)})
            await asyncio.wait_for(socket.close(), 1)

    async def status(request: Request) -> Response:
        if not secrets.compare_digest(
            request.headers.get("authorization", "").encode(), f"Bearer {coordinator.store.about['token']}".encode()
        ):
            return JSONResponse({"error": "Open the link that `cogzoo serve` printed."}, 401)
        return JSONResponse(await coordinator.status())

    async def script(request: Request) -> Response:
        return FileResponse(_STATIC / coordinator.procedure.script)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        await coordinator.start()
        gc.freeze()  # what is loaded by now stays, so that collecting garbage never costs a tick
        yield
        await coordinator.close()

    pages = StaticFiles(directory=_STATIC, html=True)
    return Starlette(
        routes=[
            WebSocketRoute("/play", play),
            Route("/status", status),
            Route("/procedure.js", script),
            Mount("/", pages),
        ],
        lifespan=lifespan,
    )


def serve(
    name: str, database: Path, host: str, port: int, ready: Callable[[Row], None], rehearsal_trials: int = 0
) -> None:
    """Runs until it is stopped. `ready` gets the addresses; port 0 picks a free one."""
    study = read_settings(name)
    if rehearsal_trials:
        study = study.shortened(rehearsal_trials)
    connections = allow_connections(MAX_CONNECTIONS)
    if connections < MAX_CONNECTIONS:
        notify(f"The limit on open files leaves room for {connections:,} connections at once. `ulimit -Hn` sets it.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise OSError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    coordinator = Coordinator(
        study, Store(database, partial(describe, study, study_path(name), database, bool(rehearsal_trials)))
    )
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    ready(
        {
            "url": url,
            "live": f"{url}live.html#{coordinator.store.about['token']}",
            "database": str(database),
            "codes": coordinator.running.codes,
        }
    )
    config = uvicorn.Config(
        make_app(coordinator),
        log_level="warning",
        ws="websockets-sansio",
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        ws_ping_interval=10,
        ws_ping_timeout=20,
        limit_concurrency=connections,
        timeout_graceful_shutdown=2,
        headers=_HEADERS,
    )
    uvicorn.Server(config).run([listener])
