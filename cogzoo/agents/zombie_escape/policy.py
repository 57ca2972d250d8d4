"""A trained policy in Zombie Escape."""

import numpy as np

from cogzoo import checks
from cogzoo.agents.base import Transition
from cogzoo.agents.policy import Policy
from cogzoo.agents.policy_agent import PolicyAgent
from cogzoo.compiled import Array, jit
from cogzoo.envs.pixels import image_of
from cogzoo.envs.zombie_escape import ZombieEscape
from cogzoo.envs.zombie_escape.observation import ALL_FEATURES, TRIAL_FEATURES, ticks_seen
from cogzoo.envs.zombie_escape.picture import scene
from cogzoo.support.notices import notify


class PacedPolicy(PolicyAgent):
    """Chooses as often as it did in training, and plays both trial and condition episodes.

    One that learned from pixels takes features and draws them itself, as the environment would, so that it can be
    anyone's partner.
    """

    task: ZombieEscape
    remembers = (("action", "i8"), ("next_choice", "i8"))

    def __init__(
        self, task: ZombieEscape, policy: Policy, sample: bool | None = None, frame_skip: int | None = None
    ) -> None:
        if policy.image_size:
            self.has_history = policy.about.get("episode", task.episode) == "condition"
        else:
            self.has_history = policy.observation_shape == (ALL_FEATURES,)
        super().__init__(task, policy, sample)
        self.image_size = None
        if frame_skip is None and not policy.task and "frame_skip" not in policy.about:
            raise ValueError(
                "This policy does not record the frame skip of its training. Give it, as in 'PATH(frame_skip=4)'."
            )
        self.frame_skip = policy.about.get("frame_skip", 1) if frame_skip is None else frame_skip
        checks.whole("frame_skip", self.frame_skip, 1)
        if self.frame_skip < task.frame_skip:
            notify(
                f"This policy was trained with frame_skip={self.frame_skip}, and cannot choose that often with "
                f"frame_skip={task.frame_skip}."
            )

    def input_shape(self) -> tuple[int, ...]:
        if self.policy.image_size:
            return (*self.policy.image_size, 3)
        return (ALL_FEATURES if self.has_history else TRIAL_FEATURES,)

    def inputs(self, observations: Array) -> Array:
        """A trial episode is as the first trial of a condition, where the history is all zeros."""
        if not self.has_history:
            observations = observations[:, :TRIAL_FEATURES]
        elif observations.shape[1] == TRIAL_FEATURES:
            observations = np.pad(observations, [(0, 0), (0, ALL_FEATURES - TRIAL_FEATURES)])
        if size := self.policy.image_size:
            return np.array([image_of(scene(view), size) for view in observations])
        return observations

    def act(self, observations: Array) -> Array:
        observations = self.checked(observations)
        due, self._has_acted = _due(observations, self.memory, self.frame_skip), True
        if len(due):
            self.memory["action"][due] = self.decide(observations, due)
        elif self.sample:
            self.uniform()  # one draw in every step, so that a row's draws do not depend on when the others choose
        return self.memory["action"].copy()

    def forgets(self, transition: Transition) -> Array:
        return transition.episode_ended if self.has_history else transition.trial_ended

    def log_prob(self, observations: Array, actions: Array) -> Array:
        if self.frame_skip > self.task.frame_skip:
            raise NotImplementedError("This policy has a log_prob only at the frame skip of its training.")
        return super().log_prob(observations, actions)


@jit
def _due(observations: Array, memory: Array, frame_skip: int) -> Array:
    due, count = np.empty(len(memory), np.int64), 0
    for row in range(len(memory)):
        ticks = ticks_seen(observations[row])
        if ticks == 0 or ticks >= memory[row].next_choice:
            due[count], memory[row].next_choice = row, (ticks // frame_skip + 1) * frame_skip
            count += 1
    return due[:count]
