"""Allowing for the heads that a low camera cannot see behind other heads and shoulders.

A head is hidden if someone stands in its "shadow": the floor, toward the camera, on which a person would block the line
of sight. With people placed at random, but keeping their distance, exp(-density * shadow) of all heads can be seen.
"""

from functools import cache

import cv2
import numpy as np

from counting.geometry.calibration import HEAD_HEIGHT_M, Calibration
from counting.geometry.polygons import Floats
from counting.runtimes.protocol import Density

# An adult, with hair.
HEAD_WIDTH_M, HEAD_LENGTH_M, SHOULDER_WIDTH_M, SHOULDER_DROP_M = 0.18, 0.23, 0.45, 0.22
STATURE_SPREAD_M = 0.09
SHOWN_BELOW_M = 0.045  # a head is counted if it shows down to this far below its middle
PERSONAL_SPACE = 0.68  # of the mean distance between neighbours

SLOPES = np.geomspace(0.03, 1.5, 96)  # of the line of sight
TRUE_PER_M2 = np.linspace(0.05, 6, 120)
VISIBLE_STEP, VISIBLE_STEPS = 0.02, 400  # people per m2
TILE_M = 1.0
# How many more heads show at 5 people per m2 than at 3. Below the first, the user is told. At the second, they cannot
# be told apart at all, and 3 is taken for 5.
DOUBTFUL_GAIN, NO_GAIN = 1.3, 1.05


@cache
def _visible_per_m2() -> Floats:
    """For each of SLOPES and TRUE_PER_M2."""
    distance, step = np.linspace(0, 16, 640, retstep=True)
    taller = np.linspace(-3.5, 3.5, 29)
    chance = np.exp(-(taller**2) / 2)
    # How far above the middle of the other person's head the line of sight passes.
    above = (SLOPES[:, None] * distance - SHOWN_BELOW_M)[..., None] - taller * STATURE_SPREAD_M * 2**0.5
    head = HEAD_WIDTH_M * np.sqrt(np.clip(1 - (2 * above.clip(min=0) / HEAD_LENGTH_M) ** 2, 0, 1))
    width = np.where(above < -SHOULDER_DROP_M, SHOULDER_WIDTH_M, head) @ (chance / chance.sum())
    shadow_m2 = width @ (distance[:, None] >= PERSONAL_SPACE / np.sqrt(TRUE_PER_M2)) * step
    return np.maximum.accumulate(TRUE_PER_M2 * np.exp(-TRUE_PER_M2 * shadow_m2), axis=1)


def _gains() -> Floats:
    at_3, at_5 = _visible_per_m2()[:, np.searchsorted(TRUE_PER_M2, (3, 5))].T
    return np.asarray(at_5 / at_3)


@cache
def _factors() -> Density:
    """True people for each visible one, by slope and visible density."""
    visible = (np.arange(VISIBLE_STEPS) + 0.5) * VISIBLE_STEP
    rows = []
    for curve, gain in zip(_visible_per_m2(), _gains(), strict=True):
        three_reads = np.interp(gain, (NO_GAIN, 1.15), (5, 3))
        cautious = np.interp(TRUE_PER_M2, (0, 1, 3, 6), (0, 1, three_reads, 6))
        rows.append(np.interp(visible, curve, cautious / curve))
        beyond = visible > curve[-1]
        rows[-1][beyond] = np.maximum(TRUE_PER_M2[-1] / visible[beyond], 1)
    return np.array(rows, np.float32)


def too_flat_beyond_m(calibration: Calibration) -> float:
    """The distance from the camera at which a dense crowd begins to look much like a crush."""
    return float((calibration.height_m - HEAD_HEIGHT_M) / SLOPES[_gains() < DOUBTFUL_GAIN].max())


class Occlusion:
    def __init__(self, calibration: Calibration, area_m2: Floats, position_m: Floats) -> None:
        """Each array has an entry per cell: its area, which is 0 where that cannot be measured, and where it lies."""
        distance = np.linalg.norm(position_m - calibration.camera_xy, axis=-1)
        slope = (calibration.height_m - HEAD_HEIGHT_M) / np.maximum(distance, 1e-3)
        self._cells = np.flatnonzero((area_m2 > 0) & (slope < SLOPES[-1]))
        self._slope = np.searchsorted(np.sqrt(SLOPES[1:] * SLOPES[:-1]), slope[self._cells])

        tiles = np.floor(position_m[self._cells] / TILE_M).astype(int)
        tiles -= tiles.min(axis=0, initial=2**62)
        self._shape = tuple(tiles.max(axis=0, initial=0) + 1)
        self._tile = np.ravel_multi_index(tuple(tiles.T), self._shape)
        self._around_m2 = self._around(area_m2[self._cells])

    def factors(self, density: Density) -> Density:
        """For each cell, the true people for each one counted."""
        visible = self._around(density.ravel()[self._cells]) / self._around_m2
        steps = (visible / VISIBLE_STEP).clip(0, VISIBLE_STEPS - 1).astype(int)
        factors = np.ones(density.size, np.float32)
        factors[self._cells] = _factors()[self._slope, steps]
        return factors.reshape(density.shape)

    def _around(self, values: Floats | Density) -> Floats:
        """For each cell, the sum over its own tile and the eight next to it."""
        by_tile = np.bincount(self._tile, values, self._shape[0] * self._shape[1]).astype(float).reshape(self._shape)
        summed = cv2.boxFilter(by_tile, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
        return np.asarray(summed.ravel()[self._tile])
