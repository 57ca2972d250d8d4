"""Agents side by side on the same seeds."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import trim_mean

from cogzoo.agents import run
from cogzoo.agents.catalog import AgentSpec, name_of, runs_of
from cogzoo.agents.loop import Outcome, seat
from cogzoo.benchmarks.resampling import grouped, resampled
from cogzoo.envs import Task, make_batch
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
    advance: Callable[[float], None] = lambda episodes: None,
) -> list[Row]:
    """A row for each agent. Every agent meets the same episodes."""
    line_ups = [[line_up(env_id, each, partner, env_args or {}) for each in runs_of(agent)] for agent in agents]
    for players, arguments in chain(*line_ups):  # a mistake in the last agent should not cost the first one's time
        env = make_batch(env_id, 1, **arguments)
        seat(env, players)
    rows = []
    for agent, runs in zip(agents, line_ups, strict=True):
        outcomes = [
            run(env_id, players, episodes, seed, arguments, advance=partial(_share, advance, len(runs)))
            for players, arguments in runs
        ]
        scores = _of_one_run(outcomes[0], env.task) if len(runs) == 1 else _of_several(outcomes, env.task, seed)
        rows.append({"agent": name_of(agent), "episodes": episodes} | scores)
    return rows


def _share(advance: Callable[[float], None], runs: int, episodes: int) -> None:
    advance(episodes / runs)


def _of_one_run(outcome: Outcome, task: Task) -> Row:
    returns = outcome.returns[~np.isnan(outcome.returns)]
    row: Row = {"unanswered": len(outcome.returns) - len(returns)} if len(returns) < len(outcome.returns) else {}
    if not len(returns):
        return row | dict.fromkeys(["mean_return", "ci_low", "ci_high"])
    low, high = interval_of_mean(returns)
    return row | {"mean_return": float(returns.mean()), "ci_low": low, "ci_high": high} | task.summary(outcome.trials)


def _of_several(outcomes: Sequence[Outcome], task: Task, seed: int) -> Row:
    """Every figure is the interquartile mean over the runs, and the interval resamples both runs and episodes."""
    score, draws = resampled([grouped(each, "return") for each in outcomes], seed)
    low, high = np.percentile(draws, [2.5, 97.5]).tolist()
    summary = _interquartile_mean([task.summary(each.trials) for each in outcomes])
    return {"runs": len(outcomes), "mean_return": score, "ci_low": low, "ci_high": high} | summary


def _interquartile_mean(values: Sequence[Any]) -> Any:
    """Of numbers, or of the numbers in rows or lists of the same shape."""
    if isinstance(values[0], dict):
        return {name: _interquartile_mean([each[name] for each in values]) for name in values[0]}
    if isinstance(values[0], list):
        return [_interquartile_mean(each) for each in zip(*values, strict=True)]
    return float(trim_mean(values, 0.25)) if isinstance(values[0], float) else values[0]
