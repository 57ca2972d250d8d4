"""One training run, from a recipe to a folder of results."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from stable_baselines3 import A2C, DQN
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure

from cogzoo import checks
from cogzoo.agents import run
from cogzoo.agents.policy import About, load_network
from cogzoo.envs import make_batch
from cogzoo.randomness import derive_seeds
from cogzoo.registry import declaration, full_id
from cogzoo.training.adjustments import ignore_inputs, start_from
from cogzoo.training.curriculum import Curriculum
from cogzoo.training.export import network_of
from cogzoo.training.fast_ppo import FastMlpPolicy, FastPPO
from cogzoo.training.provenance import provenance_of
from cogzoo.training.recipe import Recipe, recipe_for
from cogzoo.training.run_folder import RunFolder
from cogzoo.training.vec_env import RecipeEnv

ALGORITHMS = {"ppo": (FastPPO, FastMlpPolicy), "a2c": (A2C, FastMlpPolicy), "dqn": (DQN, "MlpPolicy")}
CHECKPOINTS = 10


@dataclass(frozen=True)
class Trained:
    """What `train` returns.

    Attributes:
        policy: The file of the best policy in validation.
        metric: What validation scores, such as `mean_return` or `mean_success`.
        validation_score: That policy's score.
        steps: How many steps were taken.
        interrupted: Whether Ctrl-C ended the run early.
    """

    policy: Path
    metric: str
    validation_score: float
    steps: int
    interrupted: bool


def train(
    env_id: str,
    out: str | Path,
    algo: str = "ppo",
    seed: int = 0,
    steps: int | None = None,
    env_args: Mapping[str, object] | None = None,
    overwrite: bool = False,
    recipe: Recipe | None = None,
    report: Callable[[int, int, float], None] = lambda done, total, best: None,
) -> Trained:
    """Train a policy with Stable-Baselines3. Ctrl-C ends the run early and keeps what it has.

    Args:
        env_id: An id from `cogzoo list`, or "module:id" for your own.
        out: The run's folder.
        algo: "ppo", "a2c", "dqn", or another of the task's recipes, such as "ppo-partner".
        seed: Fixes every random draw.
        steps: How many steps to train for, in place of the recipe's length and its early stop.
        env_args: The environment's arguments, which override the recipe's.
        overwrite: Whether to replace a run that `out` holds. That happens only once this one is complete.
        recipe: A `Recipe` in place of the task's.
        report: Called after each validation with the steps done, the steps in all, and the best score so far.
    """
    declared, env_args = declaration(env_id), dict(env_args or {})
    recipe = recipe or recipe_for(declared, algo)
    recipe = recipe if steps is None else replace(recipe, steps=steps, good_enough=None)
    checks.whole("steps", recipe.steps, 1)
    if declared.with_partner and "partner" in {**recipe.env_args, **env_args}:
        env_id = declared.with_partner
    env_id, validation_args = full_id(env_id), {**recipe.env_args, **env_args}
    env = training_env(env_id, recipe, env_args)
    folder = RunFolder(Path(out), overwrite, f"mean_{env.task.metric or 'return'}")
    validator = _Validator(folder, recipe, env, About(env_id=env_id, env_args=validation_args, seed=seed), report)
    interrupted = False
    with reproducible_torch():
        try:
            model = new_model(recipe, env, derive_seeds(seed, "training", 1).item())
            model.set_logger(configure(str(folder.tensorboard), ["tensorboard"]))
            with closing(model.logger):
                validator.init_callback(model)
                try:
                    model.learn(recipe.steps, validator, log_interval=None)  # type: ignore[arg-type]
                except KeyboardInterrupt:
                    interrupted = True
                validator.validate()
        except BaseException:
            folder.discard_if_nothing_was_learned()
            raise
    folder.write_results(model, f"{algo.upper()} on {env_id}")
    if not interrupted:
        folder.replace_the_old_run()
    return Trained(folder.policy, folder.metric, validator.best, model.num_timesteps, interrupted)


def training_env(env_id: str, recipe: Recipe, env_args: Mapping[str, object]) -> RecipeEnv:
    arguments = {**recipe.env_args, **recipe.shaping, **env_args}
    seats = make_batch(env_id, 1, **arguments).game.seats
    return RecipeEnv(env_id, recipe.n_envs // seats, recipe.cost_of_a_loss, **arguments)


def new_model(recipe: Recipe, env: RecipeEnv, seed: int) -> BaseAlgorithm:
    algorithm, policy = ALGORITHMS[recipe.algorithm]
    model = algorithm(policy, env, seed=seed % 2**32, device="cpu", **deepcopy(recipe.algo_args))
    env.seed(seed)
    if recipe.start:
        start_from(model.policy, load_network(recipe.start))
    ignore_inputs(model.policy, recipe.ignored, len(env.task.observation_space.low))
    return model


@contextmanager
def reproducible_torch() -> Iterator[None]:
    """One thread: the weights then do not depend on the number of cores, and these small nets lose little."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


class _Validator(BaseCallback):
    """Plays the greedy policy on validation seeds, and keeps the best."""

    def __init__(
        self,
        folder: RunFolder,
        recipe: Recipe,
        env: RecipeEnv,
        about: About,
        report: Callable[[int, int, float], None],
    ) -> None:
        super().__init__()
        self.folder, self.recipe, self.about, self.report = folder, recipe, about, report
        self.metric, self.provenance = env.task.metric, provenance_of(env, env.task)
        self.env, self.best = env, -float("inf")
        episodes, seed = recipe.validation_episodes, about["seed"]
        self.curriculum = Curriculum(env.batch.game.balanced_options(episodes, seed), episodes, recipe.retries, seed)
        self.next_validation = self.checkpoints = 0

    def _on_step(self) -> bool:
        if self.num_timesteps >= self.next_validation:
            self.next_validation += min(self.recipe.validate_every, self.recipe.steps // CHECKPOINTS)
            self.validate()
        return self.recipe.good_enough is None or self.best < self.recipe.good_enough

    def validate(self) -> None:
        about, steps = self.about, self.model.num_timesteps
        network = network_of(self.model, self.provenance, about)
        played = run(
            about["env_id"], [network], self.recipe.validation_episodes, about["seed"], about["env_args"], "validation"
        )
        score = float(np.mean(played.trials[self.metric] if self.metric else played.returns))
        if self.recipe.retries and self.metric:
            self.curriculum.note(played.trials["episode"], played.trials[self.metric])
            self.env.autoreset_options = self.curriculum.draw(self.env.batch.num_envs)
        if score >= self.best:
            network.save(self.folder.policy)
            self.best = score
        if (due := min(steps * CHECKPOINTS // self.recipe.steps, CHECKPOINTS)) > self.checkpoints:
            network.save(self.folder.checkpoint(steps))
            self.checkpoints = due
        self.folder.curve.append((steps, score))
        self.model.logger.record(f"validation/{self.folder.metric}", score)
        self.model.logger.dump(steps)
        self.report(steps, self.recipe.steps, self.best)
