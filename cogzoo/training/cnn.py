"""Convolutional networks that are small enough to train on one core."""

import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

_SHARPNESS = 10  # so that a few dark pixels can outweigh the whole background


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


class KeypointCnn(BaseFeaturesExtractor):
    """A 1 x 1 convolution and a spatial softmax: each channel learns a colour, and reports where in the image it is."""

    def __init__(self, observation_space: spaces.Box, keypoints: int = 6) -> None:
        super().__init__(observation_space, 2 * keypoints)
        channels, height, width = observation_space.shape
        self.filters = nn.Parameter(0.5 * torch.randn(keypoints, channels))
        self.register_buffer("grid", torch.cartesian_prod(torch.linspace(-4, 4, height), torch.linspace(-4, 4, width)))

    def forward(self, images: Tensor) -> Tensor:
        maps = (_SHARPNESS * self.filters) @ images.flatten(2)  # several times faster than Conv2d
        return (maps.softmax(-1) @ self.get_buffer("grid")).flatten(1)
