"""A head that guesses the teacher's features from a counter's backbone. It is dropped at export."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from train.data.sample import FEATURE_CHANNELS, FEATURE_STRIDE

WIDTH = 256


class Imitator(nn.Module):
    """From the two deeper levels, to unit vectors (crop, channels, rows, columns)."""

    def __init__(self, channels: Sequence[int], strides: Sequence[int]) -> None:
        super().__init__()
        self._factors = [stride / FEATURE_STRIDE for stride in strides[1:]]
        self.layers = nn.Sequential(
            nn.Conv2d(sum(channels[1:]), WIDTH, 1), nn.GELU(), nn.Conv2d(WIDTH, FEATURE_CHANNELS, 1)
        )

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        resized = [
            level if factor == 1 else functional.interpolate(level, scale_factor=factor, mode="bilinear")
            for level, factor in zip(levels[1:], self._factors, strict=True)
        ]
        return functional.normalize(self.layers(torch.cat(resized, 1)).float())
