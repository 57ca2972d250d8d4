"""Agents side by side on the same seeds."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from cogzoo.agents import run
from cogzoo.agents.catalog import AgentSpec
from cogzoo.agents.loop import seat
from cogzoo.envs import make_batch
from cogzoo.registry import declaration, full_id
from cogzoo.support.intervals import interval_of_mean
from cogzoo.support.rows import Row


class LineUp(NamedTuple):
    players: list[AgentSpec]
    env_args: Mapping[str, object]


def line_up(env_id: str, agent: AgentSpec, partner: AgentSpec | None, env_args: Mapping[str, object]) -> LineUp:
    """A partner takes seat 1, or becomes the argument of an environment that has one inside."""
    if partner is None:
        return LineUp([agent], env_args)
    if "partner" in env_args:
        raise ValueError("Give the partner once: as --partner or as --env-arg partner.")
    if make_batch(env_id, 1, **env_args).game.seats == 2:
        return LineUp([agent, partner], env_args)
    if full_id(env_id) != declaration(env_id).with_partner:
        raise ValueError(f"{full_id(env_id)} has no partner.")
    return LineUp([agent], {**env_args, "partner": partner})


def evaluate(
    env_id: str,
    agents: Sequence[AgentSpec],
    episodes: int = 1000,
    seed: int = 0,
    partner: AgentSpec | None = None,
    env_args: Mapping[str, object] | None = None,
    advance: Callable[[int], None] = lambda episodes: None,
) -> list[Row]:
    """A row for each agent. Every agent meets the same episodes."""
    line_ups = [line_up(env_id, agent, partner, env_args or {}) for agent in agents]
    for players, arguments in line_ups:  # a mistake in the last agent should not cost the first one's time
        env = make_batch(env_id, 1, **arguments)
        seat(env, players)
    rows = []
    for agent, (players, arguments) in zip(agents, line_ups, strict=True):
        outcome = run(env_id, players, episodes, seed, arguments, advance=advance)
        low, high = interval_of_mean(outcome.returns)
        row = {"agent": str(agent), "episodes": episodes, "mean_return": float(outcome.returns.mean())}
        rows.append(row | {"ci_low": low, "ci_high": high} | env.task.summary(outcome.trials))
    return rows
