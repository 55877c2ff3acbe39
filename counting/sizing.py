"""The size at which a picture is shown to the network."""

import math
import re
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from counting.errors import InputError

Rgb = NDArray[np.uint8]

STANDARD_PIXELS = 1024 * 768
PIXEL_RANGE = (256 * 192, 3840 * 2160)  # what a user may ask for instead
SIDE_STEP = 32  # the network's coarsest stride
MAX_ENLARGEMENT = 3.0  # beyond this a head is only blur
MAX_SIDE = 8192


class Size(NamedTuple):
    width: int
    height: int


def parse_size(text: str) -> Size:
    if not (match := re.fullmatch(r"([1-9]\d{1,3})[xX×]([1-9]\d{1,3})", text)):  # noqa: RUF001
        raise InputError(f'"{text}" is not a size such as 1920x1080')
    return Size(int(match[1]), int(match[2]))


def input_size(width: int, height: int, pixels: int = STANDARD_PIXELS) -> Size:
    """Scale to a fixed area, so that a camera's substream and main stream read alike.

    Sides are stretched to the network's stride instead of padded, so a density map covers
    exactly the picture.
    """
    scale = min(math.sqrt(pixels / (width * height)), MAX_ENLARGEMENT, MAX_SIDE / max(width, height))
    return Size(*(max(1, round(side * scale / SIDE_STEP)) * SIDE_STEP for side in (width, height)))


def resize(rgb: Rgb, size: Size, smooth: bool = True) -> Rgb:
    """`smooth` averages when shrinking, which small heads need and a preview does not."""
    height, width = rgb.shape[:2]
    if (width, height) == size:
        return rgb
    method = cv2.INTER_AREA if smooth and width > size.width * 1.25 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(rgb, size, interpolation=method))


def fit(rgb: Rgb, pixels: int = STANDARD_PIXELS) -> Rgb:
    """The picture at its input size."""
    return resize(rgb, input_size(rgb.shape[1], rgb.shape[0], pixels))
