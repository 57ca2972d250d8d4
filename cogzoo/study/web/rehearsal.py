"""Trying a study with bots, on a server of its own on loopback."""

import asyncio
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
from websockets.exceptions import WebSocketException

from cogzoo import checks
from cogzoo.study.web.bots import Bot
from cogzoo.study.web.limits import allow_connections
from cogzoo.study.web.procedure import procedure_for, read_design
from cogzoo.support.rows import Row

MAX_DYADS = 1500
_ARRIVALS_A_SECOND = 100


@contextmanager
def own_server(study: str | Path, database: Path, *options: object) -> Iterator[tuple[Row, subprocess.Popen]]:
    command = [sys.executable, "-m", "cogzoo", "serve", study, "--database", database, "--json", "--port", 0, *options]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            if not (process.stdout and (line := process.stdout.readline())):
                raise OSError("The study's server did not start.")
            yield json.loads(line)[0], process
        finally:
            process.terminate()
            process.wait()  # after Ctrl-C, `with` would not, and the database would be deleted under the server


def read_status(server: Row) -> Row:
    request = Request(server["url"] + "status", headers={"Authorization": "Bearer " + server["live"].partition("#")[2]})
    with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
        return json.load(response)


def rehearse(
    study: str | Path,
    dyads: int,
    trials: int,
    latency_ms: float,
    seed: int,
    database: Path | None,
    advance: Callable[[float], None],
) -> Row:
    """`dyads` games in each arm. One without a human partner has one bot."""
    if database and database.exists():
        raise FileExistsError(f"{database} exists, and bots must not mix with people. Choose a new --database.")
    design = read_design(study)
    checks.whole("dyads", dyads, 1, MAX_DYADS // len(design.blocks))
    bot_class = procedure_for(design.study.task).bot_class
    arms = [arm for _ in range(dyads) for arm in design.blocks for _ in range(design.people_per_game(arm))]
    if (room := allow_connections(len(arms))) < len(arms):
        raise OSError(f"The limit on open files leaves room for {room} bots, not {len(arms)}. `ulimit -Hn` sets it.")
    bot_class.prepare()
    with (
        tempfile.TemporaryDirectory() as folder,
        own_server(study, database or Path(folder, "study.sqlite"), "--rehearsal-trials", trials) as (server, _),
    ):
        bots = [
            bot_class(server["url"], design.study, f"bot{index}", latency_ms / 1000, seed + index, arm)
            for index, arm in enumerate(arms)
        ]

        async def take_part(index: int, bot: Bot) -> str:
            await asyncio.sleep(index / _ARRIVALS_A_SECOND)
            try:
                return (await bot.run()).get("outcome", "cut off")
            except OSError, WebSocketException:
                return "cut off"
            finally:
                advance(dyads / len(bots))

        async def everyone() -> list[str]:
            return await asyncio.gather(*(take_part(*each) for each in enumerate(bots)))

        outcomes, status = Counter(asyncio.run(everyone())), read_status(server)
    shared = sum(each["trials"] for each in status["participants"]) - status["trials_stored"]  # seen by two bots
    gaps, played = np.concatenate([bot.frame_gaps for bot in bots]), sum(bot.played for bot in bots)
    marked = sum(bot.marked for bot in bots)
    return {
        "arms": len(design.study.arms) or None,
        "dyads": dyads,
        "bots": len(bots),
        "pages": len(set.union(*(bot.pages for bot in bots))),
        "trials_played": played - shared,
        "trials_stored": status["trials_stored"],
        "answers_stored": status["answers_stored"] if design.study.questionnaires else None,
        "tick_late_p99_ms": status["tick_late_p99_ms"],
        "frames_a_second": 1 / gaps.mean() if len(gaps) else None,
        "success_rate": sum(bot.wins for bot in bots) / marked if marked else None,
        "outcomes": ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()),
    }
