"""Agent partners live in a process of their own, where a slow or failing one cannot hold up the server."""

import asyncio
import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.managers import BaseManager
from typing import Any

from cogzoo.envs.zombie_escape import STAY
from cogzoo.study.match import Match
from cogzoo.support.rows import Row

PATIENCE = 20.0  # seconds for which an agent may keep its partner waiting


class _Seat:
    """Follows the server's game in a copy of it, so only actions cross between the processes."""

    def __init__(self, conditions: list[str], seed: int, agent: str, seat: int, played: list[Row]) -> None:
        self.match, self.seat = Match(conditions, seed, [None, agent] if seat else [agent, None]), seat
        self.match.catch_up(played)

    def advance(self, ticks: list[tuple[int, int]]) -> int:
        for actions in ticks:
            self.match.step(actions)
        return self.match.agent_action(self.seat)


class _Manager(BaseManager):
    pass


_Manager.register("Seat", _Seat)


def _live_with_the_server(agent: str) -> None:
    def watch() -> None:
        if server := multiprocessing.parent_process():
            server.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    _Seat(["P1"], 0, agent, 0, []).advance([(STAY, STAY)])  # loads the compiled code before anyone waits for it


class AgentHost:
    def __init__(self, agent: str) -> None:
        self.agent, self._starting = agent, threading.Lock()
        self._start()

    def _start(self) -> None:
        self._manager: Any = _Manager(ctx=multiprocessing.get_context("spawn"))
        self._manager.start(_live_with_the_server, (self.agent,))

    def seat(self, *arguments: object) -> _Seat:
        with self._starting:
            if not multiprocessing.active_children():  # an agent took the whole process down
                self._start()
        return self._manager.Seat(*arguments)

    def close(self) -> None:
        self._manager.shutdown()


class AgentFailed(Exception):
    pass


class AgentPartner:
    """`action` is the agent's latest choice. While it is still thinking, that key stays down."""

    def __init__(self, host: AgentHost, *arguments: object) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._seat = self._thread.submit(host.seat, *arguments)
        self._unsent: list[tuple[int, int]] = []
        self._call: Future[int] = Future()
        self.action, self.late_ticks = STAY, 0

    def _send(self) -> None:
        ticks, self._unsent = self._unsent, []
        self._call = self._thread.submit(lambda: self._seat.result().advance(ticks))

    async def begin(self) -> None:
        self._send()
        try:
            self.action = await asyncio.wait_for(asyncio.wrap_future(self._call), PATIENCE)
            self.late_ticks = 0
        except Exception as error:
            raise AgentFailed(repr(error)) from error

    def poll(self) -> int:
        if not self._call.done():
            self.late_ticks += 1
        elif error := self._call.exception():
            raise AgentFailed(repr(error)) from error
        else:
            self.action = self._call.result()
        return self.action

    def tell(self, actions: tuple[int, int], trial_ended: bool) -> None:
        self._unsent.append(actions)
        if self._call.done() and not self._call.exception() and not trial_ended:
            self._send()

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
