"""The web server: the page, its socket and images, and the experimenter's live view."""

import gc
import secrets
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from cogzoo.study.store import Store, change
from cogzoo.study.web import live, study_path
from cogzoo.study.web.connection import MAX_MESSAGE_BYTES, attend
from cogzoo.study.web.coordinator import Coordinator
from cogzoo.study.web.identity import describe
from cogzoo.study.web.limits import allow_connections
from cogzoo.study.web.markup import IMAGE_TYPES
from cogzoo.study.web.procedure import read_design
from cogzoo.support.notices import notify
from cogzoo.support.rows import Row

MAX_CONNECTIONS = 4000
_STATIC = Path(__file__).with_name("static")
_HEADERS = [
    ("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-cache"),
]


def make_app(coordinator: Coordinator) -> Starlette:
    running = coordinator.running

    async def play(socket: WebSocket) -> None:
        await attend(socket, coordinator)

    def check_token(request: Request) -> None:
        given, token = request.headers.get("authorization", ""), coordinator.store.about["token"]
        if not secrets.compare_digest(given.encode(), f"Bearer {token}".encode()):
            raise HTTPException(401, "Open the link that `cogzoo serve` printed.")

    async def status(request: Request) -> Response:
        check_token(request)
        return JSONResponse(await live.status(running, coordinator.procedure))

    async def act(request: Request) -> Response:
        check_token(request)
        rows = await running.store.participants("id = ?", str(request.path_params["id"]))
        match rows, request.path_params["action"]:
            case [row], "close":
                await running.close_out(row)
            case [row], "paid" | "unpaid" as action if row["outcome"]:
                await running.store.commit(
                    change("participants", row["id"], paid=row["bonus"] if action == "paid" else None)
                )
            case _:
                raise HTTPException(404)
        return Response(status_code=204)

    async def image(request: Request) -> Response:
        if (name := request.path_params["name"]) not in running.design.markup.images:
            raise HTTPException(404)
        return Response(running.design.markup.images[name], media_type=IMAGE_TYPES[Path(name).suffix])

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
            Route("/participants/{id:int}/{action}", act, methods=["POST"]),
            Route("/images/{name}", image),
            Route("/procedure.js", script),
            Mount("/", pages),
        ],
        lifespan=lifespan,
    )


def serve(
    name: str, database: Path, host: str, port: int, ready: Callable[[Row], None], rehearsal_trials: int = 0
) -> None:
    """Runs until it is stopped. `ready` gets the addresses; port 0 picks a free one."""
    design = read_design(name, rehearsal_trials)
    if design.study.questions and design.study.check_attempts < 2:
        notify("Prolific asks for at least two tries at a comprehension check, and check_attempts is 1.")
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
    coordinator = Coordinator(design, Store(database, partial(describe, design, study_path(name), database)))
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
        ws_ping_interval=None,  # a page cannot see these, so `connection` has its own
        limit_concurrency=connections,
        timeout_graceful_shutdown=2,
        headers=_HEADERS,
    )
    uvicorn.Server(config).run([listener])
