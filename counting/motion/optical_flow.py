"""How far some points of a picture have moved in the next one, apart from the camera's own shake."""

import cv2
import numpy as np
from numpy.typing import NDArray

from counting.motion.peaks import Points

Grey = NDArray[np.uint8]
Pixels = NDArray[np.float32]  # (points, 2)

WINDOW_PX = 11  # about a head: a larger window takes in the floor, which stands still
PYRAMID_LEVELS = 3
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)
IN_WINDOW = (np.argwhere(np.ones((WINDOW_PX, WINDOW_PX))) - WINDOW_PX // 2)[::2].astype(np.float32)
MAX_RESIDUAL = 0.7  # of the window's contrast; a worse match is with something else
NOISE_LEVELS = 2  # of grey
MAX_CORNERS, MIN_CORNERS, CORNER_STEP_PX = 32, 8, 6
STEADY_PX, STEADY_SHARE = 0.25, 0.25
SHAKE_FIT_PX, SHAKE_SHARE = 0.7, 0.6


def shifts_px(first: Grey, second: Grey, points_px: Points, scenery: NDArray[np.bool_]) -> Points:
    """NaN for a point that was lost. `scenery` is a coarse map of where nobody is."""
    count = len(points_px)
    heads = np.column_stack([points_px.real, points_px.imag]).astype(np.float32)
    start = np.vstack([heads, _corners(first, scenery)])
    end, status, residual = cv2.calcOpticalFlowPyrLK(
        first, second, start, start.copy(), winSize=(WINDOW_PX, WINDOW_PX), maxLevel=PYRAMID_LEVELS, criteria=STOP
    )
    end, found = np.asarray(end, np.float32), status.ravel() > 0
    matches = residual.ravel()[:count] < MAX_RESIDUAL * _contrast(first, heads) + NOISE_LEVELS
    shake = _shake(start[count:][found[count:]], end[count:][found[count:]])
    expected = heads @ shake[:, :2].T + shake[:, 2]
    return np.where(found[:count] & matches, (end[:count] - expected) @ (1, 1j), np.nan)


def _contrast(grey: Grey, points: Pixels) -> NDArray[np.float32]:
    """The spread of the grey levels in each point's window."""
    windows = cv2.remap(grey, points[:, None] + IN_WINDOW, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(windows.std(axis=1, dtype=np.float32))


def _corners(grey: Grey, scenery: NDArray[np.bool_]) -> Pixels:
    """Spread over the picture, so that no one thing, such as a train or the camera's own caption, has most of them."""
    small = np.ascontiguousarray(grey[::CORNER_STEP_PX, ::CORNER_STEP_PX])
    mask = cv2.resize(scenery.astype(np.uint8), small.shape[::-1], interpolation=cv2.INTER_NEAREST)
    apart = np.sqrt(small.size / MAX_CORNERS) * 0.6
    corners = cv2.goodFeaturesToTrack(small, MAX_CORNERS, 0.003, apart, mask=mask)
    return np.reshape([] if corners is None else corners, (-1, 2)).astype(np.float32) * CORNER_STEP_PX


def _shake(start: Pixels, end: Pixels) -> NDArray[np.float64]:
    """An affine map. When the camera shakes nothing stands still, so a little still scenery outvotes a large train."""
    steady = np.eye(2, 3)
    if len(start) < MIN_CORNERS or np.mean(np.hypot(*(end - start).T) < STEADY_PX) >= STEADY_SHARE:
        return steady
    shake, fits = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=SHAKE_FIT_PX, maxIters=100)
    return np.asarray(shake, float) if shake is not None and fits.mean() >= SHAKE_SHARE else steady
