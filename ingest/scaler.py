"""Decoded pictures as upright RGB of the wanted size."""

from collections.abc import Callable

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from ingest.aspect import display_size

SizeFor = Callable[[int, int], tuple[int, int]]  # a picture's width and height -> those wanted
ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Scaler:
    def __init__(self, size_for: SizeFor, rotate: int = 0, aspect: float | None = None) -> None:
        self._size_for, self._rotate, self._aspect = size_for, rotate, aspect
        self._resize, self._convert = VideoReformatter(), VideoReformatter()

    def rgb(self, frame: av.VideoFrame, pixel_aspect: float = 1) -> NDArray[np.uint8]:
        turns = self.quarter_turns(frame)
        width, height = self._size_for(*self.upright_size(frame, pixel_aspect))
        if turns % 2:
            width, height = height, width
        # Resizing in YUV and converting at the small size takes a third of the time of doing both in one pass.
        layout = "yuv420p" if frame.format.name == "cuda" else None
        small = self._resize.reformat(frame, width, height, layout, interpolation="BILINEAR", threads=1)
        rgb = self._convert.reformat(small, format="rgb24", threads=1).to_ndarray()
        return np.ascontiguousarray(cv2.rotate(rgb, ROTATIONS[turns]) if turns else rgb, np.uint8)

    def upright_size(self, frame: av.VideoFrame, pixel_aspect: float = 1) -> tuple[int, int]:
        """With square pixels."""
        if self.quarter_turns(frame) % 2 == 0:
            return display_size(frame.width, frame.height, pixel_aspect, self._aspect)
        # A camera on its side sends a wide picture, so "9:16" and "16:9" both describe it.
        aspect = self._aspect and max(self._aspect, 1 / self._aspect)
        width, height = display_size(frame.width, frame.height, pixel_aspect, aspect)
        return height, width

    def quarter_turns(self, frame: av.VideoFrame) -> int:
        """Anticlockwise. Phones store video sideways, with a note of how to turn it; `rotate` comes on top of that."""
        return round((frame.rotation - self._rotate) / 90) % 4
