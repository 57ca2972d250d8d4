"""Scoring a model as it learns, keeping the best policy, and saving enough to resume from."""

import time
from collections.abc import Callable

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from cogzoo.agents import run
from cogzoo.agents.policy import About
from cogzoo.agents.policy_file import load_policy
from cogzoo.agents.sb3.reading import read_model
from cogzoo.randomness import derive_seeds
from cogzoo.training.algorithms import new_model
from cogzoo.training.curriculum import Curriculum
from cogzoo.training.export import without_torch
from cogzoo.training.recipe import Recipe
from cogzoo.training.run_folder import Progress, RunFolder
from cogzoo.training.vec_env import RecipeEnv

CHECKPOINTS = 10
_SAVE_EVERY = 3.0  # seconds; no more than this is lost to a kill
Report = Callable[[int, int, float], None]


class Validator(BaseCallback):
    """Plays the greedy policy on validation seeds."""

    def __init__(self, folder: RunFolder, recipe: Recipe, env: RecipeEnv, about: About, report: Report) -> None:
        super().__init__()
        self.folder, self.recipe, self.env, self.about, self.report = folder, recipe, env, about, report
        self.metric = f"mean_{env.task.metric or 'return'}"
        episodes, seed = recipe.validation_episodes, about["seed"]
        self.curriculum = Curriculum(env.batch.game.balanced_options(episodes, seed), episodes, recipe.retries, seed)
        self.curve: list[tuple[int, float]] = []
        self.best, self.interval = -float("inf"), min(recipe.validate_every, max(recipe.steps // CHECKPOINTS, 1))
        self.next_validation = self.checkpoints = self.attempt = 0
        self.saved_at = time.monotonic()

    def take_up(self, progress: Progress) -> None:
        self.curve = [(steps, score) for steps, score in progress["curve"]]
        self.curriculum.failures[:] = progress["failures"] or 0
        self.checkpoints = self._checkpoints_due(self.curve[-1][0])
        self.next_validation = (self.curve[-1][0] // self.interval + 1) * self.interval
        self.attempt = self._attempt_due()
        self._redraw_conditions()

    def _init_callback(self) -> None:
        if self.folder.policy.exists():  # it may be newer than the saved model
            self.best = load_policy(self.folder.policy).about["validation_score"]

    def _on_step(self) -> bool:
        if self.num_timesteps >= self.next_validation:
            self.next_validation += self.interval
            self.validate()
        return self.recipe.good_enough is None or self.best < self.recipe.good_enough

    def _on_rollout_start(self) -> None:
        if self._attempt_due() > self.attempt:
            self._restart()
        if self.curve and time.monotonic() - self.saved_at > _SAVE_EVERY:
            self.save_progress()
            self.report(self.model.num_timesteps, self.recipe.steps, self.best)

    def _attempt_due(self) -> int:
        return self.model.num_timesteps // self.recipe.restart_every if self.recipe.restart_every else 0

    def _restart(self) -> None:
        self.attempt = self._attempt_due()
        seed = derive_seeds(self.about["seed"], "training", self.attempt + 1)[-1].item()
        self.model.policy.load_state_dict(new_model(self.recipe, self.env, seed).policy.state_dict())
        self.model.policy.optimizer.state.clear()
        self.curriculum.failures[:] = 0
        self._redraw_conditions()

    def save_progress(self) -> None:
        failures = self.curriculum.failures.tolist() if self.recipe.retries else []
        self.folder.save_progress(self.model, Progress(curve=self.curve, failures=failures))
        self.saved_at = time.monotonic()

    def validate(self) -> None:
        about, steps, metric = self.about, self.model.num_timesteps, self.env.task.metric
        policy = without_torch(read_model(self.model), about)
        played = run(
            about["env_id"], [policy], self.recipe.validation_episodes, about["seed"], about["env_args"], "validation"
        )
        score = policy.about["validation_score"] = float(np.mean(played.trials[metric] if metric else played.returns))
        if self.recipe.retries and metric:
            self.curriculum.note(played.trials["episode"], played.trials[metric])
            self._redraw_conditions()
        if score >= self.best:
            policy.save(self.folder.policy)
            self.best = score
        if (due := self._checkpoints_due(steps)) > self.checkpoints:
            policy.save(self.folder.checkpoint(steps))
            self.checkpoints = due
        self.curve.append((steps, score))
        self.model.logger.record(f"validation/{self.metric}", score)
        self.model.logger.dump(steps)
        self.report(steps, self.recipe.steps, self.best)

    def _checkpoints_due(self, steps: int) -> int:
        return min(steps * CHECKPOINTS // self.recipe.steps, CHECKPOINTS)

    def _redraw_conditions(self) -> None:
        if self.recipe.retries:
            self.env.autoreset_options = self.curriculum.draw(self.env.batch.num_envs)
