"""A bot that plays Zombie Escape from the frames that a page gets."""

import time

from cogzoo.compiled import Array, jit
from cogzoo.envs.zombie_escape import CONDITIONS, STAY, ZombieEscape, rules
from cogzoo.envs.zombie_escape.control import tactics
from cogzoo.envs.zombie_escape.control.solver import start_of
from cogzoo.study.web.bots import Bot
from cogzoo.support.rows import Row

_RETREAT = 4.0  # ticks


class DyadBot(Bot):
    @classmethod
    def prepare(cls) -> None:
        """Compiling in a trial would look like a dead connection."""
        _play(start_of(ZombieEscape(), CONDITIONS["P1"]), ZombieEscape().blank_trials(1), 0, 0, 0, STAY, STAY)

    async def on_screen(self, screen: Row) -> None:
        if screen["kind"] == "feedback":
            self.played += 1
            self.marked += 1
            self.wins += screen["success"]
        elif screen["kind"] == "trial":
            self._now, self._future = ZombieEscape().blank_trials(1), ZombieEscape().blank_trials(1)
            self._last, self._last_at, self._action = screen["frame"], 0.0, -1
            await self.on_frame(screen["frame"])
        else:
            await super().on_screen(screen)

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
