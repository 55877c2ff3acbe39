"""A picture's edges, measured in ways that a change of light leaves alone."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Grey = NDArray[np.uint8]
Mask = NDArray[np.bool_]

THUMBNAIL = (256, 192)
EDGE_MAP = (128, 96)
# A slope counts as half an edge at this many grey levels a pixel, plus this share of the brightness around it.
NOISE_SLOPE, FAINT_SLOPE = 0.5, 0.015


class Edges(NamedTuple):
    """Maps of EDGE_MAP's size."""

    across: Floats  # these two are the slope's direction, with a length near 1 on any clear edge
    down: Floats
    contrast: Floats  # the slope, in grey levels a pixel
    detail: Floats  # the same for what is finer than the map
    brightness: Floats


def thumbnail(rgb: NDArray[np.uint8]) -> Grey:
    twice = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (2 * THUMBNAIL[0], 2 * THUMBNAIL[1]))
    return np.asarray(cv2.resize(twice, THUMBNAIL, interpolation=cv2.INTER_AREA))


def find_edges(grey: Grey) -> Edges:
    small = shrink(grey.astype(np.float32), EDGE_MAP)
    across, down = (cv2.Sobel(small, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0))
    contrast, brightness = cv2.magnitude(across, down), cv2.blur(small, (5, 5))
    scale = 1 / (contrast + NOISE_SLOPE + FAINT_SLOPE * brightness)
    detail = shrink(np.abs(cv2.Laplacian(grey, cv2.CV_32F)), EDGE_MAP)
    return Edges(
        *(np.asarray(each, np.float32) for each in (across * scale, down * scale, contrast, detail, brightness))
    )


def shrink(values: NDArray[np.generic], size: tuple[int, int]) -> Floats:
    """The mean over each new cell."""
    return np.asarray(cv2.resize(values, size, interpolation=cv2.INTER_AREA), np.float32)  # type: ignore[arg-type]


def resample(density: Floats, size: tuple[int, int]) -> Floats:
    """The same people, on another grid."""
    return shrink(density, size) * np.float32(density.size / (size[0] * size[1]))


def blur(values: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma, borderType=cv2.BORDER_REFLECT), np.float32)
