"""PPO on Zombie Escape beside its peers: steps a second, and the time until it wins all twenty conditions."""

import tempfile
import time
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cogzoo.benchmarks.timing import race
from cogzoo.registry import declaration
from cogzoo.support.rows import Row
from cogzoo.tasks.zombie_escape import TWO_PLAYER_ID

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm

_OURS = "cogzoo's recipe"
_PATIENCE = 120  # times `seconds`: how long a peer may train
_TURN = 2**17  # steps between looks at a peer's score


def training(seed: int, seconds: float) -> Iterator[Row]:
    if not find_spec("stable_baselines3"):
        return
    from cogzoo.training import train
    from cogzoo.training.trainer import reproducible_torch

    with reproducible_torch():
        models = _models(seed)
        times = race({name: partial(_learn, model) for name, model in models.items()}, 7 * seconds)
        rates = {name: _rollout(models[name]) / times[name] for name in models}
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            score = train(TWO_PLAYER_ID, Path(folder), seed=seed).validation_score
            results = {_OURS: (time.perf_counter() - start, score)}
        for name, model in _models(seed).items():
            if name != _OURS:
                results[name] = _time_to_win(model, _PATIENCE * seconds)
    for name, (taken, score) in results.items():
        row = {"group": "PPO on Zombie Escape", "name": name, "per_second": rates[name]}
        yield row | {"ours_over_theirs": rates[_OURS] / rates[name], "seconds": taken, "share_won": score}


def _models(seed: int) -> dict[str, BaseAlgorithm]:
    from stable_baselines3 import PPO

    from cogzoo.training import SeatVecEnv
    from cogzoo.training.algorithms import new_model
    from cogzoo.training.recipe import recipe_for
    from cogzoo.training.trainer import training_env

    recipe = recipe_for(declaration(TWO_PLAYER_ID), "ppo")
    settings, count = recipe.algo_args, recipe.n_envs // 2

    def games(count: int) -> SeatVecEnv:
        return SeatVecEnv(TWO_PLAYER_ID, count, **recipe.env_args, **recipe.shaping)

    models = {
        _OURS: new_model(recipe, training_env(TWO_PLAYER_ID, recipe, {}), seed),
        "SB3, our settings": PPO("MlpPolicy", games(count), seed=seed, device="cpu", **deepcopy(settings)),
        "SB3, its defaults": PPO("MlpPolicy", games(4), seed=seed, device="cpu"),
    }
    if find_spec("sbx"):
        import flax.linen
        import sbx

        network = {"net_arch": settings["policy_kwargs"]["net_arch"], "activation_fn": flax.linen.relu}
        models["SBX, our settings"] = sbx.PPO(
            "MlpPolicy", games(count), seed=seed, **settings | {"policy_kwargs": network}
        )
    return models


def _rollout(model: BaseAlgorithm) -> int:
    return model.n_steps * model.n_envs  # type: ignore[attr-defined]


def _learn(model: BaseAlgorithm, rollouts: int) -> None:
    model.learn(rollouts * _rollout(model), log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]


def _time_to_win(model: BaseAlgorithm, patience: float) -> tuple[float, float]:
    """The seconds that it trained, and its best share of trials won. It stops once that is 1, or at `patience`."""
    from cogzoo.training.recipe import recipe_for

    steps = recipe_for(declaration(TWO_PLAYER_ID), "ppo").steps
    start, best, next_look = time.perf_counter(), 0.0, 0

    def goes_on(*_: object) -> bool:
        nonlocal best, next_look
        out_of_time = time.perf_counter() - start > patience
        if model.num_timesteps >= next_look or out_of_time:
            best, next_look = max(best, _share_won(model)), next_look + _TURN
        return best < 1 and not out_of_time

    model.learn(steps, goes_on, log_interval=None)  # type: ignore[arg-type]
    return time.perf_counter() - start, best


def _share_won(model: BaseAlgorithm) -> float:
    from cogzoo.envs import make_batch

    games = 200
    env = make_batch(TWO_PLAYER_ID, games, condition="all", frame_skip=4)
    observations, _ = env.reset(seed=0, options=env.game.balanced_options(games, 0))
    playing, wins = np.ones(games, bool), 0.0
    while playing.any():
        actions = model.predict(observations.reshape(2 * games, -1), deterministic=True)[0]
        _, rewards, ended, _, _ = env.step(np.reshape(actions, (games, 2)))
        wins, playing = wins + rewards[playing].sum(), playing & ~ended
        observations, _ = env.reset(options={"reset_mask": ended})
    return float(wins / games)  # SBX stops at False only, and not at NumPy's
