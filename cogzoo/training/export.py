"""From a Stable-Baselines3 model to a policy that runs without torch, checked against the model."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import cast

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import nn

from cogzoo.agents.onnx_policy import OnnxPolicy
from cogzoo.agents.policy import ACTIVATIONS, About, Network
from cogzoo.agents.sb3.actor import Actor, TorchPolicy
from cogzoo.agents.sb3.check import can_be_checked, check_against_the_model
from cogzoo.agents.sb3.reading import read_model
from cogzoo.agents.sb3.record import ATTRIBUTE, record_of
from cogzoo.compiled import Array
from cogzoo.envs.task import ORIGIN
from cogzoo.support.extras import require
from cogzoo.training.adjustments import actor_modules


def export_policy(model: BaseAlgorithm, as_trained: bool = False, **about: object) -> Network | OnnxPolicy:
    """Any model that `from_sb3` takes, as a policy whose `save(path)` writes a file that needs no torch or pickle.

    Before it returns, the policy and the model play side by side on a copy of the environment.

    Args:
        model: A model with its environment. For a saved one, pass that as `env=` when loading it.
        as_trained: Vouches that this environment has the settings and wrappers of the training. It is needed only
            for a model that learned before this version of cogzoo, and so has no record of them.
        **about: Further facts to keep in the file.

    Raises:
        ValueError: If the file could not act as the model does, for example under a wrapper of your own.
    """
    env = model.get_env()
    if env is None or not can_be_checked(model):
        raise ValueError(
            "The model needs its SeatVecEnv or make_vec_env, in the wrappers of its training: pass that as env= when "
            "loading it."
        )
    if not hasattr(model, ATTRIBUTE) and not hasattr(model.action_space, ORIGIN) and hasattr(env.action_space, ORIGIN):
        if not as_trained:
            raise ValueError(
                "This model has no record of the settings and wrappers that it was trained with. Load it with "
                "exactly those, frame skip and normalisation included, and call export_policy(model, as_trained=True)."
            )
        model = copy(model)
        setattr(model, ATTRIBUTE, record_of(env))
    original = read_model(model)
    policy = without_torch(original, cast(About, about))
    check_against_the_model(model, original, policy)
    return policy


def without_torch(policy: TorchPolicy, about: About) -> Network | OnnxPolicy:
    """Unchecked. A plain perceptron becomes arrays, and anything else an ONNX graph."""
    about = about | policy.about
    if policy.task and (plain := _plain_layers(policy.actor)):
        return Network(*plain, policy.task, about)
    return OnnxPolicy(_graph(policy.actor), policy.task, about, policy.can_sample)


def _plain_layers(actor: Actor) -> tuple[list[tuple[Array, Array]], str] | None:
    """The layers and their activation, if they are linear with Tanh between all of them or ReLU between all."""
    if actor.state_size or actor.normalisation or not actor.has_scores or len(actor.shape) > 1:
        return None
    extractors = [module for name, module in actor.policy.named_modules() if name.endswith("features_extractor")]
    modules = actor_modules(actor.policy)
    linear, activations = modules[::2], {type(module).__name__ for module in modules[1::2]}
    if any(type(each) is not FlattenExtractor for each in extractors) or any(
        type(each) is not nn.Linear for each in linear
    ):
        return None
    if len(activations) > 1 or activations - ACTIVATIONS.keys():
        return None
    layers = [
        (_array(layer.weight).T, np.zeros(len(layer.weight)) if layer.bias is None else _array(layer.bias))
        for layer in linear
    ]
    return layers, activations.pop() if activations else "ReLU"


def _array(tensor: torch.Tensor) -> Array:
    return tensor.detach().numpy().astype(float)


def _graph(actor: Actor) -> bytes:
    require("train", "onnxscript")
    examples = [torch.zeros(2, *actor.shape, dtype=torch.uint8 if len(actor.shape) == 3 else torch.float32)]
    if actor.state_size:
        examples.append(torch.zeros(2, actor.state_size))
    try:
        with _quietly():
            program = torch.onnx.export(
                actor,
                tuple(examples),
                input_names=["observations", "state"][: len(examples)],
                output_names=["scores", "next_state"][: len(examples)],
                dynamic_shapes=[{0: torch.export.Dim.DYNAMIC} for _ in examples],
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise ValueError(
            f"torch cannot write this {type(actor.policy).__name__} as ONNX. It can still play through from_sb3."
        ) from error
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths
    return program.model_proto.SerializeToString()


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns about its own insides, and about torchvision."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
