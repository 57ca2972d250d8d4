"""From a Stable-Baselines3 model to a policy that runs without torch, checked against the model."""

from copy import deepcopy
from typing import cast

import numpy as np
import torch
from scipy.special import log_softmax
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from cogzoo.agents.policy import ACTIVATIONS, About, Network
from cogzoo.compiled import Array
from cogzoo.training.adjustments import actor_modules
from cogzoo.training.provenance import ATTRIBUTE, Provenance, doubtful_wrappers, provenance_of
from cogzoo.training.vec_env import SeatVecEnv

_OBSERVATIONS, _FEWEST_STEPS, _MOST_STEPS = 4000, 40, 300  # of the check
_TOLERANCE = 1e-3  # of a score; the model computes in single precision


def export_policy(model: BaseAlgorithm, as_trained: bool = False, **about: object) -> Network:
    """The `MlpPolicy` of a PPO, A2C or DQN model, as a policy whose `save(path)` writes a file for every command.

    Before it returns, the policy and the model play side by side on a copy of the environment.

    Args:
        model: A model whose environment is a `SeatVecEnv`. For a saved one, pass that as `env=` when loading it.
        as_trained: Vouches that this environment has the settings and wrappers of the training. It is needed only
            for a model that learned elsewhere than on a `SeatVecEnv` of this version, and so has no record of them.
        **about: Further facts to keep in the file.

    Raises:
        ValueError: If the file could not act as the model does: it has a memory, other layers, or a wrapper that
            changes its observations or actions.
    """
    env = model.get_env()
    if env is None or not isinstance(env.unwrapped, SeatVecEnv):
        raise ValueError(
            "The model needs its SeatVecEnv, in the wrappers of its training: pass that as env= when loading it."
        )
    present = provenance_of(env, env.unwrapped.task)
    trained = _checked_provenance(model, present, as_trained)
    if VecNormalize.__name__ in present["wrappers"] or env.observation_space != env.unwrapped.observation_space:
        raise ValueError("A wrapper changes this model's observations, and the policy file would not have it.")
    network = network_of(model, trained, cast(About, about))
    _check_against_the_model(model, network, env)
    return network


def _checked_provenance(model: BaseAlgorithm, present: Provenance, as_trained: bool) -> Provenance:
    trained: Provenance | None = getattr(model, ATTRIBUTE, None)
    if trained is None:
        if model.num_timesteps and not as_trained:
            raise ValueError(
                "This model has no record of the settings and wrappers that it was trained with. Load it with "
                "exactly those, frame skip and normalisation included, and call export_policy(model, as_trained=True)."
            )
        return present
    if trained["task"] != present["task"]:
        raise ValueError(f"This model was trained on {trained['task']}, not on {present['task']}.")
    if VecNormalize.__name__ in trained["wrappers"]:
        raise ValueError("This model was trained under the wrapper VecNormalize, which the policy file would not have.")
    if missing := [name for name in trained["wrappers"] if name not in present["wrappers"]]:
        raise ValueError(
            f"This model was trained under the wrapper {missing[0]}. Load it with that, so that it can be checked."
        )
    return trained


def network_of(model: BaseAlgorithm, trained: Provenance, about: About) -> Network:
    """The layers as they are, unchecked."""
    if any(isinstance(module, (nn.RNNBase, nn.RNNCellBase)) for module in model.policy.modules()):
        raise ValueError("This policy is recurrent, and the policy file has no memory.")
    modules = actor_modules(model.policy)
    linear, activations = modules[::2], {type(module).__name__ for module in modules[1::2]}
    if (
        not all(type(module) is nn.Linear for module in linear)
        or len(activations) > 1
        or activations - ACTIVATIONS.keys()
    ):
        raise ValueError("Only linear layers with Tanh between all of them, or ReLU between all, can be exported.")
    layers = [
        (_array(layer.weight).T, np.zeros(len(layer.weight)) if layer.bias is None else _array(layer.bias))
        for layer in linear
    ]
    about = about | {"algo": type(model).__name__, "steps": model.num_timesteps, "settings": trained["settings"]}
    if trained["frame_skip"] is not None:
        about["frame_skip"] = trained["frame_skip"]
    return Network(layers, activations.pop() if activations else "ReLU", trained["task"], about)


def _array(tensor: torch.Tensor) -> Array:
    return tensor.detach().cpu().numpy().astype(float)


def _check_against_the_model(model: BaseAlgorithm, network: Network, env: VecEnv) -> None:
    """The model plays through copies of its wrappers, and the file on a bare copy of the same games."""
    bare, wrapped = deepcopy(env.unwrapped), deepcopy(env.unwrapped)
    for wrapper in doubtful_wrappers(env):
        wrapped = _copy_around(wrapper, wrapped)
    for each in (bare, wrapped):
        each.seed(0)
    raw, seen = cast(Array, bare.reset()), cast(Array, wrapped.reset())
    if len(network.layers[0][0]) != raw.shape[1]:
        raise ValueError("This policy has layers before its MLP, which the policy file would not have.")
    random, was_training = np.random.default_rng(0), model.policy.training
    try:
        for _ in range(min(max(_OBSERVATIONS // len(raw), _FEWEST_STEPS), _MOST_STEPS)):
            if not np.array_equal(raw, seen):
                raise ValueError(
                    "A wrapper changes this model's observations or actions, and the policy file would not have it."
                )
            actions, scores = model.predict(seen, deterministic=True)[0], network.scores(raw)
            slack = _TOLERANCE * (1 + np.abs(scores).max(1))
            chooses_alike = (scores[np.arange(len(scores)), actions] >= scores.max(1) - slack).all()
            difference = log_softmax(scores, axis=1) - log_softmax(_scores_of(model.policy, seen), axis=1)
            if not (chooses_alike and (np.abs(difference).max(1) <= slack).all()):
                raise ValueError(
                    f"The policy file would not act as this {type(model.policy).__name__} does, so it is not written."
                )
            actions = np.where(
                random.random(len(actions)) < 0.2, random.integers(scores.shape[1], size=len(actions)), actions
            )
            raw, seen = cast(Array, bare.step(actions)[0]), cast(Array, wrapped.step(actions)[0])
    finally:
        model.policy.set_training_mode(was_training)


def _copy_around(wrapper: VecEnvWrapper, inner: VecEnv) -> VecEnv:
    twin = object.__new__(type(wrapper))  # deepcopy cannot build a wrapper, which forwards unknown attributes
    state = {name: value for name, value in vars(wrapper).items() if name != "class_attributes"}
    vars(twin).update(
        deepcopy(state, {id(wrapper.venv): inner, id(wrapper): twin}), class_attributes=wrapper.class_attributes
    )
    return twin


def _scores_of(policy: BasePolicy, observations: Array) -> Array:
    tensor = policy.obs_to_tensor(observations)[0]
    with torch.no_grad():
        if isinstance(policy, DQNPolicy):
            return _array(policy.q_net(tensor))
        distribution = cast(ActorCriticPolicy, policy).get_distribution(tensor).distribution
        return _array(cast(torch.distributions.Categorical, distribution).logits)
