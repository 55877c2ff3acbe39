"""Backbone, fusion and decoder."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from counting.errors import InputError
from counting.sizing import SIDE_STEP
from train.networks.awf import Awf
from train.networks.backbone import Backbone, Restyle
from train.networks.buf import Buf
from train.recipe import Network

INITIAL_LOG_DENSITY = -4.0  # in a cell of 8x8 pixels


class Deepest(nn.Module):
    """No fusion."""

    def __init__(self, channels: Sequence[int], strides: Sequence[int], spec: Network) -> None:
        super().__init__()
        self.width, self.stride = channels[-1], strides[-1]

    def forward(self, levels: list[Tensor]) -> Tensor:
        return levels[-1]


FUSIONS: dict[str, type[Awf | Buf | Deepest]] = {"awf": Awf, "buf": Buf, "none": Deepest}


class CountingNetwork(nn.Module):
    """uint8 RGB (picture, height, width, 3) -> people per cell (picture, rows, columns)."""

    scale: Tensor
    shift: Tensor
    imitator: nn.Module  # only while a recipe with `imitation` trains it

    def __init__(self, spec: Network, pretrained: bool = False) -> None:
        super().__init__()
        self.spec = spec
        self.backbone = Backbone(spec.backbone, spec.levels, pretrained, spec.without_stride)
        strides = self.backbone.strides
        if strides != sorted(strides) or strides[-1] > SIDE_STEP:
            raise InputError(f"network.levels: their strides are {strides}; they must rise, to at most {SIDE_STEP}")
        self.levels = FUSIONS[spec.fusion](self.backbone.channels, strides, spec)
        if self.levels.stride != spec.stride:
            raise InputError(f"network.stride: these levels and this fusion give {self.levels.stride}")
        if spec.decoder == "3x3":
            output = nn.Conv2d(self.levels.width, 1, 3, padding=1)
            self.decoder = nn.Sequential(output)
        else:
            output = nn.Conv2d(spec.block_width, 1, 1)
            self.decoder = nn.Sequential(
                nn.Conv2d(self.levels.width, spec.block_width, 1), nn.ReLU(inplace=True), output
            )
        nn.init.constant_(output.bias, INITIAL_LOG_DENSITY + 2 * math.log(spec.stride / 8))  # type: ignore[arg-type]
        mean, deviation = 255 * torch.tensor(self.backbone.normalisation).view(2, 1, 3, 1, 1)
        self.register_buffer("scale", 1 / deviation)
        self.register_buffer("shift", -mean / deviation)

    def forward(self, rgb: Tensor, restyle: Restyle | None = None) -> Tensor:
        return self.decode(self.fuse(rgb, restyle))

    def fuse(self, rgb: Tensor, restyle: Restyle | None = None) -> Tensor:
        return self.levels(self.backbone_levels(rgb, restyle))  # type: ignore[no-any-return]

    def backbone_levels(self, rgb: Tensor, restyle: Restyle | None = None) -> list[Tensor]:
        pixels = torch.addcmul(self.shift, rgb.float().permute(0, 3, 1, 2), self.scale)
        return self.backbone(pixels, restyle)  # type: ignore[no-any-return]

    def decode(self, fused: Tensor) -> Tensor:
        with torch.autocast(fused.device.type, enabled=False):
            # Softplus, unlike ReLU, cannot die at zero.
            return functional.softplus(self.decoder(fused.float() if fused.dtype != torch.float32 else fused))[:, 0]
