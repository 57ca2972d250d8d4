"""The study file's table `zombie_escape`."""

from typing import Any, Literal, Self

from cogzoo.envs import Task
from cogzoo.envs.zombie_escape import CONDITIONS, ZombieEscape
from cogzoo.study.match import Match, protocol
from cogzoo.study.web.settings import Amount, Count, Section, Study, blaming
from cogzoo.tasks.zombie_escape import DEFAULT_PARTNER


class Dyads(Section):
    conditions: Any = "experiment"  # or whatever the environment's `condition` takes
    partner: Literal["human", "agent"] = "human"
    agent: str = DEFAULT_PARTNER
    wait_seconds: Amount = 300
    when_wait_runs_out: Literal["leave", "agent"] = "leave"
    announce_seconds: Amount = 4
    countdown_seconds: Amount = 3
    feedback_seconds: Amount = 1.5
    break_every: Count = 5
    break_seconds: Amount = 60
    longest_break_seconds: Amount = 240
    reconnect_seconds: Amount = 90
    max_interruptions: Count = 10
    max_trials: Count = 0  # 0 for no limit

    @property
    def uses_agent(self) -> bool:
        return "agent" in (self.partner, self.when_wait_runs_out)


class DyadStudy(Study):
    zombie_escape: Dyads = Dyads()

    def check(self) -> None:
        super().check()
        dyads = self.zombie_escape
        if dyads.longest_break_seconds <= dyads.break_seconds:
            raise ValueError("zombie_escape.longest_break_seconds must be above break_seconds.")
        with blaming("zombie_escape.conditions"):
            names = [each.name for each in Match(protocol(dyads.conditions, 0), 0).conditions]
            if len(set(names)) < len(names) or not set(names) <= CONDITIONS.keys():
                raise ValueError("List each of P1, P2 and 1 to 18 at most once.")
        with blaming("zombie_escape.agent"):
            if dyads.uses_agent:
                Match(names, 0, [dyads.agent, None]).agent_action(0)

    def played_task(self) -> Task:
        return ZombieEscape(episode="condition")

    def design_keys(self) -> list[str]:
        return [f"zombie_escape.{name}" for name in ("conditions", "partner", "agent", "max_trials")]

    def shortened(self, trials: int) -> Self:
        return self.model_copy(update={"zombie_escape": self.zombie_escape.model_copy(update={"max_trials": trials})})

    @property
    def people_per_game(self) -> int:
        return 2 if self.zombie_escape.partner == "human" else 1
