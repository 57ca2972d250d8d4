"""What an environment needs from the other players inside it. Every `Agent` has it."""

from typing import NamedTuple, Protocol

from cogzoo.compiled import Array


class Transition(NamedTuple):
    """What really happened in one step, for one seat. Every array has a row for each participant."""

    observations: Array
    actions: Array
    rewards: Array
    next_observations: Array  # at the end of an episode, its last observation
    trial_ended: Array
    episode_ended: Array


class Partner(Protocol):
    def reset(self, seeds: Array) -> None: ...
    def replace(self, rows: Array, seeds: Array) -> None: ...
    def act(self, observations: Array) -> Array: ...
    def update(self, transition: Transition) -> None: ...
