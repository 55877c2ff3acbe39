"""Hiding part of a crop behind something with no people in it, so that not everything near a crowd is a head."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from train.augmentation.randomness import Randomness


def occlude(rgb: Tensor, density: Tensor, occluders: Tensor, random: Randomness) -> tuple[Tensor, Tensor]:
    """Along a wavy edge. The density (crop, rows, columns) loses the people who are hidden."""
    hills = random.hills(len(rgb), rgb.shape[-1])
    deviation, mean = torch.std_mean(hills, (2, 3), keepdim=True)
    hidden = (20 * ((hills - mean) / deviation - random.uniform(len(rgb), 0.1, 0.8))).clamp_(0, 1)
    visible = 1 - functional.adaptive_avg_pool2d(hidden[:, 0], density.shape[-1])
    return rgb.lerp(occluders, hidden), density * visible


def stripes(crops: int, side: int, random: Randomness) -> Tensor:
    """Shutters, grilles and escalators. At some spacings, stripes beat with the network's stride and look packed."""
    pattern = _wave(crops, side, random)
    pattern = pattern.lerp(pattern * _wave(crops, side, random), random.coin(crops, 1 / 3))
    grey = torch.lerp(random.uniform(crops, 0.04, 0.5), random.uniform(crops, 0.43, 0.94), pattern)
    return (grey * (1 + random.normal(crops, 0.06, channels=3))).clamp_(0, 1)


def _wave(crops: int, side: int, random: Randomness) -> Tensor:
    """From 0 to 1. It is mostly near level or upright, and narrows with distance."""
    x = torch.arange(side, device=random.device) / side
    y = x[:, None]
    angle = random.coin(crops, 0.5) * np.pi / 2 + random.normal(crops, 1) * (0.15 + 0.85 * random.coin(crops, 0.5))
    distance = 1 + random.uniform(crops, 0, 0.3) * y + random.uniform(crops, 0, 0.1) * x
    period_px = random.uniform(crops, np.log(2), np.log(12)).exp()
    phase = 2 * np.pi * side / period_px * (x * angle.cos() + y * angle.sin()) / distance
    return (0.5 + phase.sin() * (0.5 + random.coin(crops, 0.5))).clamp_(0, 1)
