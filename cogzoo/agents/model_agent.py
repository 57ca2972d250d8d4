"""Models of people at play. Each row is one person, drawn from a list of models."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

import numpy as np

from cogzoo.agents.base import SEAT_BIT, Agent, Transition
from cogzoo.compiled import Array, Field
from cogzoo.envs import Task
from cogzoo.envs.actions import read_indices
from cogzoo.models import ChoiceModel, Model
from cogzoo.models.parameters import Parameters
from cogzoo.randomness import as_seeds, keys, new_seeds

if TYPE_CHECKING:
    import pandas as pd

_Model = TypeVar("_Model")


class ModelAgent(Agent, Generic[_Model]):
    remembers: Sequence[Field] = (("person", "i8"),)
    adapts = False

    def __init__(self, task: Task, models: Sequence[_Model], per_seat: bool = False) -> None:
        """Both seats of a dyad draw the same model, unless `per_seat`."""
        super().__init__(task)
        self.models, self.per_seat = models, per_seat

    def replace(self, rows: Array, seeds: Array) -> None:
        super().replace(rows, seeds)
        self.memory["person"][rows] = keys(self.own_seeds(seeds), 3) % np.uint64(len(self.models))

    def own_seeds(self, seeds: Array) -> Array:
        return as_seeds(seeds) if self.per_seat else as_seeds(seeds) & ~SEAT_BIT

    def groups(self, rows: Array | None = None) -> Iterator[tuple[_Model, Array | slice]]:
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


class Simulator(Protocol):
    """A model that can only be sampled."""

    def respond(self, trials: "pd.DataFrame", rng: np.random.Generator) -> Array: ...


class SimulatorAgent(ModelAgent[Simulator]):
    """One generator serves the batch, so a row's play depends on the others."""

    def act(self, observations: Array) -> Array:
        import pandas as pd

        trials = pd.DataFrame(self.task.columns(self.checked(observations)))
        rng, actions = np.random.default_rng(new_seeds(self.memory)[0]), np.empty(len(trials), np.int64)
        for model, rows in self.groups():
            actions[rows] = simulated_responses(model, trials.iloc[rows], rng, self.task.n_actions)
        return actions


def simulated_responses(model: Simulator, trials: "pd.DataFrame", rng: np.random.Generator, count: int) -> Array:
    name = f"What {type(model).__name__}.respond returns"
    try:
        responses = np.asarray(model.respond(trials, rng))
    except KeyError as error:
        columns = ", ".join(map(str, trials))
        raise ValueError(f"{type(model).__name__} needs the column {error}, and the trials have: {columns}.") from error
    if responses.dtype.kind in "bf" and (responses % 1 == 0).all():
        responses = responses.astype(np.int64)
    return read_indices(name, responses, (len(trials),), count)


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
    if hasattr(model_class, "respond"):
        return SimulatorAgent(task, models)
    require_kind(model_class, ChoiceModel, task)
    return ChoiceModelAgent(task, models)
