"""How small a calibrated camera's picture can be counted, while its farthest heads stay large enough for a crush."""

import math
from collections.abc import Sequence

import numpy as np

from counting.geometry.calibration import Calibration
from counting.geometry.polygons import Polygon, coverage
from counting.sizing import STANDARD_PIXELS

HEAD_WIDTH_M = 0.2
AMPLE_HEAD_PX = 24  # three times the width under which a dense crowd reads low
MIN_SHARE = 0.25  # of the standard area
SHARE_STEP = 1 / 8  # so that many cameras have one size, and share a GPU's engines and batches
ROWS, COLUMNS = 18, 32


def sufficient_pixels(calibration: Calibration, masks: Sequence[Polygon]) -> int:
    """The standard area, or less for a camera that sees no far heads."""
    width, height = calibration.size
    head_px = smallest_head_px(calibration, masks) * math.sqrt(STANDARD_PIXELS / (width * height))
    share = (AMPLE_HEAD_PX / max(head_px, AMPLE_HEAD_PX)) ** 2
    return round(STANDARD_PIXELS * max(math.ceil(share / SHARE_STEP) * SHARE_STEP, MIN_SHARE))


def smallest_head_px(calibration: Calibration, masks: Sequence[Polygon]) -> float:
    """Outside the masks, at the calibration's size. It is 0 if the camera sees the horizon."""
    width, height = calibration.size
    corners = calibration.head_positions(np.dstack(np.meshgrid(*(np.linspace(0, 1, n + 1) for n in (COLUMNS, ROWS)))))
    is_open = np.max([coverage(mask, ROWS, COLUMNS) for mask in masks] or [np.zeros((ROWS, COLUMNS))], axis=0) < 0.999
    across = (corners[:-1, 1:] - corners[:-1, :-1]) / (width / COLUMNS)
    down = (corners[1:, :-1] - corners[:-1, :-1]) / (height / ROWS)
    metres_per_px = np.stack([across, down], axis=-1)[is_open]
    if not metres_per_px.size or not np.isfinite(metres_per_px).all():
        return 0
    # The floor is foreshortened in one direction. A head is round, so its size follows from the other.
    return HEAD_WIDTH_M / float(np.linalg.svd(metres_per_px, compute_uv=False)[:, -1].max())
