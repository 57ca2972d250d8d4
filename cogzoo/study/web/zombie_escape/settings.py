"""The study file's table `zombie_escape`."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import PrivateAttr

from cogzoo.data.zombie_conditions import read_condition_list
from cogzoo.envs.picture import Picture
from cogzoo.envs.zombie_escape import rules
from cogzoo.study.match import Match, protocol
from cogzoo.study.web.sections import Amount, Count, Positive, blaming
from cogzoo.study.web.settings import Play, Study
from cogzoo.support.rows import Row
from cogzoo.tasks.zombie_escape import DEFAULT_PARTNER


class Dyads(Play):
    design_keys = ("partner", "agent", "max_trials", "zombie", "catch_radius", "shuffle")
    conditions: Any = "experiment"  # or a file, or whatever the environment's `condition` takes
    shuffle: bool = False
    zombie: str = "nearest"
    catch_radius: float = rules.CATCH_RADIUS
    partner: Literal["human", "agent"] = "human"
    agent: str = DEFAULT_PARTNER
    wait_seconds: Amount = 300
    when_wait_runs_out: Literal["leave", "agent"] = "leave"
    call_seconds: Amount = 20
    announce_seconds: Amount = 4
    countdown_seconds: Amount = 3
    feedback_seconds: Amount = 1.5
    break_every: Count = 5
    break_seconds: Amount = 60
    longest_break_seconds: Amount = 240
    reconnect_seconds: Amount = 90
    max_interruptions: Count = 10
    idle_trials: Positive = 2
    max_trials: Count = 0  # 0 for no limit
    _from_file: list[object] | None = PrivateAttr(None)

    @property
    def uses_agent(self) -> bool:
        return "agent" in (self.partner, self.when_wait_runs_out)

    @property
    def rules(self) -> Row:
        return {"zombie": self.zombie, "catch_radius": self.catch_radius}

    @property
    def people_per_game(self) -> int:
        return 2 if self.partner == "human" else 1

    def prepare(self, task: str, folder: Path, given: Collection[str]) -> None:
        if self.longest_break_seconds <= self.break_seconds:
            raise ValueError("longest_break_seconds must be above break_seconds.")
        if "agent" in given and not self.uses_agent:
            raise ValueError('agent would never play. Add partner = "agent".')
        with blaming("conditions"):
            if isinstance(self.conditions, str) and Path(self.conditions).suffix:
                self._from_file = read_condition_list(folder / self.conditions)
            conditions = self.conditions_for(0)
        Match(conditions, 0, **self.rules)
        with blaming("agent"):
            if self.uses_agent:
                Match(conditions, 0, [self.agent, None], **self.rules).agent_action(0)

    def conditions_for(self, seed: int) -> list[object]:
        """In one dyad's order of play."""
        return protocol(self._from_file or self.conditions, seed, self.shuffle)

    def instructions(self) -> tuple[list[str], Picture]:
        team = Match(["P1"], 0, **self.rules).team
        return team.task.instructions(), team.picture(0, ("you", "partner"), "An example")

    def limits(self) -> list[str]:
        lines = [
            f"Keep this tab open and in view. If you are away or stop playing, you get {self.reconnect_seconds:g} "
            "seconds to come back, and then the study ends.",
            f"If you reload or lose your connection in a trial, it starts again. "
            f"You may do so {self.max_interruptions} times.",
        ]
        if self.partner == "human":
            lines.append(f"You may have to wait up to {self.wait_seconds:g} seconds for a partner.")
        return lines

    def design(self) -> Row:
        return super().design() | {"conditions": self._from_file or self.conditions}

    def shortened(self, trials: int) -> Self:
        return self.model_copy(update={"max_trials": trials})


class DyadStudy(Study):
    table = "zombie_escape"
    zombie_escape: Dyads = Dyads()
