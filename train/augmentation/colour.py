"""Other light and other colours, so that a network must tell people from things by their shapes."""

import numpy as np
import torch
from torch import Tensor

from train.augmentation.camera import blur
from train.augmentation.randomness import Randomness
from train.devices import to_device

DARK = 0.43  # anything lighter is not taken for hair
HAIR = np.array([[190, 160, 110], [140, 100, 60], [175, 172, 168], [205, 160, 135], [225, 225, 225]]) / 255


def relight(rgb: Tensor, random: Randomness) -> Tensor:
    """Gamma, exposure, white balance, haze and saturation."""
    crops = len(rgb)
    gain = (random.uniform(crops, -0.7, 0.3) + random.normal(crops, 0.07, channels=3)).exp()
    haze = random.uniform(crops, 0, 0.15) * random.coin(crops, 0.5)
    lit = _gamma(rgb, random.uniform(crops, -0.45, 0.6).exp()).mul_(gain * (1 - haze)).add_(haze).clamp_(max=1)
    saturation = random.uniform(crops, 0.5, 1.4) * random.coin(crops, 0.8)
    return torch.lerp(lit.mean(1, keepdim=True), lit, saturation)


def infrared(rgb: Tensor, random: Randomness) -> Tensor:
    """Grey, from any mix of the colours."""
    weights = random.host.dirichlet((3, 4, 1.5), (len(rgb), 1))
    return _mix_channels(rgb, to_device(weights, rgb.device)).repeat(1, 3, 1, 1)


def recolour(rgb: Tensor, random: Randomness) -> Tensor:
    """False colours and tones. Greys stay grey."""
    crops = len(rgb)
    mix = np.stack([random.host.permutation(np.eye(3)) for _ in range(crops)])
    mix += random.host.normal(0, 0.25, mix.shape)
    mix += (1 - mix.sum(axis=2, keepdims=True)) / 3
    mixed = _mix_channels(rgb, to_device(mix, rgb.device)).clamp_(0, 1)
    wave = torch.sin(mixed * random.uniform(crops, 3, 10) + random.uniform(crops, 0, 2 * np.pi))
    return mixed.addcmul_(wave, random.uniform(crops, 0, 0.1))


def sharpen(rgb: Tensor, random: Randomness) -> Tensor:
    """An unsharp mask, which many cameras overdo."""
    blurred = blur(rgb, random.uniform(len(rgb), 1, 3), radius=5)
    return torch.lerp(rgb, blurred, -random.uniform(len(rgb), 0.3, 2))


def shade(rgb: Tensor, random: Randomness) -> Tensor:
    """Part of the picture in shadow, under a tone curve that crushes the blacks."""
    crops, side = len(rgb), rgb.shape[-1]
    hardness = random.uniform(crops, 0, 3.4).exp()
    lit = ((random.hills(crops, side) + random.uniform(crops, -1, 0.5)) * hardness).clamp_(0, 1)
    shadow = _gamma(rgb, random.uniform(crops, 0.9, 1.6)).mul_(random.uniform(crops, 0.22, 0.6))
    return shadow.add_(random.uniform(crops, 0, 0.07)).lerp_(rgb, lit)


def lighten_hair(rgb: Tensor, random: Randomness) -> Tensor:
    """Dark things turn pale in patches, because the labelled crowds have almost only black hair."""
    crops, side = len(rgb), rgb.shape[-1]
    tint = to_device(HAIR[random.host.integers(len(HAIR), size=crops), :, None, None], rgb.device)
    tint = (tint + random.normal(crops, 0.06, channels=3)) * random.uniform(crops, 0.5, 0.9)
    darkness = (1.3 - 1.3 / DARK * rgb.mean(1, keepdim=True)).clamp_(0, 1)
    patches = (3 * random.hills(crops, side, across=12) - 1.5).clamp_(0, 1)
    return (darkness.mul_(patches) * tint).add_(rgb)


def _gamma(rgb: Tensor, exponent: Tensor) -> Tensor:
    return (rgb + 1e-4).log_().mul_(exponent).exp_()


def _mix_channels(rgb: Tensor, mix: Tensor) -> Tensor:
    return torch.bmm(mix, rgb.flatten(2)).view(len(rgb), -1, *rgb.shape[2:])
