"""Decoded pictures as upright RGB of the wanted size."""

import math
from collections.abc import Callable

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

SizeFor = Callable[[int, int], tuple[int, int]]  # a picture's width and height -> those wanted
ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
WIDEST_PIXEL = 3  # beyond this the stream is mistaken


class Scaler:
    def __init__(self, size_for: SizeFor, stream: av.VideoStream | None = None, rotate: int = 0) -> None:
        """Recorders often store half the width, and say so in the `stream`. Squeezed people read a fifth low."""
        self._size_for, self._rotate = size_for, rotate
        stated = float(stream.sample_aspect_ratio or 1) if stream else 1
        self._pixel_width = stated if 1 / WIDEST_PIXEL <= stated <= WIDEST_PIXEL else 1
        self._resize, self._convert = VideoReformatter(), VideoReformatter()

    def rgb(self, frame: av.VideoFrame) -> NDArray[np.uint8]:
        turns = self._quarter_turns(frame)
        order = -1 if turns % 2 else 1
        width, height = self._size_for(*(math.ceil(frame.width * self._pixel_width), frame.height)[::order])[::order]
        # Resizing in YUV and converting at the small size takes a third of the time of doing both in one pass.
        small = self._resize.reformat(frame, width, height, interpolation="BILINEAR", threads=1)
        rgb = self._convert.reformat(small, format="rgb24", threads=1).to_ndarray()
        return np.ascontiguousarray(cv2.rotate(rgb, ROTATIONS[turns]) if turns else rgb, np.uint8)

    def upright_size(self, frame: av.VideoFrame) -> tuple[int, int]:
        return (frame.height, frame.width) if self._quarter_turns(frame) % 2 else (frame.width, frame.height)

    def _quarter_turns(self, frame: av.VideoFrame) -> int:
        """Anticlockwise. Phones store video sideways, with a note of how to turn it; `rotate` comes on top of that."""
        return round((frame.rotation - self._rotate) / 90) % 4
