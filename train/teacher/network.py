"""The teacher: a frozen DINOv2 with low-rank adapters, and attention-weighted fusion of six of its blocks."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from train.networks.counter import INITIAL_LOG_DENSITY
from train.networks.hub import timm_network

BACKBONE = "vit_base_patch14_reg4_dinov2.lvd142m"
TOKENS, PATCH = 32, 14  # a window is enlarged, so that a token covers 12 of its pixels
RANK, WIDTH = 32, 96
TAPPED_BLOCKS = [1, 3, 5, 7, 9, 11]  # in pairs, which make the three levels
IMAGENET = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


class LowRankAdapter(nn.Module):
    """LoRA (Hu et al., ICLR 2022)."""

    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(RANK, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, RANK))

    def forward(self, tokens: Tensor) -> Tensor:
        return functional.linear(tokens, self.base.weight + self.up @ self.down, self.base.bias)

    def merged(self) -> nn.Linear:
        self.base.weight.data += self.up.data @ self.down.data
        return self.base


class Level(nn.Module):
    """From tokens to cells of 8 pixels, of which two tokens span three."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.reduce = nn.Sequential(nn.Conv2d(channels, 256, 1), nn.GELU())
        self.features = nn.Sequential(nn.Conv2d(256, WIDTH * 9, 1), nn.PixelShuffle(3), nn.GELU(), nn.AvgPool2d(2))
        self.attention = nn.Sequential(
            nn.Conv2d(256, 9, 3, padding=1), nn.PixelShuffle(3), nn.AvgPool2d(2), nn.Sigmoid()
        )

    def forward(self, level: Tensor) -> Tensor:
        level = self.reduce(level)
        return self.features(level) * self.attention(level)  # type: ignore[no-any-return]


class TeacherNetwork(nn.Module):
    """uint8 RGB (window, 384, 384, 3) -> (window, 48, 48), whose `log1p` is people per cell.

    The two steps make a softplus. As one, in BF16, OpenVINO gives random values where the network is surest of nobody.
    """

    scale: Tensor
    shift: Tensor

    def __init__(self, backbone_file: Path | None = None) -> None:
        """Without a file, the backbone comes from the model hub."""
        super().__init__()
        source = {"file": str(backbone_file)} if backbone_file else None
        self.vit = timm_network(
            BACKBONE, pretrained=True, pretrained_cfg_overlay=source, img_size=PATCH * TOKENS, weight_init="skip"
        )
        self.vit.requires_grad_(False)
        for owner, name in self.adapted_layers():
            setattr(owner, name, LowRankAdapter(getattr(owner, name)))
        self.levels = nn.ModuleList(Level(2 * self.vit.embed_dim) for _ in range(3))
        self.decoder = nn.Sequential(
            nn.Conv2d(WIDTH, WIDTH, 3, padding=1), nn.GELU(), nn.Conv2d(WIDTH, 64, 3, padding=1), nn.GELU()
        )
        self.output = nn.Conv2d(64, 1, 1)
        nn.init.constant_(self.output.bias, INITIAL_LOG_DENSITY)  # type: ignore[arg-type]
        mean, deviation = 255 * torch.tensor(IMAGENET).view(2, 1, 3, 1, 1)
        self.register_buffer("scale", 1 / deviation, persistent=False)
        self.register_buffer("shift", -mean / deviation, persistent=False)

    def adapted_layers(self) -> list[tuple[nn.Module, str]]:
        return [
            layer
            for block in self.vit.blocks
            for layer in ((block.attn, "qkv"), (block.attn, "proj"), (block.mlp, "fc1"), (block.mlp, "fc2"))
        ]

    def forward(self, rgb: Tensor) -> Tensor:
        pixels = self._pixels(rgb)
        tapped = self.vit.forward_intermediates(pixels, TAPPED_BLOCKS, intermediates_only=True, output_fmt="NLC")
        maps = [
            functional.layer_norm(tokens, tokens.shape[-1:]).unflatten(1, (TOKENS, TOKENS)).permute(0, 3, 1, 2)
            for tokens in tapped
        ]
        pairs = (torch.cat(maps[first : first + 2], 1) for first in range(0, len(maps), 2))
        fused = self.decoder(sum(level(pair) for level, pair in zip(self.levels, pairs, strict=True)))
        with torch.autocast(fused.device.type, enabled=False):
            return torch.exp(self.output(fused.float()))[:, 0]

    def last_tokens(self, rgb: Tensor) -> Tensor:
        """(window, 32, 32, channels)."""
        tokens: Tensor = self.vit.forward_features(self._pixels(rgb))[:, -(TOKENS**2) :]
        return tokens.reshape(len(rgb), TOKENS, TOKENS, -1)

    def _pixels(self, rgb: Tensor) -> Tensor:
        pixels = torch.addcmul(self.shift, rgb.float().permute(0, 3, 1, 2), self.scale)
        return functional.interpolate(pixels, size=PATCH * TOKENS, mode="bilinear")
