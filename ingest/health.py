"""Whether a picture can be trusted.

A false "unknown" during a crush is as bad as an undercount, so every verdict needs positive evidence.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from ingest.errors import Fault

Grey = NDArray[np.uint8]

THUMBNAIL = (256, 144)
DARK_LEVEL = 24  # the brightest hundredth of the picture lies below this
FLAT_RANGE = 10  # and the darkest hundredth lies within this of it
EDGE_LEVEL = 3
SHARPNESS = 0.2  # fine detail, as a share of detail that is four times as coarse
FROZEN_AFTER_S = 30
FROZEN_CROWD = 5
MOTION_LEVEL = 12

EXPLANATIONS = {
    Fault.DARK: "the picture is too dark to count",
    Fault.COVERED: "the picture is blank: the lens may be covered or dazzled",
    Fault.BLURRED: "the picture is too blurred to count",
    Fault.FROZEN: f"the picture has not changed for {FROZEN_AFTER_S} s",
    Fault.MOVED: "the camera has moved; check its zones, then confirm the view in the console",
}


def thumbnail(rgb: NDArray[np.uint8]) -> Grey:
    return np.asarray(cv2.cvtColor(cv2.resize(rgb, THUMBNAIL), cv2.COLOR_RGB2GRAY))


def picture_fault(grey: Grey) -> Fault | None:
    """What one picture shows by itself."""
    half = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    quarter = cv2.resize(half, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    darkest, brightest = _percentiles(quarter, 0.01, 0.99)
    if brightest < DARK_LEVEL:
        return Fault.DARK
    coarse = _detail(quarter)
    if brightest - darkest < FLAT_RANGE or coarse < EDGE_LEVEL:
        return Fault.COVERED
    return Fault.BLURRED if _detail(grey) < SHARPNESS * coarse else None


def _detail(grey: NDArray[np.generic]) -> int:
    """How strong the strong edges are. The top few percent are left out, since a clock overlay is always sharp."""
    return _percentiles(cv2.convertScaleAbs(cv2.Laplacian(grey, cv2.CV_16S)), 0.95)[0]  # type: ignore[arg-type]


def _percentiles(grey: NDArray[np.generic], *shares: float) -> list[int]:
    below = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]))  # type: ignore[list-item]
    return [int(level) for level in np.searchsorted(below, np.multiply(shares, grey.size))]


class Stillness:
    """Tells a frozen picture from a quiet place.

    A live sensor's noise differs between keyframes, however still the hall. A frozen picture that is
    encoded afresh has such differences too, but then the people in it give it away: nobody stands that still.
    """

    def __init__(self) -> None:
        self._last: Grey | None = None
        self._same_since = (0.0, 0)  # time, and keyframes seen
        self._anchor: Grey | None = None
        self._still_since = 0.0

    def frozen(self, grey: Grey, people: float, keyframes: int, now: float) -> bool:
        if self._last is None or not np.array_equal(grey, self._last):
            self._last, self._same_since = grey, (now, keyframes)
        moving = np.inf if self._anchor is None else np.count_nonzero(cv2.absdiff(grey, self._anchor) > MOTION_LEVEL)
        if people < FROZEN_CROWD or moving > people:
            self._anchor, self._still_since = grey, now
        identical = now - self._same_since[0] >= FROZEN_AFTER_S and keyframes - self._same_since[1] >= 2
        return identical or now - self._still_since >= FROZEN_AFTER_S
