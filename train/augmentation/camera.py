"""What a surveillance camera's lens, sensor and codec do to a picture."""

from functools import cache

import numpy as np
import torch
from scipy.fft import dct
from torch import Tensor
from torch.nn import functional

from train.augmentation.randomness import Randomness
from train.devices import to_device

BLOCK = 8  # pixels, as in JPEG and H.264
RESOLUTIONS, RESOLUTION_SHARES = (0.375, 0.5, 0.75, 1), (0.17, 0.18, 0.25, 0.4)


def degrade(rgb: Tensor, random: Randomness) -> Tensor:
    """Each crop passes through a sensor of one of a few resolutions, so that crops can pass together."""
    side, degraded = rgb.shape[-1], torch.empty_like(rgb)
    resolutions = random.host.choice(RESOLUTIONS, len(rgb), p=RESOLUTION_SHARES)
    for resolution in np.unique(resolutions):
        chosen = to_device(np.flatnonzero(resolutions == resolution), rgb.device)
        small = _resize(rgb[chosen], round(side * resolution / BLOCK) * BLOCK)
        degraded[chosen] = _resize(_record(small, resolution, random), side)
    return degraded


def blur(rgb: Tensor, sigma_px: Tensor, radius: int) -> Tensor:
    """A Gaussian of its own for each crop."""
    offsets = torch.arange(-radius, radius + 1, device=rgb.device)
    kernels = torch.softmax(-0.5 * (offsets / sigma_px) ** 2, dim=-1).repeat_interleave(rgb.shape[1], dim=0)
    planes = functional.pad(rgb.flatten(0, 1)[None], [radius] * 4, mode="replicate")
    for kernel in (kernels, kernels.transpose(2, 3)):
        planes = functional.conv2d(planes, kernel, groups=len(kernel))
    return planes.reshape(rgb.shape)


def compress(rgb: Tensor, coarseness: Tensor) -> Tensor:
    """Brightness is rounded in blocks of cosines, and colour loses half of its resolution.

    `coarseness` is the step, in grey levels, to which a block's mean is rounded. Fine detail has larger steps.
    """
    cosines, steps = _codec_tables(rgb.device)
    luma = rgb.mean(1, keepdim=True)
    blocks = functional.pixel_unshuffle(luma, BLOCK)
    steps = steps * coarseness.flatten(1)[:, :, None]
    rounded = cosines.T @ (cosines @ blocks.flatten(2)).div_(steps).round_().mul_(steps)
    chroma = _resize(functional.avg_pool2d(rgb - luma, 2), rgb.shape[-1])
    return chroma.add_(functional.pixel_shuffle(rounded.view_as(blocks), BLOCK))


def _record(rgb: Tensor, resolution: float, random: Randomness) -> Tensor:
    crops, side = len(rgb), rgb.shape[-1]
    blurred = random.choose(crops, 0.3)
    if len(blurred):
        rgb[blurred] = blur(rgb[blurred], resolution * random.uniform(len(blurred), 0.4, 1.6), radius=3)
    noisy = random.choose(crops, 0.4)
    if len(noisy):
        deviation = random.uniform(len(noisy), np.log(2 / 255), np.log(20 / 255)).exp()
        rgb[noisy] += deviation * random.noise(len(noisy), 1, side, side)
    compressed = random.choose(crops, 0.6)
    if len(compressed):
        rgb[compressed] = compress(rgb[compressed], random.uniform(len(compressed), 3, 18))
    return rgb


def _resize(rgb: Tensor, side: int) -> Tensor:
    if side == rgb.shape[-1]:
        return rgb
    return functional.interpolate(rgb, size=side, mode="bilinear", antialias=side < rgb.shape[-1])


@cache
def _codec_tables(device: torch.device) -> tuple[Tensor, Tensor]:
    """The cosine transform of a flattened block, and each coefficient's step at a coarseness of 1."""
    one_way = dct(np.eye(BLOCK), axis=0, norm="ortho")
    frequency = np.add.outer(np.arange(BLOCK), np.arange(BLOCK)).reshape(-1, 1)
    return to_device(np.kron(one_way, one_way), device), to_device((1 + 0.5 * frequency) / 255, device)
