"""What a recipe can ask for that Stable-Baselines3 has no argument for."""

import re
from typing import Any

import torch
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from cogzoo.agents.policy import Network

_FIRST_LAYERS = r"net(\.0)?\.weight|weight_ih_l0"
_SOFTENING = 0.3  # a trained policy is nearly deterministic, and would explore nothing


def actor_modules(policy: torch.nn.Module) -> list[Any]:
    """An `MlpPolicy`'s modules from an observation to the actions' scores."""
    if isinstance(policy, DQNPolicy):
        parts: list[nn.Module] = [policy.q_net.q_net]
    else:
        parts = [policy.get_submodule("mlp_extractor.policy_net"), policy.get_submodule("action_net")]
    return [
        module
        for part in parts
        for _, module in part.named_modules(remove_duplicate=False)
        if not isinstance(module, torch.nn.Sequential)
    ]


def ignore_inputs(policy: torch.nn.Module, columns: tuple[int, ...], n_inputs: int) -> None:
    """Hold the weights on these inputs at zero."""
    kept = torch.ones(n_inputs)
    kept[list(columns)] = 0
    for name, weights in policy.named_parameters():
        if columns and weights.ndim == 2 and weights.shape[1] == n_inputs and re.search(_FIRST_LAYERS, name):
            weights.data *= kept
            weights.register_hook(lambda gradient: gradient * kept)


def start_from(policy: torch.nn.Module, network: Network) -> None:
    """Copy a policy of the same widths. Inputs that it did not have start with no weight."""
    layers = actor_modules(policy)[::2]
    widths = [len(biases) for _, biases in network.layers]
    if [layer.out_features for layer in layers] != widths:
        raise ValueError(f"This recipe starts from a policy with net_arch={widths[:-1]}. Keep that, or set start=None.")
    for layer, (weights, biases) in zip(layers, network.layers, strict=True):
        scale = _SOFTENING if layer is layers[-1] else 1
        layer.weight.data.zero_()
        layer.weight.data[:, : len(weights)] = torch.tensor(weights.T * scale)
        layer.bias.data[:] = torch.tensor(biases * scale)
