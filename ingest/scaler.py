"""Decoded pictures as upright RGB of the wanted size."""

import math
from collections.abc import Callable

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

SizeFor = Callable[[int, int], tuple[int, int]]  # a picture's width and height -> those wanted
WIDEST_PIXEL = 3  # beyond this the stream is mistaken


class Scaler:
    def __init__(self, size_for: SizeFor, stream: av.VideoStream | None = None) -> None:
        """Recorders often store half the width, and say so in the `stream`. Squeezed people read a fifth low."""
        self._size_for = size_for
        stated = float(stream.sample_aspect_ratio or 1) if stream else 1
        self._pixel_width = stated if 1 / WIDEST_PIXEL <= stated <= WIDEST_PIXEL else 1
        self._resize, self._convert = VideoReformatter(), VideoReformatter()

    def rgb(self, frame: av.VideoFrame) -> NDArray[np.uint8]:
        turns = _quarter_turns(frame)
        order = -1 if turns % 2 else 1
        width, height = self._size_for(*(math.ceil(frame.width * self._pixel_width), frame.height)[::order])[::order]
        # Resizing in YUV and converting at the small size takes a third of the time of doing both in one pass.
        small = self._resize.reformat(frame, width, height, interpolation="BILINEAR", threads=1)
        rgb = self._convert.reformat(small, format="rgb24", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(rgb, turns), np.uint8)


def upright_size(frame: av.VideoFrame) -> tuple[int, int]:
    return (frame.height, frame.width) if _quarter_turns(frame) % 2 else (frame.width, frame.height)


def _quarter_turns(frame: av.VideoFrame) -> int:
    """Phones store video sideways, with a note of how to turn it."""
    return round(frame.rotation / 90) % 4
