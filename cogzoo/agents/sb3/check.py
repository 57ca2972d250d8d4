"""A policy plays beside the model that it came from, on copies of that model's environment."""

from copy import deepcopy
from functools import partial
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecEnv, VecEnvWrapper, VecNormalize

from cogzoo.agents.policy import Policy
from cogzoo.agents.sb3.actor import TorchPolicy
from cogzoo.agents.sb3.record import ONLY_WATCHING, wrappers_of
from cogzoo.compiled import Array
from cogzoo.envs import BatchEnv, SingleEnv
from cogzoo.envs.task import ORIGIN

_OBSERVATIONS, _FEWEST_STEPS, _MOST_STEPS = 2000, 30, 200
_TOLERANCE = 1e-3  # of a score; the model computes in single precision


def can_be_checked(model: BaseAlgorithm) -> bool:
    env = model.get_env()
    if env is None:
        return False
    if isinstance(env.unwrapped, (DummyVecEnv, SubprocVecEnv)):
        return isinstance(env.get_attr("unwrapped", 0)[0], SingleEnv)
    return isinstance(getattr(env.unwrapped, "batch", None), BatchEnv)


def check_against_the_model(model: BaseAlgorithm, original: TorchPolicy, policy: Policy) -> None:
    """The model plays through its wrappers, and `policy`, which is `original` or its export, on the bare games."""
    env = model.get_env()
    if env is None or not can_be_checked(model):
        return
    if original.task not in (
        None,
        present := getattr(env.unwrapped.action_space, ORIGIN, {}).get("task", original.task),
    ):
        raise ValueError(f"This model was trained on {original.task}, not on {present}.")
    bare, wrapped = _copies(env)
    for each in (bare, wrapped):
        each.seed(0)
    raw: Any = bare.reset()
    seen: Any = wrapped.reset()
    random, count, was_training = np.random.default_rng(0), len(raw), model.policy.training
    state, memory, starts = np.zeros((count, policy.state_size), np.float32), None, np.ones(count, bool)
    normalises_itself = original.actor.normalisation and model.get_vec_normalize_env() is None
    try:
        for _ in range(min(max(_OBSERVATIONS // count, _FEWEST_STEPS), _MOST_STEPS)):
            inputs = original.actor.prepare(torch.tensor(raw), torch.tensor(state))[0].numpy()
            seen = inputs if normalises_itself else seen
            _require(inputs.shape == seen.shape and np.allclose(inputs, seen, atol=1e-4), "observations")
            actions, memory = model.predict(seen, memory, starts, deterministic=True)
            expected, (scores, state) = original.step(raw, state)[0], policy.step(raw, state)
            slack = _TOLERANCE * (1 + np.abs(scores).max(1))
            chooses_alike = scores[np.arange(count), actions] >= scores.max(1) - slack
            if not (chooses_alike & (np.abs(scores - expected).max(1) <= slack)).all():
                raise ValueError(f"The policy would not act as this {type(model.policy).__name__} does.")
            actions = np.where(random.random(count) < 0.2, random.integers(scores.shape[1], size=count), actions)
            (raw, _, starts, _), (seen, _, ended, _) = bare.step(actions), wrapped.step(actions)
            _require(np.array_equal(_last_actions(wrapped.unwrapped), actions), "actions")
            if (ended & ~starts).any():  # a time limit, after which the two copies no longer agree
                break
            state[starts] = 0
    finally:
        model.policy.set_training_mode(was_training)


def _require(is_unchanged: bool, what: str) -> None:
    if not is_unchanged:
        raise ValueError(f"A wrapper changes this model's {what}, and the policy would not have it. Write an Agent.")


def _copies(env: VecEnv) -> tuple[VecEnv, VecEnv]:
    """One without any wrapper, and one with the model's."""
    base = env.unwrapped
    if isinstance(base, (DummyVecEnv, SubprocVecEnv)):
        bare: VecEnv = DummyVecEnv([partial(deepcopy, each) for each in base.get_attr("unwrapped")])
    else:
        bare = deepcopy(base)
    if isinstance(base, DummyVecEnv):
        files = [
            each.get_wrapper_attr("results_writer") for each in base.envs if each.has_wrapper_attr("results_writer")
        ]
        wrapped: VecEnv = deepcopy(base, {id(each): None for each in files})  # a Monitor's file stays as it is
    else:
        if isinstance(base, SubprocVecEnv):
            _require(not any(base.env_is_wrapped(gymnasium.ObservationWrapper)), "observations")
            _require(not any(base.env_is_wrapped(gymnasium.ActionWrapper)), "actions")
        wrapped = deepcopy(bare)
    for wrapper in reversed([each for each in wrappers_of(env) if type(each) not in ONLY_WATCHING]):
        wrapped = _copy_around(wrapper, wrapped)
        if isinstance(wrapped, VecNormalize):
            wrapped.training = False
    return bare, wrapped


def _copy_around(wrapper: VecEnvWrapper, inner: VecEnv) -> VecEnv:
    twin = object.__new__(type(wrapper))  # deepcopy cannot build a wrapper, which forwards unknown attributes
    state = {name: value for name, value in vars(wrapper).items() if name != "class_attributes"}
    vars(twin).update(
        deepcopy(state, {id(wrapper.venv): inner, id(wrapper): twin}), class_attributes=wrapper.class_attributes
    )
    return twin


def _last_actions(base: Any) -> Array:
    """Those that reached the games."""
    owners = base.get_attr("unwrapped") if isinstance(base, DummyVecEnv) else [base]
    return np.concatenate([np.ravel(each._actions) for each in owners])
