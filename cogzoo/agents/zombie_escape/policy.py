"""A trained policy in Zombie Escape."""

import numpy as np

from cogzoo.agents.policy import Network, PolicyAgent
from cogzoo.compiled import Array, jit
from cogzoo.envs.zombie_escape import ZombieEscape
from cogzoo.envs.zombie_escape.observation import ALL_FEATURES, TRIAL_FEATURES, ticks_seen
from cogzoo.support.notices import notify


class PacedPolicy(PolicyAgent):
    """Chooses as often as it did in training, and plays both trial and condition episodes."""

    task: ZombieEscape
    remembers = (("action", "i8"), ("next_choice", "i8"))

    def __init__(self, task: ZombieEscape, network: Network, sample: bool = False) -> None:
        super().__init__(task, network, sample)
        self.frame_skip = network.about.get("frame_skip", 1)
        if self.frame_skip < task.frame_skip:
            notify(
                f"This policy was trained with frame_skip={self.frame_skip}, and cannot choose that often with "
                f"frame_skip={task.frame_skip}."
            )

    def inputs(self, observations: Array) -> Array:
        """A trial episode is as the first trial of a condition, where the history is all zeros."""
        if self.n_inputs == TRIAL_FEATURES:
            return observations[:, :TRIAL_FEATURES]
        if self.n_inputs == ALL_FEATURES and observations.shape[1] == TRIAL_FEATURES:
            return np.pad(observations, [(0, 0), (0, ALL_FEATURES - TRIAL_FEATURES)])
        return observations

    def act(self, observations: Array) -> Array:
        observations = self.checked(observations)
        due = _due(observations, self.memory, self.frame_skip)
        if self.sample:
            self.memory["action"][due] = super().act(observations)[due]
        elif len(due):
            self.memory["action"][due] = self.network.scores(self.inputs(observations[due])).argmax(1)
        return self.memory["action"].copy()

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
