"""Stable-Baselines3's PPO and `MlpPolicy`, fed faster. The update, the weights and the mathematics are theirs."""

from collections.abc import Generator
from typing import cast

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.type_aliases import PyTorchObs, RolloutBufferSamples
from torch import Tensor, nn


class ShuffledOnce(RolloutBuffer):
    """Shuffles a whole rollout for each epoch, so that a minibatch is a slice and not a copy."""

    def get(self, batch_size: int | None = None) -> Generator[RolloutBufferSamples]:
        size = self.buffer_size * self.n_envs
        order = np.random.permutation(size)
        parts = self.observations, self.actions, self.values, self.log_probs, self.advantages, self.returns
        shuffled = [torch.from_numpy(part.reshape(size, *part.shape[2:]).take(order, 0)) for part in parts]
        for minibatch in zip(*(part.split(batch_size or size) for part in shuffled), strict=True):
            yield RolloutBufferSamples(*minibatch)


class FastPPO(PPO):
    def _setup_model(self) -> None:
        self.rollout_buffer_class = ShuffledOnce
        super()._setup_model()

    def _update_info_buffer(self, infos: object, dones: object = None) -> None:
        """There is no `Monitor` whose records would have to be searched for."""


class FastMlpPolicy(ActorCriticPolicy):
    """For flat observations and discrete actions.

    Its scores have a column for each observation, not a row. torch is then many times faster at a softmax over a few
    actions, and at drawing from it.
    """

    def forward(self, obs: Tensor, deterministic: bool = False) -> tuple[Tensor, Tensor, Tensor]:
        log_probabilities, values = self._heads(obs)
        if deterministic:
            actions = log_probabilities.argmax(0)
        else:
            actions = (log_probabilities[:-1].exp().cumsum(0) < torch.rand(len(obs), device=obs.device)).sum(0)
        return actions, values, log_probabilities.gather(0, actions[None])[0]

    def evaluate_actions(self, obs: PyTorchObs, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        assert isinstance(obs, Tensor)
        log_probabilities, values = self._heads(obs)
        entropy = -(log_probabilities.exp() * log_probabilities).sum(0)
        return values, log_probabilities.gather(0, actions[None])[0], entropy

    def _heads(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities of shape (actions, observations), and values of shape (observations, 1)."""
        actor, critic = self.mlp_extractor.forward(observations)
        head = cast(nn.Linear, self.action_net)
        scores = torch.addmm(head.bias[:, None], head.weight, actor.T)
        return scores.log_softmax(0), self.value_net(critic)
