"""Counting a picture of any size with a network that takes one square window."""

import math
from collections.abc import Callable
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from counting.runtimes.protocol import Density
from counting.sizing import Rgb, Size, resize

WINDOW, STRIDE = 384, 8
CELLS = WINDOW // STRIDE
MAX_STEP = 352  # without any overlap, heads on the seams move a count by up to a tenth
STRETCH = (0.75, 1.2)  # a side this near the window's is stretched to it, which saves a second window
MAX_SQUEEZE = 1.09  # of a longer side, likewise
BLEND_CELLS = 10
PADDING_GREY = 115


def count_by_windows(rgb: Rgb, network: Callable[[Rgb], Density]) -> Density:
    """People per cell."""
    whole = blend_windows(rgb, lambda windows: np.log1p(network(windows)))
    return _with_shape(whole, rgb.shape[0] // STRIDE, rgb.shape[1] // STRIDE)


def blend_windows(rgb: Rgb, maps_of: Callable[[Rgb], NDArray[Any]]) -> NDArray[np.float32]:
    """One map (..., rows, columns) from those of the windows. Where they overlap, each counts for less toward its edge.

    It covers the picture, but may have been stretched a little.
    """
    size = Size(*map(_fitted, rgb.shape[1::-1]))
    margins = ((0, max(WINDOW - size.height, 0)), (0, max(WINDOW - size.width, 0)), (0, 0))
    padded = np.pad(resize(rgb, size), margins, constant_values=PADDING_GREY)
    corners = list(product(*map(_starts, padded.shape[:2])))
    windows = np.stack([padded[STRIDE * row :, STRIDE * column :][:WINDOW, :WINDOW] for row, column in corners])

    maps = maps_of(windows)
    ramp = np.minimum(np.minimum(np.arange(CELLS), np.arange(CELLS)[::-1]) + 0.5, BLEND_CELLS) ** 2
    weight = np.outer(ramp, ramp).astype(np.float32)
    weights = np.zeros((padded.shape[0] // STRIDE, padded.shape[1] // STRIDE), np.float32)
    total = np.zeros((*maps.shape[1:-2], *weights.shape), np.float32)
    for (row, column), of_window in zip(corners, maps, strict=True):
        total[..., row : row + CELLS, column : column + CELLS] += weight * of_window
        weights[row : row + CELLS, column : column + CELLS] += weight
    total /= weights
    return total[..., : size.height // STRIDE, : size.width // STRIDE]


def _fitted(side: int) -> int:
    if STRETCH[0] <= side / WINDOW <= STRETCH[1]:
        return WINDOW
    spanned = WINDOW + max(side - WINDOW, 0) // MAX_STEP * MAX_STEP
    return spanned if spanned < side <= MAX_SQUEEZE * spanned else side


def _starts(side: int) -> list[int]:
    windows = math.ceil((side - WINDOW) / MAX_STEP) + 1
    return [round(start) for start in np.linspace(0, (side - WINDOW) // STRIDE, windows)]


def _with_shape(density: Density, rows: int, columns: int) -> Density:
    if density.shape == (rows, columns):
        return density
    stretched = np.asarray(cv2.resize(density, (columns, rows)), np.float32)
    return stretched * np.float32(density.sum() / max(stretched.sum(), 1e-9))
