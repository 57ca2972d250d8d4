"""Agents side by side on the same seeds."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from cogzoo.agents import run
from cogzoo.agents.loop import Outcome, seat
from cogzoo.compiled import Array
from cogzoo.envs import Task, make_batch
from cogzoo.envs.role_choice import RoleChoice
from cogzoo.envs.zombie_escape import ZombieEscape
from cogzoo.envs.zombie_escape.rules import WINS_NEEDED
from cogzoo.registry import SOLO_ID, full_id


def line_up(env_id: str, agent: Any, partner: Any, env_args: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """Who takes which seat, and the environment's arguments. A partner takes seat 1, or the Solo game's."""
    if partner is None:
        return [agent], env_args
    if make_batch(env_id, 1, **env_args).game.seats == 2:
        return [agent, partner], env_args
    if full_id(env_id) != SOLO_ID:
        raise ValueError(f"{full_id(env_id)} has no partner. Only the Zombie Escape environments do.")
    return [agent], env_args | {"partner": partner}


def evaluate(
    env_id: str,
    agents: Sequence[Any],
    episodes: int = 1000,
    seed: int = 0,
    partner: Any = None,
    env_args: dict[str, Any] | None = None,
    advance: Callable[[int], None] = lambda episodes: None,
) -> list[dict[str, Any]]:
    """A row for each agent. Every agent meets the same episodes."""
    line_ups = [line_up(env_id, agent, partner, env_args or {}) for agent in agents]
    for players, arguments in line_ups:  # a mistake in the last agent should not cost the first one's time
        env = make_batch(env_id, 1, **arguments)
        seat(env, players)
    rows = []
    for agent, (players, arguments) in zip(agents, line_ups, strict=True):
        outcome = run(env_id, players, episodes, seed, arguments, advance=advance)
        low, high = interval(outcome.returns)
        row = {"agent": str(agent), "episodes": episodes, "mean_return": float(outcome.returns.mean())}
        rows.append(row | {"ci_low": low, "ci_high": high} | _task_scores(env.task, outcome))
    return rows


def interval(values: Array) -> tuple[float | None, float | None]:
    """A 95% interval for the mean: Wilson's for wins and losses, Student's otherwise."""
    count, mean = len(values), float(values.mean())
    if np.isin(values, (0, 1)).all():
        spread = ndtri(0.975) ** 2 / count
        centre, half = mean + spread / 2, np.sqrt(spread * (mean * (1 - mean) + spread / 4))
        low, high = (centre - half) / (1 + spread), (centre + half) / (1 + spread)
        return float(np.clip(low, 0, mean)), float(np.clip(high, mean, 1))
    if count < 2:
        return None, None
    half = float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / np.sqrt(count))
    return mean - half, mean + half


def _task_scores(task: Task, outcome: Outcome) -> dict[str, Any]:
    trials = outcome.trials
    if isinstance(task, (ZombieEscape, RoleChoice)):
        return _zombie_escape_scores(task, trials)
    return {f"mean_{name}": float(trials[name].mean()) for name in task.averaged}


def _zombie_escape_scores(task: ZombieEscape | RoleChoice, trials: dict[str, Array]) -> dict[str, Any]:
    def scores(chosen: Any) -> dict[str, float]:
        success, margin = trials["success"][chosen], trials["margin"][chosen]
        return {"success_rate": float(success.mean()), "mean_margin": float(margin.mean())}

    overall: dict[str, Any] = scores(slice(None))
    if task.episode == "condition":
        overall["mastered_rate"] = float(np.mean(np.bincount(trials["episode"], trials["success"]) == WINS_NEEDED))
    overall["conditions"] = [
        {"condition": task.conditions[index].name, **scores(trials["condition_index"] == index)}
        for index in np.unique(trials["condition_index"])
    ]
    return overall
