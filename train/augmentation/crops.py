"""Augmented crops with their targets, from pictures on the device."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor
from torch.nn import functional

from train.augmentation import colour
from train.augmentation.camera import degrade
from train.augmentation.occlusion import hidden_parts, occlude, stripes
from train.augmentation.randomness import Randomness
from train.augmentation.warping import to_bytes, warp, warp_maps
from train.data.placement import Floats, Placement, Zooms, place_crop
from train.data.sample import FEATURE_STRIDE, Points
from train.data.targets import density_target
from train.devices import to_device
from train.picture_store import HeldPicture
from train.recipe import Crops

DENSITY_SAMPLES = 2  # along each side of a cell, since a crop may shrink the teacher's map


def random_crops(
    pictures: Sequence[tuple[HeldPicture, Zooms]], crops: Crops, stride: int, random: Randomness
) -> dict[str, Tensor]:
    """A crop of each picture, as `rgb`, uint8 (crop, side, side, 3), and `density`, (crop, rows, columns).

    Pictures that have the teacher's features also give `features`, (crop, channels, rows, columns).
    """
    held = [picture for picture, _ in pictures]
    placements = [_place(picture, crops, zooms, random) for picture, zooms in pictures]
    heads = [placed.heads_inside(each.layout.heads_xy) for each, placed in zip(held, placements, strict=True)]
    layers = {
        "rgb": warp([picture.rgb for picture in held], placements),
        "density": _densities(held, placements, heads, crops, stride),
    }
    if features := [picture.teacher_features for picture in held if picture.teacher_features is not None]:
        layers["features"] = warp_maps(features, _sizes(held), placements, crops.size // FEATURE_STRIDE)
    _hide_parts(layers, [index for index, each in enumerate(heads) if not len(each)], crops, random)
    return layers | {"rgb": to_bytes(_photograph(layers["rgb"], crops, random)), "density": layers["density"][:, 0]}


def _place(picture: HeldPicture, crops: Crops, zooms: Zooms, random: Randomness) -> Placement:
    """A map can be reflected with its picture, so that a small photo fills its crop."""
    placement = place_crop(picture.layout, crops, zooms, random.host)
    return placement if picture.teacher_density is None else replace(placement, mirrored=True)


def _sizes(pictures: Sequence[HeldPicture]) -> Floats:
    return np.array([picture.layout.size_xy for picture in pictures])


def _densities(
    pictures: Sequence[HeldPicture], placements: Sequence[Placement], heads: Sequence[Points], crops: Crops, stride: int
) -> Tensor:
    """(crop, 1, rows, columns): from the teacher's map where a picture has one, and otherwise from its heads."""
    cells, device = crops.size // stride, pictures[0].rgb.device
    maps = {index: each.teacher_density for index, each in enumerate(pictures) if each.teacher_density is not None}
    targets = np.zeros((len(pictures), 1, cells, cells), np.float32)
    for index, inside in enumerate(heads):
        if len(inside) and index not in maps:
            targets[index] = density_target(inside, crops.size, stride, crops.sigma)
    densities = to_device(targets, device)
    if maps:
        placed = [placements[index] for index in maps]
        per_pixel = warp_maps(list(maps.values()), _sizes(pictures)[list(maps)], placed, DENSITY_SAMPLES * cells)
        pixels_in_cell = stride**2 / np.abs(np.linalg.det([each.linear for each in placed]))
        taught = functional.avg_pool2d(per_pixel, DENSITY_SAMPLES) * to_device(pixels_in_cell, device).view(-1, 1, 1, 1)
        densities[to_device(np.array(list(maps)), device)] = taught
    return densities


def _hide_parts(layers: dict[str, Tensor], empty: Sequence[int], crops: Crops, random: Randomness) -> None:
    """Behind the crops that are `empty` of people, and behind stripes."""
    chosen = random.choose(len(layers["rgb"]), crops.scenery)
    if empty and len(chosen):
        scenery = to_device(random.host.choice(empty, len(chosen)), random.device)
        hidden = hidden_parts(len(chosen), crops.size, random)
        for layer in layers.values():
            layer[chosen] = occlude(layer[chosen], layer[scenery], hidden)
    chosen = random.choose(len(layers["rgb"]), crops.stripes)
    if len(chosen):
        shutters, hidden = stripes(len(chosen), crops.size, random), hidden_parts(len(chosen), crops.size, random)
        for name, layer in layers.items():
            layer[chosen] = occlude(layer[chosen], shutters if name == "rgb" else layer.new_zeros(()), hidden)


def _photograph(rgb: Tensor, crops: Crops, random: Randomness) -> Tensor:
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
    return rgb


def _poor_camera(rgb: Tensor, random: Randomness) -> Tensor:
    return degrade(colour.relight(rgb, random), random)
