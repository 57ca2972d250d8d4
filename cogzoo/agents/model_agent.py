"""Models of people at play. Each row is one person, drawn from a list of models."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cogzoo.agents.base import SEAT_BIT, Agent, Transition
from cogzoo.compiled import Array, Field
from cogzoo.envs import Task
from cogzoo.models import ChoiceModel, Model
from cogzoo.models.parameters import Parameters
from cogzoo.models.tables import needs_order, reads_tables, simulated_responses
from cogzoo.randomness import as_seeds, keys, new_seeds
from cogzoo.support.rows import Row


class ModelAgent[ModelT](Agent):
    remembers: Sequence[Field] = (("person", "i8"),)
    adapts = False

    def __init__(self, task: Task, models: Sequence[ModelT], per_seat: bool = False) -> None:
        """Both seats of a dyad draw the same model, unless `per_seat`."""
        super().__init__(task)
        self.models, self.per_seat = models, per_seat

    def replace(self, rows: Array, seeds: Array) -> None:
        super().replace(rows, seeds)
        self.memory["person"][rows] = keys(self.own_seeds(seeds), 3) % np.uint64(len(self.models))

    def own_seeds(self, seeds: Array) -> Array:
        """One seat's seed is also its dyad's, so a seat that chooses for itself derives another."""
        return keys(seeds, 7) if self.per_seat else as_seeds(seeds) & ~SEAT_BIT

    def groups(self, rows: Array | None = None) -> Iterator[tuple[ModelT, Array | slice]]:
        """Each model, and where among `rows` (by default, all) it plays."""
        if len(self.models) == 1:
            yield self.models[0], slice(None)
            return
        people = self.memory["person"] if rows is None else self.memory["person"][rows]
        for index in np.unique(people).tolist():
            yield self.models[index], np.flatnonzero(people == index)


class ChoiceModelAgent(ModelAgent[ChoiceModel]):
    def __init__(self, task: Task, models: Sequence[ChoiceModel]) -> None:
        super().__init__(task, models)
        self._starts = np.concatenate([model.initial_memory(1, task.n_actions) for model in models])
        self.remembers = (*ModelAgent.remembers, ("learned", "f8", self._starts.shape[1:]))

    def replace(self, rows: Array, seeds: Array) -> None:
        super().replace(rows, seeds)
        self._forget(rows)

    def _forget(self, rows: Array) -> None:
        self.memory["learned"][rows] = self._starts[self.memory["person"][rows]]

    def _probabilities(self, observations: Array) -> Array:
        observations, table = self.checked(observations), np.empty((len(self.memory), self.task.n_actions))
        for model, rows in self.groups():
            table[rows] = model.checked_probabilities(self.memory["learned"][rows], observations[rows], table.shape[1])
        return table

    def act(self, observations: Array) -> Array:
        return self.choose(self._probabilities(observations))

    def log_prob(self, observations: Array, actions: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(self._probabilities(observations)[np.arange(len(actions)), actions])

    def update(self, transition: Transition) -> None:
        for model, rows in self.groups():
            learned = self.memory["learned"][rows].copy()
            model.apply_learning(
                learned, transition.observations[rows], transition.actions[rows], transition.rewards[rows]
            )
            self.memory["learned"][rows] = learned
        self._forget(transition.episode_ended)


class SimulatorAgent(ModelAgent[Model]):
    """One generator serves the batch, so a row's play depends on the others."""

    def act(self, observations: Array) -> Array:
        import pandas as pd

        trials = pd.DataFrame(self.task.columns(self.checked(observations)))
        rng, actions = np.random.default_rng(new_seeds(self.memory)[0]), np.empty(len(trials), np.int64)
        for model, rows in self.groups():
            actions[rows] = simulated_responses(model, trials.iloc[rows], rng, self.task.n_actions)
        return actions


class HistoryAgent(ModelAgent[Model]):
    """Keeps each participant's trials so far, for a model that reads its table in order."""

    def reset(self, seeds: ArrayLike) -> None:
        self.histories: defaultdict[int, list[Row]] = defaultdict(list)
        super().reset(seeds)

    def replace(self, rows: Array, seeds: Array) -> None:
        super().replace(rows, seeds)
        for row in np.arange(len(self.memory))[rows].tolist():
            self.histories.pop(row, None)

    def next_response(self, row: int, trial: Row, count: int, uniform: float) -> int:
        """`trial` holds stand-ins for its response and outcome, on which the model's answer must not depend."""
        import pandas as pd

        table, rng = pd.DataFrame([*self.histories[row], trial]), np.random.default_rng(int(uniform * 2**53))
        return int(simulated_responses(self.models[self.memory["person"][row]], table, rng, count)[-1])


class TableAgent(HistoryAgent):
    """A participant's table grows over all of their episodes."""

    remembers = (*ModelAgent.remembers, ("episodes", "i8"))

    def _trials(self, observations: Array, actions: Array, rewards: Array) -> list[Row]:
        columns = {"episode": self.memory["episodes"] + 1} | self.task.columns(observations)
        columns |= self.task.action_columns(actions) | {"reward": rewards}
        rows = zip(*(values.tolist() for values in columns.values()), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def act(self, observations: Array) -> Array:
        actions = np.zeros(len(self.memory), np.int64)
        trials = self._trials(self.checked(observations), actions, np.zeros(len(actions)))
        for row, uniform in enumerate(self.uniform()):
            actions[row] = self.next_response(row, trials[row], self.task.n_actions, uniform)
        return actions

    def update(self, transition: Transition) -> None:
        for row, trial in enumerate(self._trials(transition.observations, transition.actions, transition.rewards)):
            self.histories[row].append(trial)
        self.memory["episodes"] += transition.episode_ended


def require_kind(model_class: type[Model], kind: type, task: Task) -> None:
    if not issubclass(model_class, kind):
        raise ValueError(
            f"{model_class.__name__} cannot play {type(task).__name__}, whose models are subclasses of "
            f"cogzoo.models.{kind.__name__}. Write an Agent for it."
        )


def model_agent(
    task: Task, model_class: type[Any], people: Sequence[Parameters], arguments: Mapping[str, object]
) -> Agent:
    """The default for a task's `model_agent`."""
    models = [model_class.named({**each, **arguments}) for each in people]
    if reads_tables(model_class):
        return TableAgent(task, models) if needs_order(model_class) else SimulatorAgent(task, models)
    require_kind(model_class, ChoiceModel, task)
    return ChoiceModelAgent(task, models)
