"""Decoded pictures as upright RGB of the wanted size."""

from collections.abc import Callable

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

SizeFor = Callable[[int, int], tuple[int, int]]  # a picture's width and height -> those wanted


class Scaler:
    def __init__(self, size_for: SizeFor) -> None:
        self._size_for = size_for
        self._resize, self._convert = VideoReformatter(), VideoReformatter()

    def rgb(self, frame: av.VideoFrame) -> NDArray[np.uint8]:
        turns = _quarter_turns(frame)
        width, height = self._size_for(*upright_size(frame))[:: -1 if turns % 2 else 1]
        # Resizing in YUV and converting at the small size takes a third of the time of doing both in one pass.
        small = self._resize.reformat(frame, width, height, interpolation="BILINEAR", threads=1)
        rgb = self._convert.reformat(small, format="rgb24", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(rgb, turns), np.uint8)


def upright_size(frame: av.VideoFrame) -> tuple[int, int]:
    return (frame.height, frame.width) if _quarter_turns(frame) % 2 else (frame.width, frame.height)


def _quarter_turns(frame: av.VideoFrame) -> int:
    """Phones store video sideways, with a note of how to turn it."""
    return round(frame.rotation / 90) % 4
