"""Whether a picture can be trusted, judged by itself.

A false "unknown" during a crush is as bad as an undercount, so every verdict needs positive evidence.
"""

import cv2
import numpy as np

from ingest.edges import THUMBNAIL, Grey
from ingest.errors import Fault
from ingest.freeze import FROZEN_AFTER_S

OVERLAY_ROWS = THUMBNAIL[1] // 9  # a camera's clock and name stay bright and sharp whatever covers its lens
DARK_LEVEL = 24
BLANK_DETAIL = 8  # bare rooms give 25 and more
MIN_RANGE = 0.17  # of grey levels, as a share of the brightest
MIN_SHARPNESS = 0.22  # the finest detail over detail four times as coarse; a 352x288 substream gives 0.45 and more
FLAT_DETAIL, CARD_FLAT_SHARE, CARD_RANGE = 3, 0.77, 70

CONFIRM = "if that is as it should be, confirm the view in the console"
EXPLANATIONS = {
    Fault.LATE: "the video arrives late: the link may be too slow for the stream's bit rate",
    Fault.DARK: "the picture is too dark to count",
    Fault.COVERED: "much of the picture is blank: the lens may be covered or dazzled, or the recorder has no signal",
    Fault.BLURRED: "the picture is too blurred to count",
    Fault.HAZY: "the picture is too hazy to count: there may be smoke or fog, or dirt on the lens",
    Fault.NOISY: "the picture is too noisy to count",
    Fault.OBSTRUCTED: f"people may be hidden where the picture has changed; {CONFIRM}",
    Fault.FROZEN: f"the picture has not changed for {FROZEN_AFTER_S} s",
    Fault.MOVED: "the camera has moved, or shows another view; check its zones, then confirm the view in the console",
}


def picture_fault(grey: Grey) -> Fault | None:
    whole, _, quarter = _scales(grey)
    darkest, brightest = _percentiles(quarter, 0.01, 0.98)
    if brightest < DARK_LEVEL:
        return Fault.DARK
    strong, strongest = _percentiles(_detail(quarter), 0.95, 0.997)
    if strong < BLANK_DETAIL:
        return Fault.COVERED
    if brightest - darkest < MIN_RANGE * brightest:
        return Fault.HAZY
    return Fault.BLURRED if _percentiles(_detail(whole), 0.997)[0] < MIN_SHARPNESS * strongest else None


def camera_fault(grey: Grey, people: float) -> Fault | None:
    """As `picture_fault`, for what should be a camera's view."""
    return picture_fault(grey) or (Fault.COVERED if people < 1 and _is_test_card(grey) else None)


def _is_test_card(grey: Grey) -> bool:
    """Colour bars or a recorder's message: strong contrast between flat colours. Some photographs look so too."""
    _, half, quarter = _scales(grey)
    darkest, brightest = _percentiles(quarter, 0.003, 0.997)
    return brightest - darkest > CARD_RANGE and _percentiles(_detail(half), CARD_FLAT_SHARE)[0] <= FLAT_DETAIL


def _scales(grey: Grey) -> list[Grey]:
    scales = [grey[OVERLAY_ROWS + 1 : -OVERLAY_ROWS - 1]]
    for _ in range(2):
        scales.append(np.asarray(cv2.resize(scales[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)))
    return scales


def _detail(grey: Grey) -> Grey:
    return np.asarray(cv2.convertScaleAbs(cv2.Laplacian(grey, cv2.CV_16S)))


def _percentiles(grey: Grey, *shares: float) -> list[int]:
    below = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]))
    return [int(np.searchsorted(below, share * grey.size)) for share in shares]
