"""Attention-weighted fusion (Yang, Huang, Qin, Zheng and Fu): weighted levels, added from deep to shallow."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional

from train.networks.blocks import LocalSqueezeExcite, block
from train.recipe import Network


class Level(nn.Module):
    """A column of features, weighted by a column of attention."""

    def __init__(self, channels: int, stride: int, spec: Network) -> None:
        super().__init__()
        self.features = nn.Sequential(
            block(channels, spec.block_width, spec.width, spec.block_relu),
            nn.ReLU(inplace=True),
            LocalSqueezeExcite(spec.width, stride),
        )
        self.attention = nn.Sequential(block(channels, spec.attention_width, 1, spec.block_relu), nn.Sigmoid())

    def forward(self, level: Tensor) -> Tensor:
        return self.features(level) * self.attention(level)  # type: ignore[no-any-return]


class Awf(nn.ModuleList):
    def __init__(self, channels: Sequence[int], strides: Sequence[int], spec: Network) -> None:
        super().__init__(Level(*level, spec) for level in zip(channels, strides, strict=True))
        self.width, self.stride, self._strides = spec.width, strides[0], strides

    def forward(self, levels: list[Tensor]) -> Tensor:
        weighted: list[Tensor] = [weigh(level) for weigh, level in zip(self, levels, strict=True)]
        fused = weighted[-1]
        for index in reversed(range(len(weighted) - 1)):
            if (factor := self._strides[index + 1] // self._strides[index]) > 1:
                fused = functional.interpolate(fused, scale_factor=factor, mode="bilinear")
            fused = fused + weighted[index]
        return fused
