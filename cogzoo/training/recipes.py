"""Tuned settings for each task and algorithm."""

from dataclasses import dataclass, field
from typing import Any

from stable_baselines3.common.utils import LinearSchedule
from torch import nn

from cogzoo import checks
from cogzoo.envs import Task


@dataclass(frozen=True)
class Recipe:
    steps: int  # one step is one action of one seat
    n_envs: int  # seats at play at once
    algo_args: dict[str, Any]
    env_args: dict[str, Any] = field(default_factory=dict)  # the user's own override these
    shaping: dict[str, Any] = field(default_factory=dict)  # the same, but never used in validation
    validation_episodes: int = 2000
    validate_every: int = 100_000


def _network(*widths: int) -> dict[str, Any]:
    return {"net_arch": list(widths), "activation_fn": nn.ReLU}


def _falling(start: float, end: float = 0.0) -> LinearSchedule:
    return LinearSchedule(start, end, 1.0)


_PPO = {"n_steps": 32, "batch_size": 2048, "n_epochs": 3, "gamma": 1.0, "policy_kwargs": _network(64, 64)}
_A2C = {"n_steps": 8, "gamma": 1.0, "use_rms_prop": False, "policy_kwargs": _network(64, 64)}
_DQN = {
    "buffer_size": 500_000,
    "learning_starts": 20_000,
    "batch_size": 512,
    "train_freq": 1,
    "target_update_interval": 10_000,
    "exploration_fraction": 0.3,
    "exploration_final_eps": 0.02,
    "gamma": 1.0,
    "policy_kwargs": _network(64, 64),
}
_GENERAL = {
    "ppo": Recipe(1_000_000, 256, _PPO | {"learning_rate": _falling(2e-3)}),
    "a2c": Recipe(1_000_000, 256, _A2C | {"learning_rate": _falling(2e-3)}),
    "dqn": Recipe(1_000_000, 256, _DQN | {"learning_rate": _falling(2e-3)}),
}


def _zombie_escape(algo: str, steps: int, **algo_args: Any) -> Recipe:
    return Recipe(
        steps,
        512,
        _GENERAL[algo].algo_args | algo_args,
        env_args={"condition": "all", "frame_skip": 4},
        shaping={"reward": "margin"},
        validation_episodes=200,
    )


_TUNED = {
    ("ZombieEscape", "ppo"): _zombie_escape("ppo", 12_000_000),
    ("ZombieEscape", "a2c"): _zombie_escape("a2c", 12_000_000),
    ("ZombieEscape", "dqn"): _zombie_escape("dqn", 6_000_000),
}


def recipe_for(task: Task, algo: str) -> Recipe:
    """A task with no recipe of its own, such as a user's, gets the general one."""
    checks.one_of("algorithm", algo, _GENERAL)
    return _TUNED.get((type(task).__name__, algo), _GENERAL[algo])
