"""The one loop in which agents meet an environment."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cogzoo import checks
from cogzoo.agents.base import NO_ANSWER, SEAT_BIT, Agent, Transition
from cogzoo.agents.catalog import AgentSpec, make_agent
from cogzoo.agents.views import adapt, views_of
from cogzoo.compiled import Array
from cogzoo.envs import BatchEnv, make_batch
from cogzoo.envs.actions import read_indices
from cogzoo.envs.batch import trial_fields
from cogzoo.randomness import as_seeds, derive_seeds, keys
from cogzoo.support.notices import notify

ROWS_AT_ONCE, IMAGES_AT_ONCE = 4096, 128
MAX_EPISODES = 10**8


class Step(NamedTuple):
    episode: Array  # how many episodes each row had finished before this step
    counted: Array  # False for rows that have played their share and only keep the others company
    observations: Array  # (rows, seats, ...), before the step
    actions: Array  # (rows, seats)
    rewards: Array
    info: dict[str, Array]
    next_observations: Array  # at the end of an episode, its last observation
    ended: Array
    unanswered: Array  # True from an agent's NO_ANSWER to the end of that episode, while the row plays action 0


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
    adapt(agents, env.game)
    for seat, agent in enumerate(agents):
        agent.reset(agent_seeds(seeds, seat))
    counted, nobody = np.ones(count, bool), np.zeros(count, bool)
    by_seat = (count, seats, *env.game.image_size, 3) if env.game.image_size else (count, seats, -1)
    views, unanswered = views_of(agents, env.game, observations), nobody
    while True:
        actions = np.empty((count, seats), np.int64)
        for seat, agent in enumerate(agents):
            chosen = agent.act(views[seat])
            if agent.may_abstain:
                unanswered = unanswered | (chosen == NO_ANSWER)
                chosen = np.where(chosen == NO_ANSWER, 0, chosen)
            actions[:, seat] = read_indices(f"The actions of {type(agent).__name__}", chosen, (count,), n_actions)
        before = observations.reshape(by_seat)
        observations, rewards, ended, _, info = env.step(actions if seats > 1 else actions[:, 0])
        next_views, trial_ended = views_of(agents, env.game, observations), info.get("trial_ended", nobody)
        for seat, agent in enumerate(agents):
            agent.update(Transition(views[seat], actions[:, seat], rewards, next_views[seat], trial_ended, ended))
        yield Step(episode, counted, before, actions, rewards, info, observations.reshape(by_seat), ended, unanswered)
        views = next_views
        if np.count_nonzero(ended):
            episode, unanswered = episode + ended, unanswered & ~ended
            counted = episode < episodes
            if not counted.any():
                return
            for agent in agents:
                agent.retire(~counted)
            observations, _ = env.reset(options={"reset_mask": ended, **options(episode % episodes)})
            views = views_of(agents, env.game, observations)


def agent_seeds(seeds: Array, seat: int) -> Array:
    """Unrelated to the environment's draws from the same seeds."""
    return keys(seeds, 2) ^ SEAT_BIT * np.uint64(seat)


class Outcome(NamedTuple):
    """What `run` returns.

    Attributes:
        returns: Each episode's sum of rewards. It is NaN where a reply in words named no action.
        trials: `episode`, and each field of `info`, for every trial of the other episodes.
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
    returns, unanswered, parts = np.zeros(episodes), np.zeros(episodes, bool), []
    for first, steps in batches(env_id, agents, episodes, seed, env_args or {}, purpose):
        for step in steps:
            rows = slice(first, first + len(step.rewards))
            returns[rows] += step.rewards * step.counted
            if np.count_nonzero(step.unanswered):
                unanswered[rows] |= step.unanswered & step.counted
            if "trial_ended" in step.info:
                ended = np.flatnonzero(step.info["trial_ended"] & step.counted)
                fields = {name: step.info[name][ended] for name in trial_fields(step.info)[1:]}
                parts.append({"episode": first + ended, **fields})
        advance(len(step.rewards))
    trials = {name: np.concatenate([part[name] for part in parts]) for name in (parts or [{}])[0]}
    trials = trials or {"episode": np.zeros(0, np.int64)}
    if count := np.count_nonzero(unanswered):
        notify(f"{count} of {episodes} episodes had a reply that names no action, and are left out of the scores.")
        returns[unanswered] = np.nan
        trials = {name: values[~unanswered[trials["episode"]]] for name, values in trials.items()}
    return Outcome(returns, trials)


def batches(
    env_id: str, agents: Sequence[AgentSpec], episodes: int, seed: int, env_args: Mapping[str, object], purpose: str
) -> Iterator[tuple[int, Iterator[Step]]]:
    """The episodes of `run`, some at a time: the number of a batch's first, and its steps."""
    seeds, env = derive_seeds(seed, purpose, episodes), make_batch(env_id, 1, **env_args)
    design, seated = env.game.balanced_options(episodes, seed), seat(env, agents)
    size = IMAGES_AT_ONCE if env.game.image_size or any(each.image_size for each in seated) else ROWS_AT_ONCE
    for first in range(0, episodes, size):
        rows = slice(first, first + size)
        if env.num_envs != len(seeds[rows]):
            env = make_batch(env_id, len(seeds[rows]), **env_args)
        options = {name: values[rows] for name, values in design.items()}
        yield first, play(env, seated, seeds[rows], options=constantly(options))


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
