"""Stable-Baselines3's models as policies. torch is imported by the first call."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cogzoo.agents.policy import Policy
from cogzoo.support.extras import require

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.vec_env import VecNormalize

type TrainedModel = BaseAlgorithm | str | PathLike[str]
type Normalizer = VecNormalize | str | PathLike[str] | Literal[False] | None


def from_sb3(model: TrainedModel, normalizer: Normalizer = None, frame_skip: int | None = None) -> Policy:
    """A model from Stable-Baselines3 or sb3-contrib as it is now, for `run`, `make_agent` and a `partner`.

    It plays as it trained: with its memory, its frame stack, its normalisation and its frame skip. If the model has
    its environment, the two first play side by side on a copy of that.

    Args:
        model: The model, or the path of its .zip file. Opening that runs pickled code, so you must trust it.
        normalizer: The `VecNormalize` of its training, or the path of its saved file, which is a pickle too. It is
            needed only if the model no longer has it. False vouches that observations were not normalised.
        frame_skip: That of its training, for a model that has no record of it.

    Raises:
        ValueError: If it could not play as it trained, for example under a wrapper of your own.
    """
    require("train", "stable_baselines3")
    from cogzoo.agents.sb3.check import check_against_the_model
    from cogzoo.agents.sb3.reading import read_file, read_model

    if isinstance(model, (str, PathLike)):
        return read_file(Path(model), normalizer, frame_skip)
    policy = read_model(model, normalizer, frame_skip)
    check_against_the_model(model, policy, policy)
    return policy
