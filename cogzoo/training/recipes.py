"""Tuned settings for each task and algorithm."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stable_baselines3.common.utils import LinearSchedule
from torch import nn

from cogzoo import checks
from cogzoo.agents.policy import SHIPPED
from cogzoo.agents.strangers import TRAINING_PARTNERS, training_conditions
from cogzoo.envs import Task
from cogzoo.envs.zombie_escape import Feature, ZombieEscape


@dataclass(frozen=True)
class Recipe:
    steps: int  # one step is one action of one seat
    n_envs: int  # seats at play at once
    algo_args: dict[str, Any]
    env_args: dict[str, Any] = field(default_factory=dict)  # the user's own override these
    shaping: dict[str, Any] = field(default_factory=dict)  # the same, but never used in validation
    ignored: tuple[int, ...] = ()  # columns of the observation that the policy must not use
    start: Path | None = None  # a policy to start from
    cost_of_a_loss: float = 0.0  # taken off the reward in training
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


def _tuned(algo: str, steps: int, n_envs: int = 256, tuning: dict[str, Any] | None = None, **rest: Any) -> Recipe:
    return Recipe(steps, n_envs, _GENERAL[algo].algo_args | (tuning or {}), **rest)


_ZOMBIE_ESCAPE: dict[str, Any] = {
    "env_args": {"condition": "all", "frame_skip": 4},
    "shaping": {"reward": "margin", "condition": ["all", 4, 5, 6]},  # the three tight ones come twice as often
    "ignored": (Feature.TOP,),  # so that what it learns in one condition serves the mirror image
    "validation_episodes": 200,
}
_ZOMBIE_PPO = {"ent_coef": 0.003, "gae_lambda": 0.9, "batch_size": 1024, "policy_kwargs": _network(128, 64)}
_ZOMBIE_A2C = {"ent_coef": 0.03, "gae_lambda": 0.9, "normalize_advantage": True, "n_steps": 16}
_SAMPLING = {"gae_lambda": 0.8, "ent_coef": 0.003}
_SAMPLING_A2C: dict[str, Any] = {
    "gae_lambda": 0.5,
    "ent_coef": 0.05,
    "normalize_advantage": True,
    "n_steps": 4,
    "learning_rate": _falling(5e-3),
}
# A failed trial uses up nothing that the return shows until the tenth, so these look little ahead.
_ROLES = {"gamma": 0.5, "batch_size": 512, "ent_coef": 0.01}
_ROLES_A2C = {"gamma": 0.5, "normalize_advantage": True, "ent_coef": 0.01}
_ROLES_DQN = {"gamma": 0.5, "learning_starts": 5000, "target_update_interval": 2000}
_ONE_STEP_PPO = {"ent_coef": 0.01}
_ONE_STEP_A2C: dict[str, Any] = {
    "ent_coef": 0.1,
    "normalize_advantage": True,
    "n_steps": 2,
    "learning_rate": _falling(3e-3),
}

_TUNED = {
    ("ZombieEscape", "ppo"): _tuned("ppo", 12_000_000, 512, _ZOMBIE_PPO, **_ZOMBIE_ESCAPE),
    ("ZombieEscape", "a2c"): _tuned("a2c", 6_000_000, 128, _ZOMBIE_A2C, **_ZOMBIE_ESCAPE),
    ("ZombieEscape", "dqn"): _tuned("dqn", 6_000_000, 512, **_ZOMBIE_ESCAPE),
    **{
        ("RoleChoice", algo): _tuned(algo, steps, 64, tuning, shaping={"reward": "margin"}, validation_episodes=1800)
        for algo, steps, tuning in [
            ("ppo", 300_000, _ROLES),
            ("a2c", 200_000, _ROLES_A2C),
            ("dqn", 150_000, _ROLES_DQN),
        ]
    },
    **{
        ("AIASSampling", algo): _tuned(algo, steps, 512, tuning, validation_episodes=16_000, validate_every=10**6)
        for algo, steps, tuning in [
            ("ppo", 6_000_000, _SAMPLING),
            ("a2c", 3_000_000, _SAMPLING_A2C),
            ("dqn", 2_000_000, {}),
        ]
    },
    **{
        (task, algo): _tuned(algo, steps, 256, tuning, shaping={"reward": reward}, validation_episodes=16_000)
        for task, reward in [("ColorClouds", "score"), ("Gabor", "score"), ("Urn", "expected")]
        for algo, steps, tuning in [
            ("ppo", 1_500_000, _ONE_STEP_PPO),
            ("a2c", 1_000_000, _ONE_STEP_A2C),
            ("dqn", 500_000, {}),
        ]
    },
}


def _with_strangers() -> Recipe:
    """The recipe of `ppo-partner`, for ZombieEscapeSolo."""
    hard = list(range(1, 10))  # nearly all of a pair's losses come in these conditions
    tuning = {"gamma": 0.998, "gae_lambda": 0.95, "ent_coef": 0.01, "batch_size": 2048}
    return _tuned(
        "ppo",
        40_000_000,
        512,
        _ZOMBIE_PPO | tuning,
        env_args={"partner": list(TRAINING_PARTNERS), "episode": "condition", "frame_skip": 2},
        shaping={"reward": "margin", "condition": [*["all"] * 6, *[4, 5, 6] * 4, *hard * 12, *training_conditions()]},
        ignored=(Feature.TOP,),
        # From scratch it settles for baiting as the faster player, which only just fails.
        start=SHIPPED / "baselines/zombie-escape-ppo-0.npz",
        cost_of_a_loss=0.5,
        validation_episodes=540,
        validate_every=2_000_000,
    )


def recipe_for(task: Task, algo: str) -> Recipe:
    """A task with no recipe of its own, such as a user's, gets the general one."""
    checks.one_of("algorithm", algo, [*_GENERAL, *["ppo-partner"] * isinstance(task, ZombieEscape)])
    if algo == "ppo-partner":
        return _with_strangers()
    return _TUNED.get((type(task).__name__, algo), _GENERAL[algo])
