"""What a recipe for training is, and the general one for each algorithm."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from stable_baselines3.common.utils import LinearSchedule
from torch import nn

from cogzoo import checks
from cogzoo.registry import Declaration, resolve
from cogzoo.training.cnn import SmallCnn


@dataclass(frozen=True)
class Recipe:
    """How to train one algorithm on one task.

    Attributes:
        algorithm: "ppo", "a2c", "dqn" or "recurrent-ppo".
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
        restart_every: Steps after which a run that is not yet `good_enough` gets new random weights.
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
    restart_every: int | None = None
    validation_episodes: int = 2000
    validate_every: int = 100_000

    def tuned(self, steps: int, n_envs: int = 256, **algo_args: object) -> Recipe:
        """This recipe with another length and some other arguments of the algorithm."""
        return replace(self, steps=steps, n_envs=n_envs, algo_args=self.algo_args | algo_args)

    def of_length(self, steps: int) -> Recipe:
        """One attempt of exactly so many steps."""
        rate = self.algo_args.get("learning_rate")
        once = {"learning_rate": falling(rate.start)} if isinstance(rate, FallingRepeatedly) else {}
        return replace(self.tuned(steps, self.n_envs, **once), good_enough=None, restart_every=None)


def network(*widths: int) -> dict[str, object]:
    fused_adam = {"fused": True, "eps": 1e-5}  # one call for all weights, with Stable-Baselines3's usual epsilon
    return {"net_arch": list(widths), "activation_fn": nn.ReLU, "optimizer_kwargs": fused_adam}


def falling(start: float, end: float = 0.0) -> LinearSchedule:
    return LinearSchedule(start, end, 1.0)


@dataclass(frozen=True)
class FallingRepeatedly:
    """A learning rate that falls from `start` to `end` in each of several attempts."""

    start: float
    end: float
    attempts: int

    def __call__(self, progress_remaining: float) -> float:
        return self.start + (self.end - self.start) * ((1 - progress_remaining) * self.attempts % 1)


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


_RECURRENT_ARGS = {
    "n_steps": 16,
    "batch_size": 1024,
    "n_epochs": 3,
    "learning_rate": falling(3e-3),
    "policy_kwargs": network(64) | {"lstm_hidden_size": 64},
}
_MOST_FOR_PIXELS = {"n_steps": 16, "batch_size": 128, "buffer_size": 20_000, "learning_starts": 2000}
_RECURRENT_STEPS, _PIXEL_STEPS = 1_000_000, 400_000  # at most; such steps are many times dearer


def recipe_for(declared: Declaration, algo: str, pixels: bool = False) -> Recipe:
    """A task's recipe may be a function that returns one, where making it takes time.

    Where the task has none under "recurrent-ppo", or for pixels under a name such as "ppo-pixels", its plain one is
    adapted.
    """
    recipes = {"ppo": PPO, "a2c": A2C, "dqn": DQN, **(resolve(declared.recipes) or {})}
    names = [name for name in recipes if not name.endswith("-pixels")]
    checks.one_of("algorithm", algo, dict.fromkeys([*names, "recurrent-ppo"]))
    if pixels and f"{algo}-pixels" not in recipes:
        tuned = recipes.get("ppo-pixels")
        cnn = _made(tuned).algo_args.get("policy_kwargs", {}).get("features_extractor_class") if tuned else None
        return for_pixels(recipe_for(declared, algo), cnn or SmallCnn)
    if algo not in recipes:
        return with_a_memory(recipe_for(declared, "ppo"))
    return _made(recipes[f"{algo}-pixels" if pixels else algo])


def _made(recipe: Recipe | Callable[[], Recipe]) -> Recipe:
    return recipe() if callable(recipe) else recipe


def with_a_memory(recipe: Recipe) -> Recipe:
    recurrent = recipe.tuned(min(recipe.steps, _RECURRENT_STEPS), min(recipe.n_envs, 256), **_RECURRENT_ARGS)
    return replace(recurrent, algorithm="recurrent-ppo", start=None, restart_every=None, validate_every=recurrent.steps)


def for_pixels(recipe: Recipe, cnn: type[nn.Module]) -> Recipe:
    """Images are large, so there are fewer games at once, and fewer steps in a batch or a replay buffer."""
    layers = {name: value for name, value in recipe.algo_args.get("policy_kwargs", {}).items() if name != "net_arch"}
    smaller = {name: most for name, most in _MOST_FOR_PIXELS.items() if recipe.algo_args.get(name, 0) > most}
    layers |= {"net_arch": [64], "features_extractor_class": cnn}
    tuned = recipe.tuned(
        min(recipe.steps, _PIXEL_STEPS), 64, **smaller, learning_rate=falling(1e-3), policy_kwargs=layers
    )
    episodes = min(recipe.validation_episodes, 2000)
    return replace(tuned, ignored=(), start=None, validation_episodes=episodes, validate_every=tuned.steps)
