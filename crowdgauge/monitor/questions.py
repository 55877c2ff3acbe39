"""What may be asked of the worker that watches a camera. An empty answer says that it has no picture."""

import io
import time
from dataclasses import dataclass

import cv2
import numpy as np

from counting.heatmap import heat_picture
from counting.pictures import to_jpeg
from counting.runtimes.protocol import Density
from counting.sizing import Size, resize
from crowdgauge.monitor.camera_watch import CameraWatch, Observation
from crowdgauge.store.relay import Question

PICTURE, SIGHTING, CONFIRM_VIEW = "picture", "sighting", "confirm view"
TILE_WIDTH = 640
PICTURE_LASTS_S = 45
MASK_GREY = (110, 110, 110)


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    jpeg: bytes  # at input size, with the masks painted over
    density: Density

    @classmethod
    def unpack(cls, answer: bytes) -> "Sighting":
        density = np.load(file := io.BytesIO(answer))
        return cls(file.read(), density)


def answer(watch: CameraWatch, question: Question) -> bytes:
    """From the frame that was last counted. The camera is asked for nothing more."""
    if question["what"] == CONFIRM_VIEW:
        watch.confirm_view()
    elif (seen := watch.latest) and not watch.feed.problem and time.monotonic() - seen.frame.received < PICTURE_LASTS_S:
        return (
            _picture(seen, question["heat"], question["tile"])
            if question["what"] == PICTURE
            else _sighting(watch, seen)
        )
    return b""


def _picture(seen: Observation, heat: bool, tile: bool) -> bytes:
    width, height = seen.frame.source_size
    shown = min(TILE_WIDTH if tile else width, seen.frame.rgb.shape[1])
    rgb = resize(seen.frame.rgb, Size(shown, max(1, round(shown * height / width))), smooth=False)
    return to_jpeg(heat_picture(rgb, seen.density) if heat else rgb, 80)


def _sighting(watch: CameraWatch, seen: Observation) -> bytes:
    rgb = seen.frame.rgb.copy()
    for mask in watch.config.masks:
        cv2.fillPoly(rgb, [np.multiply(mask, rgb.shape[1::-1]).round().astype(np.int32)], MASK_GREY)
    np.save(file := io.BytesIO(), seen.density)
    return file.getvalue() + to_jpeg(rgb, 93)
