"""From a recipe to a model, and the hyperparameters that a user may set."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from stable_baselines3 import A2C, DQN
from stable_baselines3.common.base_class import BaseAlgorithm
from torch import nn

from cogzoo import checks
from cogzoo.agents.policy import Network
from cogzoo.agents.policy_file import POLICY, load_policy
from cogzoo.support.extras import require
from cogzoo.support.signatures import parameters_of
from cogzoo.training.adjustments import ignore_inputs, start_from
from cogzoo.training.fast_ppo import FastMlpPolicy, FastPPO
from cogzoo.training.recipe import Recipe
from cogzoo.training.vec_env import RecipeEnv

_OF_THE_RECIPE = {
    "n_envs": (1, 2**16),
    "validation_episodes": (1, 10**7),
    "validate_every": (1, 10**12),
    "retries": (0.0, 1.0),
    "cost_of_a_loss": (0.0, 1e6),
    "good_enough": (-1e12, 1e12),
}
_OURS_TO_SET = {"policy", "env", "seed", "device", "tensorboard_log", "verbose", "_init_setup_model"}
_OF_THE_LIBRARY = {"observation_space", "action_space", "lr_schedule", "use_sde", "sde_sample_freq"}
_RANGES = {"gamma": (0, 1), "gae_lambda": (0, 1), "learning_rate": (1e-12, 10), "clip_range": (1e-12, 1e6)}


def classes_of(recipe: Recipe, pixels: bool) -> tuple[type[BaseAlgorithm], type]:
    """The algorithm's class and the policy's."""
    algorithms: dict[str, type[BaseAlgorithm]] = {"ppo": FastPPO, "a2c": A2C, "dqn": DQN}
    if recipe.algorithm == "recurrent-ppo":
        require("train", "sb3_contrib")
        from sb3_contrib import RecurrentPPO

        return RecurrentPPO, RecurrentPPO.policy_aliases["CnnLstmPolicy" if pixels else "MlpLstmPolicy"]
    checks.one_of("algorithm", recipe.algorithm, [*algorithms, "recurrent-ppo"])
    algorithm = algorithms[recipe.algorithm]
    has_own_features = "features_extractor_class" in recipe.algo_args.get("policy_kwargs", {})
    if pixels or has_own_features or algorithm is DQN:
        return algorithm, algorithm.policy_aliases["CnnPolicy" if pixels else "MlpPolicy"]
    return algorithm, FastMlpPolicy


def new_model(recipe: Recipe, env: RecipeEnv, seed: int) -> BaseAlgorithm:
    algorithm, policy = classes_of(recipe, pixels=bool(env.batch.game.image_size))
    try:
        model = algorithm(policy, env, seed=seed % 2**32, device="cpu", **deepcopy(recipe.algo_args))
    except (AssertionError, TypeError) as error:
        raise ValueError(f"Stable-Baselines3 refuses these hyperparameters: {error}") from error
    env.seed(seed)
    if recipe.start:
        earlier = load_policy(recipe.start)
        if not isinstance(earlier, Network) or policy.__name__.startswith("Recurrent") or env.batch.game.image_size:
            raise ValueError("Only a plain MLP can start from another policy, which must be one too.")
        start_from(model.policy, earlier)
    ignore_inputs(model.policy, recipe.ignored, len(env.task.observation_space.low))
    return model


def with_hyperparameters(recipe: Recipe, chosen: Mapping[str, object], pixels: bool) -> Recipe:
    """Each name is a field of the recipe, an argument of the algorithm, or an argument of its policy."""
    of_algorithm, of_policy = (
        {name: each.default for name, each in parameters_of(cls).items()} for cls in classes_of(recipe, pixels)
    )
    names = sorted({*_OF_THE_RECIPE, "start", *of_algorithm, *of_policy} - _OURS_TO_SET - _OF_THE_LIBRARY)
    fields: dict[str, Any] = {}
    algo_args: dict[str, Any] = {"policy_kwargs": {}} | deepcopy(recipe.algo_args)
    for name, value in chosen.items():
        if name not in names:
            guess = "".join(f" Did you mean {each}?" for each in get_close_matches(name, names, 1))
            raise ValueError(
                f"Unknown hyperparameter {name!r} of {recipe.algorithm}.{guess} Choose from: {', '.join(names)}."
            )
        if name in _OF_THE_RECIPE or name == "start":
            fields[name] = _recipe_value(name, value)
        elif name == "policy_kwargs" and isinstance(value, Mapping):
            algo_args[name] |= {key: _value(key, each, of_policy.get(key)) for key, each in value.items()}
        elif name in of_algorithm:
            algo_args[name] = _value(name, value, of_algorithm[name])
        else:
            algo_args["policy_kwargs"][name] = _value(name, value, of_policy[name])
    if "optimizer_class" in chosen and "optimizer_kwargs" not in chosen:
        algo_args["policy_kwargs"].pop("optimizer_kwargs", None)
    return replace(recipe, algo_args=algo_args, **fields)


def _recipe_value(name: str, value: object) -> object:
    if value is None and name in ("start", "good_enough"):
        return None
    if name == "start":
        return Path(str(value), POLICY) if Path(str(value)).is_dir() else Path(str(value))
    low, high = _OF_THE_RECIPE[name]
    (checks.whole if isinstance(low, int) else checks.number)(name, value, low, high)  # type: ignore[arg-type]
    return value


def _value(name: str, value: object, default: object) -> object:
    """Stable-Baselines3 checks few of them, and would fail only once it learns."""
    if name == "net_arch":
        widths = [value] if isinstance(value, int) else list(value) if isinstance(value, tuple) else value
        for width in widths if isinstance(widths, list) else [] if isinstance(widths, dict) else [widths]:
            checks.whole("Each width of net_arch", width, 1, 2**14)
        return widths
    if name == "activation_fn" and isinstance(value, str):
        by_name = {each.lower(): getattr(nn, each) for each in nn.modules.activation.__all__}
        checks.one_of(name, value.lower(), by_name)
        return by_name[value.lower()]
    if isinstance(default, bool):
        checks.flag(name, value)
    elif isinstance(default, int) and not isinstance(value, tuple):
        checks.whole(name, value, -1 if name == "gradient_steps" else 0 if name == "learning_starts" else 1)
    elif isinstance(default, float) and not callable(value):
        checks.number(name, value, *_RANGES.get(name, (0, 1e12)))
    elif isinstance(value, str):
        raise ValueError(f"{name} cannot be the text {value!r}. From Python, train takes objects too.")
    return value
