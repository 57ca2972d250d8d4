"""The one loop in which agents meet an environment."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from cogzoo import checks
from cogzoo.agents.base import SEAT_BIT, Agent, Transition
from cogzoo.agents.catalog import make_agent
from cogzoo.compiled import Array
from cogzoo.envs import BatchEnv, make_batch
from cogzoo.envs.actions import read_indices
from cogzoo.randomness import derive_seeds, keys

ROWS_AT_ONCE = 4096
MAX_EPISODES = 10**8


class Step(NamedTuple):
    episode: Array  # how many episodes each row had finished before this step
    counted: Array  # False for rows that have played their share and only keep the others company
    observations: Array  # (rows, seats, features), before the step
    actions: Array  # (rows, seats)
    rewards: Array
    info: dict[str, Any]


def play(
    env: BatchEnv,
    agents: Sequence[Agent],
    seeds: Array,
    episodes: int = 1,
    options: Callable[[Array], dict[str, Any]] = lambda episode: {},
) -> Iterator[Step]:
    """Have each row of `make_batch(...)` play `episodes` episodes, with one agent a seat.

    `options` gives the reset options from each row's episode number.
    """
    count, seats, n_actions = env.num_envs, env.game.seats, env.task.n_actions
    if len(agents) != seats or len(set(map(id, agents))) != seats:
        raise ValueError(f"This environment needs {seats} separate agents, one a seat.")
    episode = np.zeros(count, np.int64)
    observations, _ = env.reset(seed=seeds, options=options(episode))
    for seat, agent in enumerate(agents):
        agent.reset(keys(seeds, 2) ^ SEAT_BIT * np.uint64(seat))
    counted, nobody = np.ones(count, bool), np.zeros(count, bool)
    while True:
        views = observations.reshape(count, seats, -1)
        actions = np.empty((count, seats), np.int64)
        for seat, agent in enumerate(agents):
            name = f"The actions of {type(agent).__name__}"
            actions[:, seat] = read_indices(name, agent.act(views[:, seat]), (count,), n_actions)
        observations, rewards, ended, _, info = env.step(actions if seats > 1 else actions[:, 0])
        next_views, trial_ended = observations.reshape(count, seats, -1), info.get("trial_ended", nobody)
        for seat, agent in enumerate(agents):
            agent.update(Transition(views[:, seat], actions[:, seat], rewards, next_views[:, seat], trial_ended, ended))
        yield Step(episode, counted, views, actions, rewards, info)
        if info and ended.any():
            episode = episode + ended
            counted = episode < episodes
            if not counted.any():
                return
            observations, _ = env.reset(options={"reset_mask": ended, **options(episode % episodes)})


class Outcome(NamedTuple):
    returns: Array  # one an episode
    trials: dict[str, Array]  # `episode`, and each field of `info`, for every trial played


def run(
    env_id: str,
    agents: Sequence[Any],
    episodes: int,
    seed: int = 0,
    env_args: dict[str, Any] | None = None,
    purpose: str = "evaluation",
    advance: Callable[[int], None] = lambda episodes: None,
) -> Outcome:
    """Give each episode to a fresh participant. A single agent takes every seat."""
    checks.whole("episodes", episodes, 1, MAX_EPISODES)
    seeds = derive_seeds(seed, purpose, episodes)
    returns, trials = np.zeros(episodes), []
    for first in range(0, episodes, ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        env = make_batch(env_id, len(seeds[rows]), **(env_args or {}))
        if first == 0:
            design, seated = env.game.balanced_options(episodes, seed), seat(env, agents)
        options = {name: values[rows] for name, values in design.items()}
        for step in play(env, seated, seeds[rows], options=lambda _, given=options: given):  # type: ignore[misc]
            returns[rows] += step.rewards * step.counted
            if step.info:
                ended = np.flatnonzero(step.info["trial_ended"] & step.counted)
                fields = {name: step.info[name][ended] for name in env.game.result_names[1:]}
                trials.append({"episode": first + ended, **fields})
        advance(env.num_envs)
    return Outcome(returns, {name: np.concatenate([part[name] for part in trials]) for name in trials[0]})


def seat(env: BatchEnv, agents: Sequence[Any]) -> list[Agent]:
    """An agent for each seat, from whatever `make_agent` takes."""
    if not isinstance(agents, (list, tuple)):
        raise ValueError(f"Give the agents as a list, such as [{agents!r}].")
    if len(agents) not in (1, env.game.seats):
        raise ValueError(f"This environment has {env.game.seats} seat(s), too few for {len(agents)} agents.")
    return [make_agent(agents[index % len(agents)], env.task) for index in range(env.game.seats)]
