"""Hiding part of a crop behind something with no people in it, so that not everything near a crowd is a head."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from train.augmentation.randomness import Randomness


def hidden_parts(crops: int, side: int, random: Randomness) -> Tensor:
    """1 on one side of a wavy edge, and 0 on the other."""
    hills = random.hills(crops, side)
    deviation, mean = torch.std_mean(hills, (2, 3), keepdim=True)
    return (20 * ((hills - mean) / deviation - random.uniform(crops, 0.1, 0.8))).clamp_(0, 1)


def occlude(behind: Tensor, in_front: Tensor, hidden: Tensor) -> Tensor:
    """Crops or their maps, so a density loses the people who are hidden."""
    return behind.lerp(in_front, functional.adaptive_avg_pool2d(hidden, behind.shape[-1]))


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
