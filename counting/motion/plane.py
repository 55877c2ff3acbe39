"""The plane in which heads move, in metres, and how much of it a camera sees."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from counting.geometry.calibration import HEAD_HEIGHT_M
from counting.geometry.polygons import Floats
from counting.geometry.zones import ZoneGrid
from counting.motion.peaks import Points

NOMINAL_AREA_M2 = 400  # of a picture with no calibration; it serves only to tell walking from standing


def points_of(xy: ArrayLike) -> Points:
    return np.asarray(np.asarray(xy, float) @ (1, 1j))


class HeadPlane:
    """With no calibration it is the picture itself, at a guessed scale."""

    def __init__(self, grid: ZoneGrid) -> None:
        self.calibrated, (rows, columns) = grid.calibration is not None, grid.unmasked.shape
        self.measurable = np.ones((rows, columns), np.float32)  # the cells that are not too near the horizon
        if grid.calibration:
            self.measurable = grid.measurable.reshape(rows, columns)
            self._to_picture = grid.calibration.plane_to_picture(HEAD_HEIGHT_M)
        else:
            cell_m = (NOMINAL_AREA_M2 / (rows * columns)) ** 0.5
            self._to_picture = np.diag([1 / (columns * cell_m), 1 / (rows * cell_m), 1])
        self.visible = self.measurable * grid.unmasked
        self._from_picture = np.linalg.inv(self._to_picture)
        # A floor's axes may be of either hand. A picture's y axis is to the right of its x axis.
        self.turn_right = 1j if np.linalg.det(self._to_picture) > 0 else -1j

    def from_picture(self, points: Points) -> Points:
        """NaN at and above the horizon."""
        return _project(self._from_picture, points)

    def to_picture(self, points: Points) -> Points:
        """NaN behind the lens."""
        return _project(self._to_picture, points)

    def depth_at(self, points: Points) -> tuple[Points, Floats]:
        """The direction that is down in the picture, and how long a metre that way looks beside a metre sideways."""
        seen, (rows, columns) = self.to_picture(points), self.visible.shape
        down, sideways = (self.from_picture(seen + step) - points for step in (0.1j / rows, 0.1 / columns))
        return down / np.abs(down), np.abs(sideways / down)

    def sees(self, points: Points) -> NDArray[np.bool_]:
        seen = np.nan_to_num(self.to_picture(points), nan=-1)
        inside = (np.minimum(seen.real, seen.imag) >= 0) & (np.maximum(seen.real, seen.imag) < 1)
        return np.asarray(inside & (self.visible[self.cells_at(seen * inside)] > 0.5))

    def cells_at(self, in_picture: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        rows, columns = self.visible.shape
        return (in_picture.imag * rows).astype(np.intp), (in_picture.real * columns).astype(np.intp)


def _project(homography: NDArray[np.floating], points: Points) -> Points:
    x, y, depth = (row[0] * points.real + row[1] * points.imag + row[2] for row in homography)
    return np.asarray((x + 1j * y) * (1 / np.where(depth > 1e-9, depth, np.nan)))
