"""The one loop in which agents meet an environment."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cogzoo import checks
from cogzoo.agents.base import SEAT_BIT, Agent, Transition
from cogzoo.agents.catalog import AgentSpec, make_agent
from cogzoo.compiled import Array
from cogzoo.envs import BatchEnv, make_batch
from cogzoo.envs.actions import read_indices
from cogzoo.randomness import as_seeds, derive_seeds, keys

ROWS_AT_ONCE = 4096
MAX_EPISODES = 10**8


class Step(NamedTuple):
    episode: Array  # how many episodes each row had finished before this step
    counted: Array  # False for rows that have played their share and only keep the others company
    observations: Array  # (rows, seats, features), before the step
    actions: Array  # (rows, seats)
    rewards: Array
    info: dict[str, Array]


def play(
    env: BatchEnv,
    agents: Sequence[Agent],
    seeds: Array,
    episodes: int = 1,
    options: Callable[[Array], dict[str, Array]] = lambda episode: {},
) -> Iterator[Step]:
    """The loop beneath `run`, as a generator of steps.

    Args:
        env: A batch from `cogzoo.envs.make_batch`.
        agents: One for each seat.
        seeds: One for each row, which is one participant.
        episodes: How many each participant plays.
        options: Gives the reset options from each row's episode number.
    """
    seeds = as_seeds(seeds)
    count, seats, n_actions = env.num_envs, env.game.seats, env.task.n_actions
    if len(agents) != seats or len(set(map(id, agents))) != seats:
        raise ValueError(f"This environment needs {seats} separate agents, one per seat.")
    episode = np.zeros(count, np.int64)
    observations, _ = env.reset(seed=seeds, options=options(episode))
    for seat, agent in enumerate(agents):
        agent.reset(agent_seeds(seeds, seat))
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
        if np.count_nonzero(ended):
            episode = episode + ended
            counted = episode < episodes
            if not counted.any():
                return
            observations, _ = env.reset(options={"reset_mask": ended, **options(episode % episodes)})


def agent_seeds(seeds: Array, seat: int) -> Array:
    """Unrelated to the environment's draws from the same seeds."""
    return keys(seeds, 2) ^ SEAT_BIT * np.uint64(seat)


class Outcome(NamedTuple):
    """What `run` returns.

    Attributes:
        returns: Each episode's sum of rewards.
        trials: `episode`, and each field of `info`, for every trial played.
    """

    returns: Array
    trials: dict[str, Array]


def run(
    env_id: str,
    agents: Sequence[AgentSpec],
    episodes: int,
    seed: int = 0,
    env_args: Mapping[str, object] | None = None,
    purpose: str = "evaluation",
    advance: Callable[[int], None] = lambda episodes: None,
) -> Outcome:
    """Play episodes, each with a fresh participant.

    Args:
        env_id: An id from `cogzoo list`, or "module:id" for your own.
        agents: One for each seat, as `make_agent` takes them. A single agent takes every seat.
        episodes: How many to play. They are spread evenly over the task's conditions.
        seed: Fixes every random draw. Agents that are run with the same seed meet the same episodes.
        env_args: The environment's arguments.
        purpose: "training", "validation", "evaluation" or "fitting". No two purposes share an episode.
        advance: Called with the number of episodes just finished, for a progress bar.
    """
    checks.whole("episodes", episodes, 1, MAX_EPISODES)
    seeds = derive_seeds(seed, purpose, episodes)
    returns, trials = np.zeros(episodes), []
    for first in range(0, episodes, ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        env = make_batch(env_id, len(seeds[rows]), **(env_args or {}))
        if first == 0:
            design, seated = env.game.balanced_options(episodes, seed), seat(env, agents)
        options = {name: values[rows] for name, values in design.items()}
        for step in play(env, seated, seeds[rows], options=constantly(options)):
            returns[rows] += step.rewards * step.counted
            if step.info:
                ended = np.flatnonzero(step.info["trial_ended"] & step.counted)
                fields = {name: step.info[name][ended] for name in env.game.result_names[1:]}
                trials.append({"episode": first + ended, **fields})
        advance(env.num_envs)
    if not trials:
        return Outcome(returns, {"episode": np.zeros(0, np.int64)})
    return Outcome(returns, {name: np.concatenate([part[name] for part in trials]) for name in trials[0]})


def constantly(options: dict[str, Array]) -> Callable[[Array], dict[str, Array]]:
    """For `play`: the same reset options in every episode."""
    return lambda episode: options


def seat(env: BatchEnv, agents: Sequence[AgentSpec]) -> list[Agent]:
    """An agent for each seat, from whatever `make_agent` takes."""
    if not isinstance(agents, (list, tuple)):
        raise ValueError(f"Give the agents as a list, such as [{agents!r}].")
    if len(agents) not in (1, env.game.seats):
        raise ValueError(f"This environment has {env.game.seats} seat(s), too few for {len(agents)} agents.")
    return [make_agent(agents[index % len(agents)], env.task) for index in range(env.game.seats)]
