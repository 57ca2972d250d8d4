"""What a recipe for training is, and the general one for each algorithm."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from stable_baselines3.common.utils import LinearSchedule
from torch import nn

from cogzoo import checks
from cogzoo.registry import Declaration, resolve


@dataclass(frozen=True)
class Recipe:
    """How to train one algorithm on one task.

    Attributes:
        algorithm: "ppo", "a2c" or "dqn".
        steps: How long to train. One step is one action of one seat.
        n_envs: Seats at play at once.
        algo_args: Arguments of Stable-Baselines3's class.
        env_args: Arguments of the environment. The user's own override them.
        shaping: The same, for training only and never for validation.
        ignored: Columns of the observation that the policy must not use.
        start: A policy to start from.
        cost_of_a_loss: What training takes off the reward of a trial whose `success` is false.
        retries: The share of training games that start as a recently failed validation episode did, for example in
            its condition. It needs a `metric` of which 1 is a success, and no `shaping` that changes the conditions.
        good_enough: A validation score at which training stops early.
        validation_episodes: How many episodes each validation plays.
        validate_every: Steps between validations.
    """

    algorithm: str
    steps: int
    n_envs: int
    algo_args: dict[str, Any]
    env_args: Mapping[str, object] = field(default_factory=dict)
    shaping: Mapping[str, object] = field(default_factory=dict)
    ignored: tuple[int, ...] = ()
    start: Path | None = None
    cost_of_a_loss: float = 0.0
    retries: float = 0.0
    good_enough: float | None = None
    validation_episodes: int = 2000
    validate_every: int = 100_000

    def tuned(self, steps: int, n_envs: int = 256, **algo_args: object) -> "Recipe":
        """This recipe with another length and some other arguments of the algorithm."""
        return replace(self, steps=steps, n_envs=n_envs, algo_args=self.algo_args | algo_args)


def network(*widths: int) -> dict[str, object]:
    fused_adam = {"fused": True, "eps": 1e-5}  # one call for all weights, with Stable-Baselines3's usual epsilon
    return {"net_arch": list(widths), "activation_fn": nn.ReLU, "optimizer_kwargs": fused_adam}


def falling(start: float, end: float = 0.0) -> LinearSchedule:
    return LinearSchedule(start, end, 1.0)


_SHARED = {"gamma": 1.0, "learning_rate": falling(2e-3), "policy_kwargs": network(64, 64)}
_DQN_ARGS = {
    "buffer_size": 500_000,
    "learning_starts": 20_000,
    "batch_size": 512,
    "train_freq": 1,
    "target_update_interval": 10_000,
    "exploration_fraction": 0.3,
    "exploration_final_eps": 0.02,
}
PPO = Recipe("ppo", 1_000_000, 256, _SHARED | {"n_steps": 32, "batch_size": 2048, "n_epochs": 3})
A2C = Recipe("a2c", 1_000_000, 256, _SHARED | {"n_steps": 8, "use_rms_prop": False})
DQN = Recipe("dqn", 1_000_000, 256, _SHARED | _DQN_ARGS)


def recipe_for(declared: Declaration, algo: str) -> Recipe:
    """A task's recipe may be a function that returns one, where making it takes time."""
    recipes = {"ppo": PPO, "a2c": A2C, "dqn": DQN, **(resolve(declared.recipes) or {})}
    checks.one_of("algorithm", algo, recipes)
    recipe = recipes[algo]
    return recipe() if callable(recipe) else recipe
