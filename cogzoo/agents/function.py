"""Agents from plain functions: of one observation, or of a prompt."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cogzoo.agents.base import NO_ANSWER, Agent, Transition
from cogzoo.compiled import Array
from cogzoo.envs import Task
from cogzoo.envs.actions import read_action
from cogzoo.envs.words import action_in_words, read_reply, require_words, trial_in_words
from cogzoo.support.notices import notify

_MOST_QUOTED = 120  # characters of a reply, in a notice


class _RowByRow(Agent):
    """Calls its function once for each step that counts, and never for another."""

    remembers = (("retired", "?"),)

    def __init__(self, task: Task, function: Callable[[Any], object]) -> None:
        super().__init__(task)
        self.function = function

    def retire(self, rows: Array) -> None:
        self.memory["retired"][rows] = True

    def act(self, observations: Array) -> Array:
        observations, actions = self.checked(observations), np.zeros(len(self.memory), np.int64)
        for row in np.flatnonzero(~self.memory["retired"]).tolist():
            actions[row] = self.act_in(row, observations[row])
        return actions

    @abstractmethod
    def act_in(self, row: int, observation: Array) -> int: ...


class FunctionAgent(_RowByRow):
    def act_in(self, row: int, observation: Array) -> int:
        action = self.function(observation.copy())
        try:
            return read_action(action, self.task.n_actions)
        except ValueError as error:
            raise ValueError(f"{_name(self.function)} did not return an action. {error}") from None


class TextAgent(_RowByRow):
    adapts, may_abstain = False, True

    def __init__(self, task: Task, function: Callable[[str], object]) -> None:
        require_words(task)
        super().__init__(task, function)
        self.instructions, self.has_quoted = "\n\n".join(task.instructions()), False

    def reset(self, seeds: ArrayLike) -> None:
        self.histories: dict[int, list[str]] = {}  # by row, the episode's earlier steps
        self.given_up: set[int] = set()  # rows whose episode has had a reply that names no action
        super().reset(seeds)

    def replace(self, rows: Array, seeds: Array) -> None:
        super().replace(rows, seeds)
        self._forget(np.arange(len(self.memory))[rows])

    def _forget(self, rows: Array) -> None:
        for row in rows.tolist():
            self.histories.pop(row, None)
            self.given_up.discard(row)

    def prompt(self, row: int, observation: Array) -> str:
        earlier = self.histories.get(row, [])
        parts = [self.instructions, *(["Earlier in this round:", *earlier, "Now:"] if earlier else [])]
        return "\n\n".join([*parts, trial_in_words(self.task, observation) + "\nReply with your answer alone."])

    def act_in(self, row: int, observation: Array) -> int:
        if row in self.given_up:
            return NO_ANSWER
        reply = self.function(self.prompt(row, observation))
        if not isinstance(reply, str):
            raise ValueError(f"{_name(self.function)} must return its reply as text, not as {type(reply).__name__}.")
        action = read_reply(self.task.questions(observation), reply)
        if action is not None:
            return action
        self.given_up.add(row)
        if not self.has_quoted:
            self.has_quoted = True
            notify(f"The first reply of {_name(self.function)} that names no action is {reply[:_MOST_QUOTED]!r}.")
        return NO_ANSWER

    def update(self, transition: Transition) -> None:
        going_on = ~transition.episode_ended & ~self.memory["retired"]
        for row in np.flatnonzero(going_on).tolist() if self.task.has_memory else []:
            observation, history = transition.observations[row], self.histories.setdefault(row, [])
            answer = action_in_words(self.task.questions(observation), transition.actions[row])
            history.append(
                f"Trial {len(history) + 1}. {self.task.describe(observation)}\n"
                f"You answered: {answer}. That earned {transition.rewards[row]:.3g}."
            )
        self._forget(np.flatnonzero(transition.episode_ended))


@dataclass(frozen=True)
class _Maker:
    agent_class: type[_RowByRow]
    function: Callable[[Any], object]

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise ValueError(f"Give a function, not {self.function!r}.")

    def __call__(self, task: Task) -> Agent:
        return self.agent_class(task, self.function)

    def __deepcopy__(self, memo: dict) -> _Maker:
        return self  # Gymnasium copies an environment's arguments, and the function may be a large model

    def __str__(self) -> str:
        return _name(self.function)


def _name(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def from_function(function: Callable[[Array], object]) -> Callable[[Task], Agent]:
    """An agent for `run`, `make_agent` and every command.

    Args:
        function: Takes one observation and returns an action. Calls for different games are interleaved, so it
            should keep no memory. For that, write an `Agent`.
    """
    return _Maker(FunctionAgent, function)


def from_text(function: Callable[[str], str]) -> Callable[[Task], Agent]:
    """An agent that plays in words, for `run`, `make_agent` and every command.

    An episode with a reply that names no action is not asked about again, and is reported as unanswered.

    Args:
        function: Takes a prompt and returns a reply. Each prompt is complete: it holds the instructions, the
            episode's earlier trials where the task has a memory, and this trial.
    """
    return _Maker(TextAgent, function)
