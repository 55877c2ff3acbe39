"""MixStyle (Zhou, Yang, Qiao and Xiang, ICLR 2021): a crop's early features take on another crop's statistics."""

from torch import Tensor


def mix_styles(features: Tensor, partners: Tensor, shares: Tensor) -> Tensor:
    """Each channel's mean and spread move a share of the way to those of the crop's partner."""
    sampled = features[:, :, ::3, ::3].float()
    mean = sampled.mean((2, 3), keepdim=True)
    spread = ((sampled - mean).square().mean((2, 3), keepdim=True) + 1e-4).sqrt()
    gain = spread.lerp(spread[partners], shares) / spread
    shift = mean.lerp(mean[partners], shares) - gain * mean
    return (features * gain.to(features.dtype)).add_(shift.to(features.dtype))
