"""Decoded pictures in grey. They are read from the decoder's own plane, since FFmpeg takes four times as long."""

import math

import cv2
import numpy as np
from av.video import VideoFrame
from numpy.typing import NDArray

from ingest.scaler import ROTATIONS

Luma = NDArray[np.uint8]

WITH_A_LUMA_PLANE = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12"}


def luma_of(frame: VideoFrame) -> Luma:
    """A view of the frame's own memory."""
    if frame.format.name not in WITH_A_LUMA_PLANE:
        frame = frame.reformat(format="yuv420p", threads=1)
    plane = frame.planes[0]
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
    return rows[: frame.height, : frame.width]


def upright_copy(luma: Luma, max_pixels: float, quarter_turns: int) -> Luma:
    while luma.size > 3 * max_pixels:
        luma = np.asarray(cv2.resize(luma, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    if (scale := math.sqrt(max_pixels / luma.size)) < 0.9:
        luma = np.asarray(cv2.resize(luma, None, fx=scale, fy=scale), np.uint8)
    return np.array(cv2.rotate(luma, ROTATIONS[quarter_turns]) if quarter_turns else luma, np.uint8, order="C")
