"""A convolutional network that is small enough to train on one core."""

import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn


class SmallCnn(BaseFeaturesExtractor):
    def __init__(self, observation_space: spaces.Box, features_dim: int = 64) -> None:
        super().__init__(observation_space, features_dim)
        self.convolutions = nn.Sequential(
            nn.Conv2d(observation_space.shape[0], 16, 4, stride=4),
            nn.ReLU(),
            nn.Conv2d(16, 16, 3, stride=2, padding=1),
            nn.ReLU(),
            nn.Conv2d(16, 16, 3, stride=2, padding=1),
            nn.ReLU(),
            nn.Flatten(),
        )
        width = self.convolutions(torch.zeros(1, *observation_space.shape)).shape[1]
        self.head = nn.Sequential(nn.Linear(width, features_dim), nn.ReLU())

    def forward(self, images: Tensor) -> Tensor:
        """Most of a picture is background, so the input is the difference from its corner."""
        images = images.contiguous(memory_format=torch.channels_last)
        return self.head(self.convolutions(images[:, :, -1:, :1] - images))
