"""MixStyle (Zhou, Yang, Qiao and Xiang, ICLR 2021): a crop's early features take on another crop's statistics."""

import torch
from numpy.random import Generator
from torch import Tensor


@torch.no_grad()
def mix_styles(features: Tensor, share: float, rng: Generator) -> Tensor:
    """For a `share` of the crops, each channel's mean and spread move part of the way to another crop's."""
    crops = len(features)
    sampled = features[:, :, ::3, ::3].float()
    mean = sampled.mean((2, 3), keepdim=True)
    spread = ((sampled - mean).square().mean((2, 3), keepdim=True) + 1e-4).sqrt()
    others = rng.permutation(crops).tolist()
    way = mean.new_tensor(rng.random(crops) * (rng.random(crops) < share)).view(-1, 1, 1, 1)
    gain = spread.lerp(spread[others], way) / spread
    shift = mean.lerp(mean[others], way) - gain * mean
    return (features * gain.to(features.dtype)).add_(shift.to(features.dtype))
