"""One training run, from a recipe to a folder of results."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from stable_baselines3.common.logger import configure

from cogzoo import checks
from cogzoo.agents.policy import About
from cogzoo.envs import make_batch
from cogzoo.envs.pixels import take_image_size
from cogzoo.randomness import derive_seeds
from cogzoo.registry import declaration, full_id
from cogzoo.support.rows import Row
from cogzoo.training import run_folder
from cogzoo.training.algorithms import new_model, with_hyperparameters
from cogzoo.training.recipe import Recipe, recipe_for
from cogzoo.training.run_folder import RunFolder
from cogzoo.training.run_record import new_record
from cogzoo.training.validation import Report, Validator
from cogzoo.training.vec_env import RecipeEnv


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
    report: Report = lambda done, total, best: None,
    hyperparameters: Mapping[str, object] | None = None,
    resume: bool = False,
) -> Trained:
    """Train a policy with Stable-Baselines3. Ctrl-C ends the run early and keeps what it has.

    Args:
        env_id: An id from `cogzoo list`, or "module:id" for your own.
        out: The run's folder.
        algo: "ppo", "recurrent-ppo", "a2c", "dqn", or another of the task's recipes, such as "ppo-partner".
        seed: Fixes every random draw.
        steps: How many steps to train for, in place of the recipe's length and its early stop.
        env_args: The environment's arguments, which override the recipe's.
        overwrite: Whether to replace a run that `out` holds. That happens only once this one is complete.
        recipe: A `Recipe` in place of the task's.
        report: Called every so often with the steps done, the steps in all, and the best score so far.
        hyperparameters: By name, arguments of Stable-Baselines3's algorithm or of its policy, or numbers of the
            `Recipe`, in place of the recipe's.
        resume: Whether to carry on the run in `out`, whose settings must be these. Without one, it starts afresh.
    """
    plan = plan_run(env_id, algo, seed, steps, env_args or {}, hyperparameters or {}, recipe)
    with run_folder.opened(Path(out), plan.record, overwrite, resume) as folder, reproducible_torch():
        if result := folder.record.get("result"):
            logging.getLogger("cogzoo").info("The run in %s has already finished.", out)
            return Trained(folder.policy, interrupted=False, **result)
        return _learn(plan, folder, report)


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    about: About
    env_args: Mapping[str, object]
    record: Row
    title: str


def plan_run(
    env_id: str,
    algo: str,
    seed: int,
    steps: int | None,
    env_args: Mapping[str, object],
    hyperparameters: Mapping[str, object],
    recipe: Recipe | None = None,
) -> Plan:
    """What the arguments of `train` come to, checked."""
    declared, pixels = declaration(env_id), take_image_size(env_args)[0] is not None
    recipe = recipe or recipe_for(declared, algo, pixels)
    recipe = recipe if steps is None else recipe.of_length(steps)
    recipe = with_hyperparameters(recipe, hyperparameters, pixels)
    checks.whole("steps", recipe.steps, 1)
    checks.whole("seed", seed, 0)
    module, played_args = env_id.rpartition(":")[0], {**recipe.env_args, **env_args}
    env_id = full_id(declared.with_partner if declared.with_partner and "partner" in played_args else env_id)
    settings = {"env_id": f"{module}:{env_id}" if module else env_id, "algo": algo, "seed": seed, "steps": steps}
    record = new_record(settings | {"env_args": env_args, "hyperparameters": hyperparameters}, recipe)
    about = About(env_id=env_id, env_args=played_args, seed=seed)
    return Plan(recipe, about, env_args, record, f"{algo.upper()} on {env_id}")


def _learn(plan: Plan, folder: RunFolder, report: Report) -> Trained:
    recipe, seed = plan.recipe, derive_seeds(plan.about["seed"], "training", 1).item()
    env = training_env(plan.about["env_id"], recipe, plan.env_args)
    model, validator = new_model(recipe, env, seed), Validator(folder, recipe, env, plan.about, report)
    model.set_logger(configure(str(folder.tensorboard), ["tensorboard"]))
    interrupted = False
    with closing(model.logger):
        validator.init_callback(model)
        if progress := folder.load_progress(model):
            logging.getLogger("cogzoo").info("Resuming %s after %s steps.", folder.path, f"{model.num_timesteps:,}")
            validator.take_up(progress)
            seed = derive_seeds(seed + model.num_timesteps, "training", 1).item()  # or the same games would come again
            model.set_random_seed(seed % 2**32)
            env.seed(seed)
        try:
            model.learn(recipe.steps - model.num_timesteps, validator, None, reset_num_timesteps=False)  # type: ignore[arg-type]
        except KeyboardInterrupt:
            interrupted = True
        if not validator.curve or validator.curve[-1][0] < model.num_timesteps or not interrupted:
            validator.validate()
        validator.save_progress()
    folder.write_curve(validator.curve, validator.metric, plan.title)
    result = {"metric": validator.metric, "validation_score": validator.best, "steps": model.num_timesteps}
    if not interrupted:
        folder.finish(result)
    return Trained(folder.policy, validator.metric, validator.best, model.num_timesteps, interrupted)


def training_env(env_id: str, recipe: Recipe, env_args: Mapping[str, object]) -> RecipeEnv:
    arguments = {**recipe.env_args, **recipe.shaping, **env_args}
    seats = make_batch(env_id, 1, **arguments).game.seats
    return RecipeEnv(env_id, max(recipe.n_envs // seats, 1), recipe.cost_of_a_loss, **arguments)


@contextmanager
def reproducible_torch() -> Iterator[None]:
    """One thread: the weights then do not depend on the number of cores, and these small nets lose little."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
