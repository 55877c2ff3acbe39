"""Whether a picture can be trusted.

A false "unknown" during a crush is as bad as an undercount, so every verdict needs positive evidence.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from ingest.errors import Fault

Grey = NDArray[np.uint8]

THUMBNAIL = (256, 144)
OVERLAY_ROWS = 16  # a camera's clock and name stay bright and sharp whatever covers its lens
DARK_LEVEL = 24
BLANK_DETAIL = 8  # bare rooms give 25 and more
SHARPNESS = 0.27  # fine detail over detail four times as coarse; a 352x288 substream gives 0.36 and more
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
    scales = [grey[OVERLAY_ROWS:-OVERLAY_ROWS]]
    for _ in range(3):
        scales.append(np.asarray(cv2.resize(scales[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)))
    _, half, quarter, eighth = scales
    if _percentile(quarter, 0.98) < DARK_LEVEL:
        return Fault.DARK
    if _detail(quarter) < BLANK_DETAIL:
        return Fault.COVERED
    return Fault.BLURRED if _detail(half) < SHARPNESS * _detail(eighth) else None


def _detail(grey: Grey) -> int:
    """How strong the strong edges are."""
    return _percentile(np.asarray(cv2.convertScaleAbs(cv2.Laplacian(grey, cv2.CV_16S))), 0.95)


def _percentile(grey: Grey, share: float) -> int:
    return int(np.searchsorted(np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256])), share * grey.size))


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
