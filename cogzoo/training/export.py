"""From a Stable-Baselines3 model to a policy that runs without torch."""

from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import nn

from cogzoo.agents.policy import Network
from cogzoo.training.vec_env import SeatVecEnv


def actor_layers(policy: Any) -> list[nn.Linear]:
    """The layers from an observation to the actions' scores."""
    modules = policy.q_net.q_net if hasattr(policy, "q_net") else [*policy.mlp_extractor.policy_net, policy.action_net]
    return [module for module in modules if isinstance(module, nn.Linear)]


def export_policy(model: BaseAlgorithm, **about: Any) -> Network:
    """The `MlpPolicy` of a PPO, A2C or DQN model that trains on a `SeatVecEnv`."""
    env = model.get_env()
    if env is None or not isinstance(env.unwrapped, SeatVecEnv):
        raise ValueError("The model needs its SeatVecEnv: pass it as env= when loading the model.")
    normaliser = model.get_vec_normalize_env()
    if (normaliser and normaliser.norm_obs) or env.observation_space != env.unwrapped.observation_space:
        raise ValueError("A wrapper changes this model's observations, and the policy file would not have it.")
    policy: Any = model.policy
    if policy.features_extractor_class is not FlattenExtractor or policy.activation_fn not in (nn.Tanh, nn.ReLU):
        raise ValueError("Only an MlpPolicy with Tanh or ReLU activations can be exported.")
    layers = [
        (module.weight.detach().cpu().numpy().T.astype(float), module.bias.detach().cpu().numpy().astype(float))
        for module in actor_layers(policy)
    ]
    task = env.unwrapped.task
    about |= {"algo": type(model).__name__, "steps": model.num_timesteps}
    if hasattr(task, "frame_skip"):
        about["frame_skip"] = task.frame_skip
    return Network(layers, policy.activation_fn.__name__, type(task).__name__, about)
