"""What a model was trained on. It is kept on the model, so that Stable-Baselines3 saves and loads it too."""

import inspect
import traceback
from collections.abc import Iterator
from typing import TypedDict

from stable_baselines3.common import vec_env
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecNormalize

from cogzoo.envs.task import ORIGIN, Origin

ATTRIBUTE = "cogzoo_training"
ONLY_WATCHING = (vec_env.VecMonitor, vec_env.VecCheckNan, vec_env.VecVideoRecorder)
UNDERSTOOD = (*ONLY_WATCHING, VecNormalize, vec_env.VecFrameStack, vec_env.VecTransposeImage)


class Record(TypedDict):
    origin: Origin
    normalised: bool
    other_wrappers: list[str]


def wrappers_of(env: VecEnv | None) -> Iterator[VecEnvWrapper]:
    """From the outermost in."""
    while isinstance(env, VecEnvWrapper):
        yield env
        env = env.venv


def record_of(env: VecEnv) -> Record:
    wrappers = list(wrappers_of(env))
    return Record(
        origin=getattr(env.unwrapped.action_space, ORIGIN),
        normalised=any(isinstance(each, VecNormalize) and each.norm_obs for each in wrappers),
        other_wrappers=[type(each).__name__ for each in wrappers if type(each) not in UNDERSTOOD],
    )


def note_on_learning_model(env: VecEnv) -> None:
    """Called when `env` is reset. SB3 tells an environment nothing of its model, so we search the callers for it."""
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_code.co_name == "_setup_learn" and isinstance(model := frame.f_locals.get("self"), BaseAlgorithm):
            if model.env is not None and model.env.unwrapped is env:
                setattr(model, ATTRIBUTE, record_of(model.env))
            return
