"""A model's way from raw observations to scores, wrappers included, as one torch module that can also be exported."""

import math
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.policies import BaseModel, BasePolicy
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn

from cogzoo.agents.policy import About, Policy
from cogzoo.compiled import Array

_DECIDING_METHODS = ("predict", "_predict", "get_distribution", "_get_action_dist_from_latent")


class Normalisation(nn.Module):
    """As `VecNormalize` computes it, in double precision."""

    mean: Tensor
    sd: Tensor

    def __init__(self, wrapper: VecNormalize, channels_first: bool) -> None:
        super().__init__()
        statistics: Any = wrapper.obs_rms
        for name, values in {"mean": statistics.mean, "sd": np.sqrt(statistics.var + wrapper.epsilon)}.items():
            self.register_buffer(name, torch.tensor(np.moveaxis(values, 0, -1) if channels_first else values))
        self.limit = float(wrapper.clip_obs)

    def forward(self, observations: Tensor) -> Tensor:
        return ((observations.double() - self.mean) / self.sd).clamp(-self.limit, self.limit).float()


class Actor(nn.Module):
    """Its state holds the earlier frames of a stack, and then an LSTM's hidden and cell states."""

    def __init__(
        self, policy: BasePolicy, shape: tuple[int, ...], frames: int, normalisation: Normalisation | None
    ) -> None:
        super().__init__()
        # Neither the optimiser nor the last distribution, which cannot be copied, takes part in acting.
        leave_out = (
            getattr(policy, "optimizer", None),
            getattr(getattr(policy, "action_dist", None), "distribution", None),
        )
        copied: Any = deepcopy(policy, {id(each): None for each in leave_out})
        self.policy = copied.cpu().requires_grad_(False)
        self.shape, self.frames, self.normalisation = shape, frames, normalisation
        self.n_actions = int(self.policy.action_space.n)
        self.channels_first = len(shape) == 3 and self.policy.observation_space.shape[1:] == shape[:2]
        self.stack_size, lstm = (frames - 1) * math.prod(shape), getattr(policy, "lstm_actor", None)
        self.lstm_shape = (2, lstm.num_layers, lstm.hidden_size) if lstm else None
        self.state_size = self.stack_size + math.prod(self.lstm_shape or (0,))
        methods = [getattr(type(policy), name) for name in _DECIDING_METHODS if hasattr(policy, name)]
        is_stock = all(each.__module__.startswith(("stable_baselines3.", "sb3_contrib.")) for each in methods)
        self.has_scores = is_stock and (isinstance(policy, DQNPolicy) or hasattr(policy, "mlp_extractor"))
        if lstm and not is_stock:
            raise ValueError(f"{type(policy).__name__} is recurrent in a way of its own. Write an Agent for it.")
        self.eval()

    def forward(self, observations: Tensor, state: Tensor | None = None) -> tuple[Tensor, ...]:
        """The scores and, if it has one, the next state."""
        inputs, next_state = self.prepare(observations, state)
        if not self.has_scores:
            scores = nn.functional.one_hot(self.policy._predict(inputs, deterministic=True), self.n_actions).float()
        elif isinstance(self.policy, DQNPolicy):
            scores = self.policy.q_net(inputs)
        else:
            features = BaseModel.extract_features(self.policy, inputs, self.policy.pi_features_extractor)
            if self.lstm_shape and state is not None:
                # Cell by cell: torch cannot export a whole LSTM more than a few times in one process.
                memory, layers = state[:, self.stack_size :].reshape(-1, *self.lstm_shape), []
                for layer, weights in enumerate(self.policy.lstm_actor.all_weights):
                    features, cell = torch.lstm_cell(features, memory[:, :, layer].unbind(1), *weights)
                    layers.append(torch.stack([features, cell], 1))
                next_state.append(torch.stack(layers, 2).flatten(1))
            scores = self.policy.action_net(self.policy.mlp_extractor.forward_actor(features))
        return (scores, torch.cat(next_state, 1)) if next_state else (scores,)

    def prepare(self, observations: Tensor, state: Tensor | None) -> tuple[Tensor, list[Tensor]]:
        """What the wrappers would hand to the policy, and the frames to keep, if any."""
        inputs, kept = observations.float(), []
        normalises_each_frame = self.normalisation and self.normalisation.mean.shape == self.shape
        if self.normalisation and normalises_each_frame:
            inputs = self.normalisation(inputs)
        if self.frames > 1 and state is not None:
            earlier = state[:, : self.stack_size].reshape(-1, *self.shape[:-1], (self.frames - 1) * self.shape[-1])
            inputs = torch.cat([earlier, inputs], -1)
            kept.append(inputs[..., self.shape[-1] :].flatten(1))
        if self.normalisation and not normalises_each_frame:
            inputs = self.normalisation(inputs)
        return inputs.permute(0, 3, 1, 2) if self.channels_first else inputs, kept


class TorchPolicy(Policy):
    def __init__(self, actor: Actor, task: str | None, about: About) -> None:
        self.actor, self.task, self.about = actor, task, about
        self.state_size, self.can_sample = actor.state_size, actor.has_scores

    @property
    def observation_shape(self) -> tuple[int, ...]:
        return self.actor.shape

    @property
    def n_actions(self) -> int:
        return self.actor.n_actions

    def step(self, observations: Array, state: Array) -> tuple[Array, Array]:
        with torch.no_grad():
            scores, *next_state = self.actor(torch.tensor(observations), torch.tensor(state.copy()))
        return scores.numpy(), next_state[0].numpy() if next_state else state
