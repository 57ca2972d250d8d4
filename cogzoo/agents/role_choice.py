"""Choosing the baiter: by a model of people, or as well as we know how."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from cogzoo.agents.base import Agent, Transition
from cogzoo.agents.loop import run
from cogzoo.agents.model_agent import HistoryAgent, ModelAgent, require_kind
from cogzoo.compiled import Array, jit
from cogzoo.envs import Task
from cogzoo.envs.role_choice import Feature, RoleChoice
from cogzoo.envs.zombie_escape import Condition
from cogzoo.envs.zombie_escape.observation import UNIT
from cogzoo.models import Model
from cogzoo.models.parameters import Parameters
from cogzoo.models.roles import HISTORY_FIELDS, RoleModel, forget, learn
from cogzoo.models.tables import reads_tables
from cogzoo.support.rows import Row


class Chooser[ModelT](ModelAgent[ModelT]):
    """Chooses the baiter before each trial: as an agent of RoleChoice, or inside a simulated person."""

    @abstractmethod
    def draw_baiters(self, rows: Array, uniform: Array) -> Array: ...

    @abstractmethod
    def remember(self, transition: Transition, top_baited: Array, observed_margins: Array) -> None: ...

    def act(self, observations: Array) -> Array:
        return self.draw_baiters(np.arange(len(self.checked(observations))), self.uniform())

    def update(self, transition: Transition) -> None:
        transition = self.checked_transition(transition)
        seen = transition.next_observations
        self.remember(transition, seen[:, Feature.LAST_BAITER] > 0, seen[:, Feature.LAST_MARGIN])


class RoleChooser(Chooser[RoleModel]):
    """Chooses the baiter from the scored baiters and margins of this condition."""

    remembers = (*ModelAgent.remembers, *HISTORY_FIELDS)

    def p_baiter(self, rows: Array, baiters: Array) -> Array:
        chances = np.empty(len(rows))
        for model, part in self.groups(rows):
            chances[part] = model.p_baiter(self.memory[rows[part]], baiters[part])
        return chances

    def draw_baiters(self, rows: Array, uniform: Array) -> Array:
        return np.where(uniform < self.p_baiter(rows, np.zeros(len(rows), np.int64)), 0, 1)

    def log_prob(self, observations: Array, actions: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(self.p_baiter(np.arange(len(actions)), np.asarray(actions)))

    def remember(self, transition: Transition, top_baited: Array, observed_margins: Array) -> None:
        _remember(self.memory, transition.trial_ended, transition.episode_ended, top_baited, observed_margins)


@jit
def _remember(memory: Array, trial_ended: Array, episode_ended: Array, top_baited: Array, margins: Array) -> None:
    for row in range(len(memory)):
        if episode_ended[row]:
            forget(memory[row])
        elif trial_ended[row]:
            learn(memory[row], 0 if top_baited[row] else 1, np.float64(margins[row]) * 4 * UNIT)


class TableChooser(HistoryAgent, Chooser[Model]):
    """The same for a user's model of a table, which has `order`, `trial`, `baiter`, `success` and `margin`."""

    remembers = (*ModelAgent.remembers, ("conditions", "i8"), ("trials", "i8"))  # those finished

    def _trial(self, row: int, baiter: int, margin: float) -> Row:
        where = {"order": int(self.memory["conditions"][row]) + 1, "trial": int(self.memory["trials"][row]) + 1}
        return where | {"baiter": baiter, "success": margin <= 0, "margin": margin}

    def draw_baiters(self, rows: Array, uniform: Array) -> Array:
        baiters = np.zeros(len(rows), np.int64)
        for index, row in enumerate(rows.tolist()):
            baiters[index] = self.next_response(row, self._trial(row, 0, 0.0), 2, uniform[index])
        return baiters

    def remember(self, transition: Transition, top_baited: Array, observed_margins: Array) -> None:
        for row in np.flatnonzero(transition.trial_ended).tolist():
            self.histories[row].append(
                self._trial(row, int(not top_baited[row]), float(observed_margins[row]) * 4 * UNIT)
            )
        self.memory["trials"] = np.where(transition.episode_ended, 0, self.memory["trials"] + transition.trial_ended)
        self.memory["conditions"] += transition.episode_ended


def chooser_of(task: Task, models: Sequence[Any], per_seat: bool = False) -> Chooser:
    if reads_tables(models[0]):
        return TableChooser(task, models, per_seat)
    require_kind(type(models[0]), RoleModel, task)
    return RoleChooser(task, models, per_seat)


def model_agent(
    task: RoleChoice, model_class: type[RoleModel], people: Sequence[Parameters], arguments: Mapping[str, object]
) -> Agent:
    return chooser_of(task, [model_class.named({**each, **arguments}) for each in people])


class Always(Agent):
    def __init__(self, task: RoleChoice, baiter: int) -> None:
        super().__init__(task)
        self.baiter = baiter

    def act(self, observations: Array) -> Array:
        return np.full(len(observations), self.baiter)


@lru_cache(maxsize=4096)
def _better_baiter(condition: Condition, skill: float | None) -> int:
    def score(baiter: int) -> float:
        agent = Always(RoleChoice(), baiter)
        arguments = {"condition": condition, "skill": skill}
        return run("RoleChoice", [agent], 150, env_args=arguments, purpose="fitting").trials["success"].mean()

    return max(range(2), key=score)


class Optimal(Agent):
    """The best that we know, not a proven optimum: in each condition, the baiter that wins more in simulation."""

    task: RoleChoice

    def act(self, observations: Array) -> Array:
        seen, which = np.unique(self.checked(observations)[:, : Feature.WINS], axis=0, return_inverse=True)
        pool = np.array([condition.geometry for condition in self.task.conditions]) / (UNIT, UNIT, 1, 8 * UNIT)
        conditions = [self.task.conditions[np.abs(pool - each).sum(1).argmin()] for each in seen]
        return np.array([_better_baiter(condition, self.task.skill) for condition in conditions])[which.ravel()]
