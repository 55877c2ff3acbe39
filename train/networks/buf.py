"""Bottom-up fusion (Yang, Huang, Qin, Zheng and Fu): shallow levels carried down, and blended with the deepest."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from train.networks.blocks import block
from train.recipe import Network

DILATION = 2


class Buf(nn.Module):
    def __init__(self, channels: Sequence[int], strides: Sequence[int], spec: Network) -> None:
        super().__init__()
        self.width, self.stride = channels[2], strides[2]

        def down(inputs: int, level: int) -> nn.Module:
            stride = strides[level] // strides[level - 1]
            return nn.Sequential(
                block(inputs, spec.block_width, channels[level], spec.block_relu, stride, DILATION), nn.ReLU()
            )

        self.first, self.second = down(channels[0], 1), down(2 * channels[1], 2)
        self.blend = nn.Sequential(
            block(channels[2], spec.attention_width, 1, spec.block_relu, 1, DILATION), nn.Sigmoid()
        )

    def forward(self, levels: list[Tensor]) -> Tensor:
        shallow, middle, deep = levels
        carried = self.second(torch.cat([self.first(shallow), middle], dim=1))
        weight = self.blend(deep)
        return carried + weight * (deep - carried)  # type: ignore[no-any-return]
