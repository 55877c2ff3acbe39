"""Attention-weighted fusion (Yang, Huang, Qin, Zheng and Fu) as a density counter."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from counting.errors import InputError
from counting.sizing import SIDE_STEP
from train.networks.backbone import Backbone
from train.recipe import Network

SQUEEZE_CELLS = 7  # of SIDE_STEP pixels: about a training crop
INITIAL_LOG_DENSITY = -4.0


def block(inputs: int, inner: int, outputs: int) -> nn.Sequential:
    """1x1, 3x3 and 1x1 convolutions; the caller adds the last activation."""
    return nn.Sequential(
        *(nn.Conv2d(inputs, inner, 1, bias=False), nn.BatchNorm2d(inner), nn.ReLU(inplace=True)),
        *(nn.Conv2d(inner, inner, 3, padding=1, bias=False), nn.BatchNorm2d(inner), nn.ReLU(inplace=True)),
        *(nn.Conv2d(inner, outputs, 1, bias=False), nn.BatchNorm2d(outputs)),
    )


class LocalSqueezeExcite(nn.Module):
    """Squeeze-and-excitation over a crop-sized window, so a whole frame is gated as its crops were."""

    def __init__(self, channels: int, stride: int) -> None:
        super().__init__()
        self.cell = SIDE_STEP // stride
        self.gate = nn.Sequential(
            nn.AvgPool2d(SQUEEZE_CELLS, 1, SQUEEZE_CELLS // 2, count_include_pad=False),
            *(nn.Conv2d(channels, max(channels // 4, 1), 1), nn.ReLU(inplace=True)),
            *(nn.Conv2d(max(channels // 4, 1), channels, 1), nn.Sigmoid()),
        )

    def forward(self, features: Tensor) -> Tensor:
        if self.cell == 1:
            return features * self.gate(features)  # type: ignore[no-any-return]
        gate = self.gate(functional.avg_pool2d(features, self.cell))
        return features * functional.interpolate(gate, scale_factor=self.cell)


class Level(nn.Module):
    """A column of features, weighted by a column of attention."""

    def __init__(self, channels: int, stride: int, spec: Network) -> None:
        super().__init__()
        self.features = nn.Sequential(
            block(channels, spec.block_width, spec.width), nn.ReLU(inplace=True), LocalSqueezeExcite(spec.width, stride)
        )
        self.attention = nn.Sequential(block(channels, spec.attention_width, 1), nn.Sigmoid())

    def forward(self, level: Tensor) -> Tensor:
        return self.features(level) * self.attention(level)  # type: ignore[no-any-return]


class AwfCounter(nn.Module):
    """uint8 RGB (picture, height, width, 3) -> people per cell (picture, rows, columns)."""

    scale: Tensor
    shift: Tensor

    def __init__(self, spec: Network, pretrained: bool = False) -> None:
        super().__init__()
        self.spec = spec
        self.backbone = Backbone(spec.backbone, spec.levels, pretrained)
        strides = self.backbone.strides
        if strides != sorted(strides) or strides[0] != spec.stride or strides[-1] > SIDE_STEP:
            raise InputError(
                f"network.levels: their strides are {strides}; "
                f"they must rise from network.stride ({spec.stride}) to at most {SIDE_STEP}"
            )
        self.levels = nn.ModuleList(Level(*level, spec) for level in zip(self.backbone.channels, strides, strict=True))
        output = nn.Conv2d(spec.block_width, 1, 1)
        nn.init.constant_(output.bias, INITIAL_LOG_DENSITY)  # type: ignore[arg-type]
        self.decoder = nn.Sequential(nn.Conv2d(spec.width, spec.block_width, 1), nn.ReLU(inplace=True), output)
        mean, deviation = 255 * torch.tensor(self.backbone.normalisation).view(2, 1, 3, 1, 1)
        self.register_buffer("scale", 1 / deviation)
        self.register_buffer("shift", -mean / deviation)

    def forward(self, rgb: Tensor) -> Tensor:
        pixels = torch.addcmul(self.shift, rgb.float().permute(0, 3, 1, 2), self.scale)
        weighted = [level(features) for level, features in zip(self.levels, self.backbone(pixels), strict=True)]
        strides = self.backbone.strides
        fused = weighted[-1]
        for index in reversed(range(len(weighted) - 1)):
            if (factor := strides[index + 1] // strides[index]) > 1:
                fused = functional.interpolate(fused, scale_factor=factor, mode="bilinear")
            fused = fused + weighted[index]
        # Softplus, unlike ReLU, cannot die at zero.
        return functional.softplus(self.decoder(fused))[:, 0]
