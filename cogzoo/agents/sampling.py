"""AIAS and its variants, a step at a time, and the best policy that we know for the same problem."""

from collections.abc import Mapping, Sequence

import numpy as np

from cogzoo import checks
from cogzoo.agents.base import Agent, Transition
from cogzoo.agents.model_agent import require_kind
from cogzoo.compiled import Array, jit
from cogzoo.envs.sampling import AIASSampling, solver
from cogzoo.models.aias import AIAS, POLICY_FIELDS, AISSOnce, choose
from cogzoo.models.confidence import belief_fields, comparative_confidence
from cogzoo.models.parameters import Parameters


class Sampler(Agent):
    """The environment holds the beliefs, so its noise and prior apply and only the threshold is the model's."""

    task: AIASSampling

    def __init__(self, task: AIASSampling, model: AIAS) -> None:
        super().__init__(task)
        self.model = model
        self.remembers = (*belief_fields(task.n_categories), ("sigma", "f8"), *POLICY_FIELDS)

    def act(self, observations: Array) -> Array:
        model, observations = self.model, checked_beliefs(self, observations)
        return _choose(self.memory, observations, self.task.sigma, model.variant, model.epsilon, int(model.max_steps))

    def update(self, transition: Transition) -> None:
        self.memory["steps"][transition.episode_ended] = self.memory["queued"][transition.episode_ended] = 0


def checked_beliefs(agent: Agent, observations: Array) -> Array:
    observations = agent.checked(observations)
    if not observations[:, observations.shape[1] // 2 : -1].min(initial=1) > 0:
        raise ValueError("Every SD in the observations must be above 0.")
    return observations


def model_agent(
    task: AIASSampling, model_class: type[AIAS], people: Sequence[Parameters], arguments: Mapping[str, object]
) -> Agent:
    require_kind(model_class, AIAS, task)
    settable = [] if model_class is AISSOnce else ["epsilon", "max_steps"]
    checks.known("parameter (the environment sets sigma and the prior)", arguments, settable)
    return Sampler(task, model_class.named(arguments))


@jit
def _choose(states: Array, observations: Array, sigma: float, variant: int, epsilon: float, max_steps: int) -> Array:
    actions, count = np.empty(len(states), np.int64), observations.shape[1] // 2
    for row in range(len(states)):
        state = states[row]
        state.n, state.sigma = count, sigma
        for i in range(count):
            state.mean[i] = observations[row, i]
            state.variance[i] = np.float64(observations[row, count + i]) ** 2
        actions[row] = choose(state, variant, epsilon, max_steps)
    return actions


class Optimal(Agent):
    """Exact for two categories. For more it is an approximation: dynamic programming over the best three.

    Both take the prior at its word, which is the truth in the `independent` task only.
    """

    task: AIASSampling

    def act(self, observations: Array) -> Array:
        task, count, observations = self.task, self.task.n_categories, checked_beliefs(self, observations)
        means, sds = observations[:, :count].astype(float), observations[:, count:-1].astype(float)
        problem = solver.Problem(task.sigma, task.prior_sd, task.cost, task.max_samples)
        if count == 2:
            taken = np.rint((1 - observations[:, -1].astype(float).clip(0, 1)) * task.max_samples).astype(int)
            sample = np.abs(means[:, 0] - means[:, 1]) < solver.solve_two(problem).thresholds[taken]
            return np.where(sample, sds.argmax(1), count)
        rows = np.arange(len(means))[:, None]
        contenders = np.argsort(-comparative_confidence(means, sds), axis=1)[:, :3] if count > 3 else np.arange(3)
        contenders = np.broadcast_to(contenders, (len(means), 3))
        contenders = contenders[rows, np.argsort(-means[rows, contenders], axis=1)]
        place = solver.solve_three(problem).choose(means[rows, contenders], sds[rows, contenders])
        return np.where(place < 3, contenders[rows[:, 0], place % 3], count)
