"""A trained policy at play."""

from contextlib import suppress

import numpy as np

from cogzoo import checks
from cogzoo.agents.base import Agent, Transition
from cogzoo.agents.policy import About, Policy
from cogzoo.compiled import Array
from cogzoo.envs import Task
from cogzoo.support.notices import notify


class PolicyAgent(Agent):
    """Takes a policy's best action or, with `sample`, draws from the softmax of its scores."""

    adapts = False

    def __init__(self, task: Task, policy: Policy, sample: bool | None = None) -> None:
        super().__init__(task)
        self.policy, self.sample = policy, policy.about.get("sample", False) if sample is None else sample
        checks.flag("sample", self.sample)
        if self.sample and not policy.can_sample:
            raise ValueError("This policy gives its actions without their probabilities, so it cannot sample.")
        if policy.task and policy.task not in [each.__name__ for each in type(task).__mro__]:
            raise ValueError(f"This policy was trained on {policy.task} and cannot play {type(task).__name__}.")
        self.image_size, self._has_acted = policy.image_size, False
        if policy.state_size:
            self.remembers = (
                *self.remembers,
                *((name, "f4", (policy.state_size,)) for name in ("state", "next_state")),
            )
        shape = self.input_shape()
        if policy.observation_shape != shape or policy.n_actions not in (None, task.n_actions):
            raise ValueError(
                f"This policy has {_in_words(policy.observation_shape)} inputs and {policy.n_actions or 'some'} "
                f"actions, but these settings need {_in_words(shape)} and {task.n_actions}. Play it with the "
                "settings of its training, or train another."
            )
        if differences := _other_settings(policy.about, task):
            notify(f"This policy was trained on other settings, and may play badly: {'; '.join(differences)}.")

    def input_shape(self) -> tuple[int, ...]:
        """That of what `inputs` gives for one participant."""
        return (*self.image_size, 3) if self.image_size else self.task.observation_space.shape

    def inputs(self, observations: Array) -> Array:
        return observations

    def act(self, observations: Array) -> Array:
        return self.decide(self.checked(observations), slice(None))

    def decide(self, observations: Array, rows: Array | slice) -> Array:
        """The actions of these rows. What the policy would then remember takes effect in `update`."""
        scores, state = self._step(observations, rows)
        if self.policy.state_size:
            self.memory["next_state"][rows], self._has_acted = state, True
        if scores.ndim == 1:
            return scores
        if not self.sample:
            return scores.argmax(1)
        return (np.exp(_log_softmax(scores))[:, :-1].cumsum(1) < self.uniform()[rows, None]).sum(1)

    def _step(self, observations: Array, rows: Array | slice) -> tuple[Array, Array]:
        inputs = self.inputs(observations[rows])
        state = self.memory["state"][rows] if self.policy.state_size else np.empty((len(inputs), 0), np.float32)
        return self.policy.step(inputs, state)

    def update(self, transition: Transition) -> None:
        if self.policy.state_size:
            if not self._has_acted:  # a slow partner in a study misses some ticks, and must still have seen them
                self.act(transition.observations)
            self.memory["next_state"][self.forgets(transition)] = 0
            self.memory["state"], self._has_acted = self.memory["next_state"], False

    def forgets(self, transition: Transition) -> Array:
        """The rows in which what was an episode in training has ended."""
        return transition.episode_ended

    def log_prob(self, observations: Array, actions: Array) -> Array:
        # Without a memory, it can score any number of observations.
        observations = self.checked(observations) if self.policy.state_size else np.asarray(observations, np.float32)
        scores, _ = self._step(observations, slice(None))
        if self.sample:
            return _log_softmax(scores)[np.arange(len(scores)), actions]
        return np.where((scores if scores.ndim == 1 else scores.argmax(1)) == actions, 0.0, -np.inf)


def _log_softmax(scores: Array) -> Array:
    return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)


def _in_words(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape))


def _other_settings(about: About, task: Task) -> list[str]:
    """Those in which `task` goes beyond what the policy met in training."""
    settings, trained = task.settings(), about.get("settings", {})
    if not trained and "env_args" in about:  # the arguments that were given imply the rest
        with suppress(ValueError, TypeError):
            trained = type(task)(
                **{name: value for name, value in about["env_args"].items() if name in settings}
            ).settings()

    def was_met(name: str) -> bool:
        then, now = trained[name], settings[name]
        return all(each in then for each in now) if isinstance(now, list) and isinstance(then, list) else then == now

    return [
        f"{name}={trained[name]!r}, not {settings[name]!r}"
        for name in settings
        if name in trained and not was_met(name)
    ]
