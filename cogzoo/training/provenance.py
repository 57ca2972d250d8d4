"""What a model was trained on. It is kept on the model, so that Stable-Baselines3 saves and loads it too."""

import inspect
import traceback
from typing import TypedDict

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import (
    VecCheckNan,
    VecEnv,
    VecEnvWrapper,
    VecMonitor,
    VecNormalize,
    VecVideoRecorder,
)

from cogzoo.envs import Task
from cogzoo.support.rows import Row

ATTRIBUTE = "cogzoo_provenance"
_HARMLESS = (VecMonitor, VecCheckNan, VecVideoRecorder)


class Provenance(TypedDict):
    task: str
    settings: Row
    frame_skip: int | None
    wrappers: list[str]  # those that may have changed what the model saw or did


def provenance_of(env: VecEnv, task: Task) -> Provenance:
    wrappers = [type(wrapper).__name__ for wrapper in doubtful_wrappers(env)]
    return Provenance(
        task=type(task).__name__,
        settings=task.settings(),
        frame_skip=getattr(task, "frame_skip", None),
        wrappers=wrappers,
    )


def doubtful_wrappers(env: VecEnv) -> list[VecEnvWrapper]:
    """From the innermost out."""
    found = []
    while isinstance(env, VecEnvWrapper):
        if type(env) not in _HARMLESS and not (type(env) is VecNormalize and not env.norm_obs):
            found.append(env)
        env = env.venv
    return found[::-1]


def note_on_learning_model(env: VecEnv, task: Task) -> None:
    """Called when `env` is reset. SB3 tells an environment nothing of its model, so we search the callers for it."""
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_code.co_name == "_setup_learn" and isinstance(model := frame.f_locals.get("self"), BaseAlgorithm):
            if model.env is not None and model.env.unwrapped is env:
                setattr(model, ATTRIBUTE, provenance_of(model.env, task))
            return
