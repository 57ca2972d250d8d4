"""One dyad's Zombie Escape, a tick at a time. The window, the server, its agents and replays all use it."""

from collections.abc import Iterable, Sequence
from typing import cast

import numpy as np

from cogzoo.agents import Agent, Transition, make_agent
from cogzoo.compiled import Array, Record
from cogzoo.envs import SingleEnv
from cogzoo.envs.actions import read_indices
from cogzoo.envs.zombie_escape import CONDITIONS
from cogzoo.envs.zombie_escape.conditions import experiment_order, read_conditions, recordable
from cogzoo.envs.zombie_escape.game import TeamGame
from cogzoo.envs.zombie_escape.replay import LETTERS, actions_of, setting_columns
from cogzoo.randomness import derive_seeds
from cogzoo.support.rows import Row


def protocol(conditions: object, seed: int, shuffle: bool = False) -> list[object]:
    """The conditions in the order of play, as JSON can hold them.

    "experiment" is the dissertation's: practice, then the rest shuffled.
    """
    if conditions == "experiment":
        return [list(CONDITIONS)[index] for index in experiment_order(seed)]
    listed = recordable(read_conditions(conditions))
    return [listed[index] for index in np.random.default_rng(seed).permutation(len(listed))] if shuffle else listed


class Match:
    def __init__(
        self, conditions: object, seed: int, agents: Sequence[str | None] = (None, None), **rules: object
    ) -> None:
        """`rules` are `zombie` and `catch_radius`."""
        self.env = SingleEnv(TeamGame, None, condition=conditions, episode="condition", **rules)
        self.team = cast(TeamGame, self.env.game)
        self.conditions = self.team.task.conditions
        self.seeds = derive_seeds(seed, "evaluation", len(self.conditions) + 2).tolist()
        self.agents: dict[int, Agent] = {
            seat: make_agent(each, self.env.task) for seat, each in enumerate(agents) if each
        }
        for seat, agent in self.agents.items():
            agent.reset([self.seeds[-1 - seat]])
        self.order = self.played = self.successes = 0  # conditions, trials and wins so far
        self._begin_condition()

    @property
    def finished(self) -> bool:
        return self.order == len(self.conditions)

    @property
    def game(self) -> Record:
        return self.env.game.rows[0]

    @property
    def trial(self) -> int:
        return int(self.game["wins"] + self.game["losses"]) + 1

    def _begin_condition(self) -> None:
        if not self.finished:
            self.observations, _ = self.env.reset(seed=self.seeds[self.order], options={"condition_index": self.order})
        self._begin_trial()

    def _begin_trial(self) -> None:
        self.actions: list[tuple[int, int]] = []
        self._first_target, self._number = int(self.game["target"]), self.trial

    def views(self) -> Array:
        return self.observations.reshape(2, 1, -1)

    def agent_action(self, seat: int) -> int:
        return int(read_indices("The agent's actions", self.agents[seat].act(self.views()[seat]), (1,), 3)[0])

    def record(self) -> Row:
        """This trial so far."""
        letters = ["".join(LETTERS[pair[seat]] for pair in self.actions) for seat in range(2)]
        return {
            "condition": self.conditions[self.order].name,
            "order": self.order + 1,
            "trial": self._number,
            "ticks": len(self.actions),
            "first_target": self._first_target,
            "actions_0": letters[0],
            "actions_1": letters[1],
            **setting_columns(self.team.task, self.conditions[self.order]),
        }

    def step(self, actions: tuple[int, int]) -> Row | None:
        """The trial's record, if this tick ends it."""
        before = self.views()
        self.observations, reward, over, _, info = self.env.step(actions)
        self.actions.append(actions)
        for seat, agent in self.agents.items():
            ends = np.array([bool(info)]), np.array([over])
            agent.update(
                Transition(before[seat], np.array([actions[seat]]), np.array([reward]), self.views()[seat], *ends)
            )
        if not info:
            return None
        record = self.record() | {
            "baiter": info["baiter"],
            "intended_baiter": None,
            "success": info["success"],
            "margin": info["margin"],
        }
        self.played += 1
        self.successes += info["success"]
        self.order += over
        if over:
            self._begin_condition()
        else:
            self._begin_trial()
        return record

    def catch_up(self, trials: Iterable[Row]) -> None:
        """Play stored trials again, so that the tallies and the agents' memories are as they were."""
        for trial in trials:
            for tick, actions in enumerate(actions_of(trial)):
                if tick == 0:  # where an agent picks its role
                    for seat in self.agents:
                        self.agent_action(seat)
                self.step(actions)
