"""The pixels of a crop, from a picture that is uint8 (rows, columns, 3)."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from train.data.placement import Placement
from train.devices import to_device


def warp(picture: Tensor, placement: Placement) -> Tensor:
    """(3, side, side), and black where the crop leaves the picture."""
    inverse, side = np.linalg.inv(placement.linear), placement.side
    # Only the part that the crop covers is converted to floats.
    reach = np.abs(inverse).sum(axis=1) * side / 2 + 1
    left, top = corner = np.floor(placement.centre_xy - reach).clip(0).astype(int)
    right, bottom = np.ceil(placement.centre_xy + reach).astype(int)
    part = picture[top:bottom, left:right].permute(2, 0, 1)[None].float()

    # In `grid_sample`, the part's edges lie at -1 and 1.
    half = np.array([part.shape[3], part.shape[2]]) / 2
    offsets = np.arange(side) + 0.5 - side / 2
    along_row = (inverse[:, :1] * offsets + (placement.centre_xy - corner)[:, None]) / half[:, None] - 1
    along_column = inverse[:, 1:] * offsets / half[:, None]
    across, down = to_device(np.stack([along_row, along_column]), picture.device)
    grid = (across[:, None, :] + down[:, :, None]).permute(1, 2, 0)
    return functional.grid_sample(part, grid[None], align_corners=False)[0].div_(255)


def resize_box(picture: Tensor, box: list[int], side: int) -> Tensor:
    """(3, side, side). Unlike `warp` it averages, so a box may be much larger than its crop."""
    left, top, right, bottom = box
    part = picture[top:bottom, left:right].permute(2, 0, 1)[None] / 255
    return functional.interpolate(part, size=side, mode="bilinear", antialias=True)[0]


def to_bytes(crops: Tensor) -> Tensor:
    """As a network takes them: uint8 (crop, rows, columns, 3). `crops` is overwritten, which saves a CPU time."""
    levels = torch.add(crops.new_full((), 0.5), crops, alpha=255, out=crops).to(torch.uint8)
    return torch.stack(levels.unbind(1), dim=-1)
