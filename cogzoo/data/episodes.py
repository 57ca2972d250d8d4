"""Whole episodes as one seat lived them, for offline learning."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cogzoo import checks
from cogzoo.agents.catalog import AgentSpec, name_of
from cogzoo.agents.loop import MAX_EPISODES, Step, batches
from cogzoo.compiled import Array
from cogzoo.support.notices import notify


class Episode(NamedTuple):
    player: str
    observations: Array  # one more than the actions
    actions: Array
    rewards: Array
    terminated: bool = True  # or else the player stopped before its end


class Recording(NamedTuple):
    """Episodes, and the environment that gives such observations."""

    env_id: str
    env_args: Mapping[str, object]
    episodes: Iterable[Episode]


def one_step_episodes(
    players: Iterable[object], before: Array, actions: Array, rewards: Array, after: Array
) -> Iterator[Episode]:
    for row, player in enumerate(players):
        yield Episode(str(player), np.stack([before[row], after[row]]), actions[[row]], rewards[[row]])


def played_by(
    env_id: str, agents: Sequence[AgentSpec], episodes: int, seed: int, env_args: Mapping[str, object]
) -> Iterator[Episode]:
    """The first agent's episodes, which are those of every seat if it is alone.

    They are for learning from, so none is an episode of an evaluation.
    """
    checks.whole("episodes", episodes, 1, MAX_EPISODES)
    name, unanswered = name_of(agents[0]), 0
    for _, steps in batches(env_id, agents, episodes, seed, env_args, "training"):
        for before, actions, rewards, after, is_void in _by_row(steps):
            unanswered += is_void
            for seat in range(0 if is_void else 1 if len(agents) > 1 else actions.shape[1]):
                yield Episode(name, np.concatenate([before[:, seat], after[None, seat]]), actions[:, seat], rewards)
    if unanswered:
        notify(f"{unanswered} of {episodes} episodes had a reply that names no action, and are not recorded.")


def _by_row(steps: Iterator[Step]) -> Iterator[tuple[Array, Array, Array, Array, bool]]:
    """Each row's observations, actions, rewards, last observation, and whether it went unanswered."""
    parts, endings = [], {}
    for step in steps:
        rows = np.flatnonzero(step.counted)
        parts.append((rows, step.observations[rows], step.actions[rows], step.rewards[rows]))
        for row in rows[step.ended[rows]].tolist():
            endings[row] = step.next_observations[row].copy(), bool(step.unanswered[row])
    rows, observations, actions, rewards = map(np.concatenate, zip(*parts, strict=True))
    del parts
    for row, own in enumerate(np.split(np.argsort(rows, kind="stable"), np.bincount(rows).cumsum()[:-1])):
        yield observations[own], actions[own], rewards[own], *endings[row]
