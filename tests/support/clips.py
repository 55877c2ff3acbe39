"""Small videos in which every frame says which it is."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind, write_clip

SIZE = Size(192, 128)


def numbered_frames(count, size=SIZE):
    """A drifting texture, under eight squares that spell the frame's number."""
    texture = cv2.resize(np.random.default_rng(1).integers(0, 255, (16, 24, 3), np.uint8), size)
    for number in range(count):
        rgb = np.roll(texture, number, axis=1)
        for bit, square in enumerate(np.array_split(rgb[: size.height // 6], 8, axis=1)):
            square[:] = 255 * (number >> bit & 1)
        yield rgb


def number_of(rgb):
    squares = np.array_split(rgb[: len(rgb) // 8], 8, axis=1)
    return sum((square.mean() > 128) << bit for bit, square in enumerate(squares))


def numbered_clip(path, frames=100, codec="h264", gop_s=1, tuning="bframes=0", size=SIZE):
    path.write_bytes(_encoded(path.suffix, frames, CameraKind(size, codec, gop_s, mbps=0.4), tuning))
    return path


@cache
def _encoded(suffix, frames, kind, tuning):
    with TemporaryDirectory() as folder:
        write_clip(path := Path(folder, f"clip{suffix}"), numbered_frames(frames, kind.size), kind, tuning)
        return path.read_bytes()
