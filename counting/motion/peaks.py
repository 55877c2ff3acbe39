"""The peaks of a density map. Each is a head, or a few heads close together, and moves as one."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from counting.runtimes.protocol import Density

Points = NDArray[np.complex128]  # x + iy

MIN_PEAK_PEOPLE, MIN_CELL_PEOPLE = 0.004, 0.0005  # in one cell
REACH_CELLS = 6
MAX_PEAKS = 400  # which bounds the cost; in a larger crowd each stands for several people
AROUND = np.array([x + 1j * y for y in (-1, 0, 1) for x in (-1, 0, 1)])


@dataclass(frozen=True, slots=True, eq=False)
class Peaks:
    in_picture: Points  # from 0 to 1
    cells: NDArray[np.intp]  # the occupied ones, as indices into the flattened map
    of_cell: NDArray[np.intp]  # for each of those, its peak

    def sum_of(self, density: Density) -> NDArray[np.float64]:
        return np.asarray(np.bincount(self.of_cell, density.ravel()[self.cells], len(self.in_picture)), float)


def find_peaks(density: Density) -> Peaks:
    """A head's density spreads onto the floor around it. Only at the peak does the picture move as the head does."""
    smooth = np.asarray(cv2.GaussianBlur(density, (3, 3), 0.6))
    rows, columns = np.nonzero((smooth == cv2.dilate(smooth, np.ones((3, 3)))) & (smooth > MIN_PEAK_PEOPLE))
    if len(rows) > MAX_PEAKS:  # taken evenly: the highest would all be in the distance
        kept = np.linspace(0, len(rows) - 1, MAX_PEAKS).astype(int)
        rows, columns = rows[kept], columns[kept]
    elsewhere = np.ones(density.shape, np.uint8)
    elsewhere[rows, columns] = 0
    distance, number = cv2.distanceTransformWithLabels(elsewhere, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    cells = np.flatnonzero((density > MIN_CELL_PEOPLE) & (distance <= REACH_CELLS))

    near = np.pad(density, 1)[
        rows[:, None] + AROUND.imag.astype(int) + 1, columns[:, None] + AROUND.real.astype(int) + 1
    ]
    centre = columns + 1j * rows + (0.5 + 0.5j) + near @ AROUND / near.sum(axis=1)
    in_picture = centre.real / density.shape[1] + 1j * centre.imag / density.shape[0]
    return Peaks(in_picture, cells, number.ravel()[cells].astype(np.intp) - 1)
