"""Augmented crops with their targets, from pictures on the device."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from train.augmentation import colour
from train.augmentation.camera import degrade
from train.augmentation.occlusion import occlude, stripes
from train.augmentation.randomness import Randomness
from train.augmentation.warping import to_bytes, warp
from train.data.placement import Zooms, place_crop
from train.data.targets import density_target
from train.devices import to_device
from train.picture_store import HeldPicture
from train.recipe import Crops


def random_crops(
    pictures: Sequence[tuple[HeldPicture, Zooms]], crops: Crops, stride: int, random: Randomness
) -> tuple[Tensor, Tensor]:
    """A crop of each picture: uint8 (crop, side, side, 3), and people per cell (crop, rows, columns)."""
    pixels, heads = [], []
    for picture, zooms in pictures:
        placement = place_crop(picture.layout, crops, zooms, random.host)
        pixels.append(warp(picture.rgb, placement))
        heads.append(placement.heads_inside(picture.layout.heads_xy))
    rgb = torch.stack(pixels)
    targets = np.stack([density_target(each, crops.size, stride, crops.sigma) for each in heads])
    density = to_device(targets, random.device)

    empty = [index for index, each in enumerate(heads) if not len(each)]
    chosen = random.choose(len(rgb), crops.scenery)
    if empty and len(chosen):
        scenery = rgb[to_device(random.host.choice(empty, len(chosen)), random.device)]
        rgb[chosen], density[chosen] = occlude(rgb[chosen], density[chosen], scenery, random)
    chosen = random.choose(len(rgb), crops.stripes)
    if len(chosen):
        shutters = stripes(len(chosen), crops.size, random)
        rgb[chosen], density[chosen] = occlude(rgb[chosen], density[chosen], shutters, random)

    in_order = (
        (colour.lighten_hair, crops.hair),
        (colour.shade, crops.shade),
        (colour.recolour, crops.recolour),
        (colour.sharpen, crops.sharpen),
        (_poor_camera, crops.photometric),
        (colour.infrared, crops.grey),
    )
    for change, share in in_order:
        chosen = random.choose(len(rgb), share)
        if len(chosen):
            rgb.index_copy_(0, chosen, change(rgb.index_select(0, chosen), random).clamp_(0, 1))
    return to_bytes(rgb), density


def _poor_camera(rgb: Tensor, random: Randomness) -> Tensor:
    return degrade(colour.relight(rgb, random), random)
