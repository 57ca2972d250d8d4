"""Working out how a model was trained, from the model or from its file."""

import math
import pickle
import zipfile
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecNormalize

from cogzoo.agents.policy import About
from cogzoo.agents.sb3 import Normalizer
from cogzoo.agents.sb3.actor import Actor, Normalisation, TorchPolicy
from cogzoo.agents.sb3.record import ATTRIBUTE, Record, wrappers_of
from cogzoo.envs.task import ORIGIN, Origin
from cogzoo.support.notices import notify
from cogzoo.support.signatures import parameters_of

type Saved = Mapping[str, Any]  # a model's attributes, which are also what its file holds


def read_model(model: BaseAlgorithm, normalizer: Normalizer = None, frame_skip: int | None = None) -> TorchPolicy:
    if not isinstance(model, BaseAlgorithm):
        raise ValueError(f"Give a Stable-Baselines3 model or the path of its file, not {type(model).__name__}.")
    present = [type(each).__name__ for each in wrappers_of(model.get_env())]
    normalizer = model.get_vec_normalize_env() if normalizer is None else normalizer
    about = About(algo=type(model).__name__.removeprefix("Fast"))
    return policy_of(model.policy, vars(model), present, normalizer, frame_skip, about)


def read_file(path: Path, normalizer: Normalizer = None, frame_skip: int | None = None) -> TorchPolicy:
    path = path if path.exists() or path.suffix else path.with_suffix(".zip")
    if not zipfile.is_zipfile(path):
        raise ValueError(f"{path} is not a Stable-Baselines3 model." if path.exists() else f"There is no {path}.")
    try:
        saved, weights, _ = load_from_zip_file(path, device="cpu")
        if not saved or "policy_class" not in saved or "policy" not in weights:
            raise ValueError(f"{path} is not a Stable-Baselines3 model.")
        takes_a_rate = "lr_schedule" in parameters_of(saved["policy_class"])
        takes_a_rate |= hasattr(saved["policy_class"], "_build")
        rate = [lambda _: 0.0] if takes_a_rate else []
        policy = saved["policy_class"](
            saved["observation_space"], saved["action_space"], *rate, **saved["policy_kwargs"]
        )
        policy.load_state_dict(weights["policy"])
    except (ImportError, AttributeError, KeyError, RuntimeError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"Cannot load {path}: {error!r}. Any class of your own that it uses must be importable."
        ) from None
    if normalizer is None and saved.get(ATTRIBUTE, {}).get("normalised", True):
        normalizer = _normalizer_beside(path, saved)
    return policy_of(policy, saved, [], normalizer, frame_skip, About(algo=str(path)))


def policy_of(
    policy: BasePolicy, saved: Saved, wrappers: list[str], normalizer: Normalizer, frame_skip: int | None, about: About
) -> TorchPolicy:
    """`wrappers` are those around the model's present environment, where playing can check what they do."""
    space, actions = saved["observation_space"], saved["action_space"]
    if not isinstance(actions, spaces.Discrete) or not isinstance(space, spaces.Box):
        raise ValueError(
            f"This model acts in {actions} on a {type(space).__name__}. An agent takes one seat, with discrete actions "
            "and a Box of observations. For Zombie Escape, train on SeatVecEnv or on ZombieEscapeSolo."
        )
    record: Record | None = saved.get(ATTRIBUTE)
    if missing := [name for name in (record["other_wrappers"] if record else []) if name not in wrappers]:
        raise ValueError(
            f"This model was trained under the wrapper {missing[0]}. Load it with that, and pass it to from_sb3 or "
            "export_policy, which check what the wrapper does."
        )
    origin: Origin | None = record["origin"] if record else getattr(actions, ORIGIN, None)
    channels_last = (*space.shape[1:], space.shape[0]) if is_image_space(space) else space.shape
    shape = tuple(origin["observation_shape"]) if origin else channels_last
    frames = _frames_in_a_stack(space, shape, origin)
    normalisation = _normalisation(saved, normalizer, shape, frames)
    about = about | {"steps": saved.get("num_timesteps", 0)}
    if origin:
        about |= cast(About, {"settings": origin["settings"], **origin["pace"]})
    if frame_skip is not None:
        about["frame_skip"] = frame_skip
    return TorchPolicy(Actor(policy, shape, frames, normalisation), origin["task"] if origin else None, about)


def _frames_in_a_stack(space: spaces.Box, shape: tuple[int, ...], origin: Origin | None) -> int:
    frames = max(math.prod(space.shape) // math.prod(shape), 1)
    is_as_stacked = space.shape in _layouts(shape, frames)
    if is_as_stacked and origin and origin["bounds"]:
        is_as_stacked = np.array_equal([space.low, space.high], np.repeat(origin["bounds"], frames, axis=1))
    if not is_as_stacked:
        raise ValueError(
            f"A wrapper changes this model's observations, from the shape {shape} to {space}. Only VecFrameStack and "
            "VecNormalize can be reproduced. For another, write an Agent."
        )
    return frames


def _layouts(shape: tuple[int, ...], frames: int) -> list[tuple[int, ...]]:
    """The shape of a stack of frames, and for images the same with the channels first."""
    last = frames * shape[-1]
    return [(*shape[:-1], last), (last, *shape[:-1])]


def _normalisation(saved: Saved, normalizer: Normalizer, shape: tuple[int, ...], frames: int) -> Normalisation | None:
    if normalizer is False:
        return None
    if normalizer is None:
        if _was_normalised(saved):
            raise ValueError(
                "This model was trained under VecNormalize, and cannot play without its statistics. Give the file that "
                "VecNormalize.save wrote, as in \"model.zip(normalizer='vecnormalize.pkl')\"."
            )
        return None
    wrapper = _load_normalizer(Path(normalizer)) if isinstance(normalizer, (str, PathLike)) else normalizer
    if not isinstance(wrapper, VecNormalize):
        raise ValueError(f"The normalizer must be a VecNormalize or the path of one, not {type(wrapper).__name__}.")
    record = saved.get(ATTRIBUTE)
    if record and record["normalised"] != wrapper.norm_obs:
        was = "was" if record["normalised"] else "was not"
        raise ValueError(f"This model {was} trained on normalised observations, unlike what this VecNormalize gives.")
    if not wrapper.norm_obs:
        return None
    statistics: Any = wrapper.obs_rms
    if statistics.count < 1 and saved.get("num_timesteps"):
        raise ValueError("This VecNormalize is new. Load the one of the model's training with VecNormalize.load.")
    layouts = [_layouts(shape, 1), _layouts(shape, frames)]
    if not any(statistics.mean.shape in each for each in layouts):
        raise ValueError(f"This VecNormalize is for the shape {statistics.mean.shape}, and the model's is {shape}.")
    return Normalisation(wrapper, channels_first=not any(statistics.mean.shape == each[0] for each in layouts))


def _was_normalised(saved: Saved) -> bool:
    if ATTRIBUTE in saved:
        return saved[ATTRIBUTE]["normalised"]
    if saved.get("_last_original_obs") is None:  # on-policy algorithms keep it only under VecNormalize
        return False
    if "buffer_size" not in saved:
        return True
    space, seen = saved["observation_space"], saved.get("_last_obs")
    return seen is not None and bool(((seen < space.low) | (seen > space.high)).any())


def _load_normalizer(path: Path) -> object:
    try:
        with path.open("rb") as file:
            return pickle.load(file)
    except (pickle.UnpicklingError, EOFError) as error:
        raise ValueError(f"{path} is not a file that VecNormalize.save wrote.") from error


def _normalizer_beside(path: Path, saved: Saved) -> VecNormalize | None:
    """One in the model's folder, if it gives exactly the last observations that the model saw."""
    seen = saved.get("_last_obs")
    for file in sorted(path.parent.glob("*[nN]orm*.pkl")) if seen is not None else []:
        wrapper = _load_normalizer(file)
        if isinstance(wrapper, VecNormalize) and isinstance(last := wrapper.normalize_obs(wrapper.old_obs), np.ndarray):
            newest = cast(np.ndarray, seen)[..., -last.shape[-1] :]
            if newest.shape == last.shape and np.allclose(newest, last, atol=1e-6):
                notify(f"{path} plays with the statistics in {file}.")
                return wrapper
    return None
