"""The pixels of crops, and their maps, from pictures and maps that are (rows, columns, channels)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from train.data.placement import Floats, Placement
from train.devices import to_device


def warp(pictures: Sequence[Tensor], placements: Sequence[Placement]) -> Tensor:
    """(crop, 3, side, side), from uint8."""
    sizes_xy = np.array([picture.shape[1::-1] for picture in pictures], float)
    modes = ["bicubic" if placement.bicubic else "bilinear" for placement in placements]
    return _resample(pictures, sizes_xy, placements, placements[0].side, modes).div_(255).clamp_(0, 1)


def warp_maps(maps: Sequence[Tensor], sizes_xy: Floats, placements: Sequence[Placement], cells: int) -> Tensor:
    """(crop, channels, cells, cells). Each map covers a picture of that size, at any resolution."""
    return _resample(maps, sizes_xy, placements, cells, ["bilinear"] * len(maps))  # which never overshoots


def _resample(
    maps: Sequence[Tensor], sizes_xy: Floats, placements: Sequence[Placement], cells: int, modes: Sequence[str]
) -> Tensor:
    side, device = placements[0].side, maps[0].device
    scale = np.array([each.shape[1::-1] for each in maps]) / sizes_xy
    inverse = np.linalg.inv([each.linear for each in placements]) * scale[:, :, None]
    centre = np.array([each.centre_xy for each in placements]) * scale
    # Only the part that a crop covers is converted to floats.
    reach = np.abs(inverse).sum(axis=2) * side / 2 + 2
    first, last = np.floor(centre - reach).clip(0), np.minimum(np.ceil(centre + reach), (sizes_xy * scale).round())

    # In `grid_sample`, a part's edges lie at -1 and 1.
    half = (last - first)[:, :, None] / 2
    offsets = (np.arange(cells) + 0.5) * side / cells - side / 2
    along_row = (inverse[..., :1] * offsets + (centre - first)[:, :, None]) / half - 1
    across, down = to_device(np.stack([along_row, inverse[..., 1:] * offsets / half]), device)
    grids = (across[:, :, None, :] + down[:, :, :, None]).permute(0, 2, 3, 1).split(1)

    warped, boxes = [], np.hstack([first, last]).astype(int).tolist()
    for source, box, grid, placement, mode in zip(maps, boxes, grids, placements, modes, strict=True):
        left, top, right, bottom = box
        part = source[None, top:bottom, left:right].permute(0, 3, 1, 2).float()
        padding = "reflection" if placement.mirrored else "zeros"
        warped.append(functional.grid_sample(part, grid, mode, padding, align_corners=False))
    return torch.cat(warped)


def resize_box(picture: Tensor, box: list[int], side: int) -> Tensor:
    """(3, side, side). Unlike `warp` it averages, so a box may be much larger than its crop."""
    left, top, right, bottom = box
    part = picture[top:bottom, left:right].permute(2, 0, 1)[None] / 255
    return functional.interpolate(part, size=side, mode="bilinear", antialias=True)[0]


def to_bytes(crops: Tensor) -> Tensor:
    """As a network takes them: uint8 (crop, rows, columns, 3). `crops` is overwritten, which saves a CPU time."""
    levels = torch.add(crops.new_full((), 0.5), crops, alpha=255, out=crops).to(torch.uint8)
    return torch.stack(levels.unbind(1), dim=-1)
