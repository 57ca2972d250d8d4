"""Each agent lives in processes of its own, where a slow or failing one holds up neither the server nor another."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.managers import BaseManager
from typing import Any, NamedTuple

from joblib import cpu_count

from cogzoo.envs.zombie_escape import STAY
from cogzoo.study.match import Match
from cogzoo.support.rows import Row

PATIENCE = 20.0  # seconds for which an agent may keep its partner waiting
MOST_PROCESSES = 4  # for one agent, and no more than there are cores


class Seat(NamedTuple):
    agent: str
    seat: int
    conditions: list[object]
    seed: int
    rules: Row
    played: list[Row]


class _Seated:
    """Follows the server's game in a copy of it, so only actions cross between the processes."""

    def __init__(self, seat: Seat) -> None:
        agents = [None, seat.agent] if seat.seat else [seat.agent, None]
        self.match, self.seat = Match(seat.conditions, seat.seed, agents, **seat.rules), seat.seat
        self.match.catch_up(seat.played)

    def advance(self, ticks: list[tuple[int, int]]) -> int:
        for actions in ticks:
            self.match.step(actions)
        return self.match.agent_action(self.seat)


class _Manager(BaseManager):
    pass


_Manager.register("Seated", _Seated)


def _live_with_the_server(agent: str) -> None:
    def watch() -> None:
        if server := multiprocessing.parent_process():
            server.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    _Seated(Seat(agent, 0, ["P1"], 0, {}, [])).advance([(STAY, STAY)])  # loads compiled code before anyone waits for it


class _Host:
    """One process, which starts when it is first needed, and again if an agent takes it down."""

    def __init__(self, agent: str) -> None:
        self.agent, self._starting = agent, threading.Lock()
        self._manager: Any = None
        self.partners: set[AgentPartner] = set()

    def start(self) -> None:
        with self._starting:
            if self._manager is None or not self._manager._process.is_alive():
                manager = _Manager(ctx=multiprocessing.get_context("spawn"))
                manager.start(_live_with_the_server, (self.agent,))
                self._manager = manager

    def seat(self, seat: Seat) -> _Seated:
        self.start()
        return self._manager.Seated(seat)

    def close(self) -> None:
        if self._manager:
            self._manager.shutdown()


class AgentHosts:
    def __init__(self, agents: Iterable[str]) -> None:
        self._hosts: dict[str, list[_Host]] = {}
        for agent in agents:
            self.least_busy(agent).start()

    def least_busy(self, agent: str) -> _Host:
        hosts = self._hosts.setdefault(agent, [_Host(agent) for _ in range(min(cpu_count(), MOST_PROCESSES))])
        return min(hosts, key=lambda host: len(host.partners))

    def close(self) -> None:
        for hosts in self._hosts.values():
            for host in hosts:
                host.close()


class AgentFailed(Exception):
    pass


class AgentPartner:
    """`action` is the agent's latest choice. While it is still thinking, that key stays down."""

    def __init__(self, hosts: AgentHosts, seat: Seat) -> None:
        self._thread, self._host = ThreadPoolExecutor(1), hosts.least_busy(seat.agent)
        self._host.partners.add(self)
        self._seat = self._thread.submit(self._host.seat, seat)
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
        self._host.partners.discard(self)
        self._thread.shutdown(wait=False, cancel_futures=True)
