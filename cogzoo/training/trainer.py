"""One training run, from a recipe to a folder of results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure

from cogzoo import checks
from cogzoo.agents import run
from cogzoo.agents.policy import load_network
from cogzoo.envs import make_batch
from cogzoo.randomness import derive_seeds
from cogzoo.registry import SOLO_ID, full_id
from cogzoo.training.adjustments import CostlyLosses, ignore_inputs, start_from
from cogzoo.training.export import export_policy
from cogzoo.training.recipes import Recipe, recipe_for
from cogzoo.training.run_folder import RunFolder
from cogzoo.training.vec_env import SeatVecEnv

ALGORITHMS = {"ppo": PPO, "ppo-partner": PPO, "a2c": A2C, "dqn": DQN}
CHECKPOINTS = 10


@dataclass(frozen=True)
class Trained:
    policy: Path  # the best one in validation
    validation_return: float
    steps: int
    interrupted: bool


def train(
    env_id: str,
    out: str | Path,
    algo: str = "ppo",
    seed: int = 0,
    steps: int | None = None,
    env_args: dict[str, Any] | None = None,
    overwrite: bool = False,
    recipe: Recipe | None = None,
    report: Callable[[int, int, float], None] = lambda done, total, best: None,
) -> Trained:
    """Train into the folder `out`. Ctrl-C ends the run early and keeps what it has."""
    env_id, env_args = full_id(env_id), env_args or {}
    if "ZombieEscape" in env_id and (algo == "ppo-partner" or "partner" in env_args):
        env_id = SOLO_ID
    probe = make_batch(env_id, 1, **env_args)
    recipe = recipe or recipe_for(probe.task, algo)
    recipe = recipe if steps is None else replace(recipe, steps=steps)
    checks.whole("steps", recipe.steps, 1)
    (training_seed,) = derive_seeds(seed, "training", 1).tolist()
    env = SeatVecEnv(env_id, recipe.n_envs // probe.game.seats, **recipe.env_args | recipe.shaping | env_args)
    about = {"env_id": env_id, "env_args": recipe.env_args | env_args, "seed": seed}
    folder = RunFolder(Path(out), overwrite)
    keeper = _Keeper(folder, recipe, about, report)
    interrupted = False
    with _reproducible_torch():
        arguments = deepcopy(recipe.algo_args)
        shaped = CostlyLosses(env, recipe.cost_of_a_loss) if recipe.cost_of_a_loss else env
        model = ALGORITHMS[algo]("MlpPolicy", shaped, seed=training_seed % 2**32, device="cpu", **arguments)
        env.seed(training_seed)
        if recipe.start:
            start_from(model.policy, load_network(recipe.start))
        ignore_inputs(model.policy, recipe.ignored, len(env.task.observation_space.low))
        model.set_logger(configure(str(folder.tensorboard), ["tensorboard"]))
        try:
            model.learn(recipe.steps, keeper, log_interval=None)
        except KeyboardInterrupt:
            interrupted = True
        keeper.validate()
        model.logger.close()
    folder.finish(model, f"{algo.upper()} on {env_id}")
    return Trained(folder.policy, keeper.best, model.num_timesteps, interrupted)


@contextmanager
def _reproducible_torch() -> Iterator[None]:
    """One thread: the weights then do not depend on the number of cores, and these small nets lose little."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


class _Keeper(BaseCallback):
    """Plays the greedy policy on validation seeds, and keeps the best."""

    def __init__(self, folder: RunFolder, recipe: Recipe, about: dict[str, Any], report: Callable) -> None:
        super().__init__()
        self.folder, self.recipe, self.about, self.report = folder, recipe, about, report
        self.best = -float("inf")
        self.next_validation = self.checkpoints = 0

    def _on_step(self) -> bool:
        if self.num_timesteps >= self.next_validation:
            self.next_validation += min(self.recipe.validate_every, self.recipe.steps // CHECKPOINTS)
            self.validate()
        return True

    def validate(self) -> None:
        about, steps = self.about, self.model.num_timesteps
        network = export_policy(self.model, **about)
        episodes = self.recipe.validation_episodes
        score = run(about["env_id"], [network], episodes, about["seed"], about["env_args"], "validation")
        yardstick = self.training_env.unwrapped.task.yardstick  # type: ignore[attr-defined]
        mean = float(np.mean(score.trials[yardstick] if yardstick else score.returns))
        if mean >= self.best:
            network.save(self.folder.policy)
            self.best = mean
        if (due := min(steps * CHECKPOINTS // self.recipe.steps, CHECKPOINTS)) > self.checkpoints:
            network.save(self.folder.checkpoint(steps))
            self.checkpoints = due
        self.folder.curve.append((steps, mean))
        self.model.logger.record("validation/mean_return", mean)
        self.model.logger.dump(steps)
        self.report(steps, self.recipe.steps, self.best)
