"""A camera's density map, laid on the cells of its plan."""

from dataclasses import dataclass

import cv2
import numpy as np
import scipy
from numpy.typing import NDArray

from counting.geometry.footprints import FieldOfView
from counting.motion.measures import Layers
from counting.runtimes.protocol import Density

SAMPLES_DOWN, SAMPLES_ACROSS = 4, 2  # in each cell of the map; a distant one lies across several cells of the floor


@dataclass(frozen=True, slots=True, eq=False)
class FloorGrid:
    """Each array has an entry for each cell of the camera's window, row by row."""

    people: Density
    sound: bool = True  # False if nothing says how many people are missed
    missed: Density | None = None  # how many more there may be, where the picture is spoilt
    hidden: Density | None = None  # the share of each cell that the camera cannot see now
    motion: Layers | None = None  # a row for each layer; None where motion is off


class FloorProjection:
    """From density maps of one shape to floor grids."""

    def __init__(self, view: FieldOfView, shape: tuple[int, int]) -> None:
        self._shape = rows, columns = shape
        across, down = ((np.arange(n) + 0.5) / n for n in (columns * SAMPLES_ACROSS, rows * SAMPLES_DOWN))
        floor_cell = view.window.index_of(view.calibration.head_positions(np.dstack(np.meshgrid(across, down))))
        row, column = np.nonzero(floor_cell >= 0)
        map_cell = row // SAMPLES_DOWN * columns + column // SAMPLES_ACROSS
        shares = np.full(len(row), 1 / (SAMPLES_DOWN * SAMPLES_ACROSS), np.float32)
        indices = floor_cell[row, column].astype(np.int32), map_cell.astype(np.int32)
        self._to_floor = scipy.sparse.csr_array((shares, indices), (view.window.size, rows * columns))

    def people(self, density: Density) -> Density:
        return np.asarray(self._to_floor @ density.ravel())

    def motion(self, layers: Layers) -> Layers:
        return np.asarray((self._to_floor @ layers.reshape(len(layers), -1).T).T)

    def share(self, marked: NDArray[np.bool_]) -> Density:
        """Of each floor cell, what lies under the marked parts of the picture, which may be of any resolution."""
        on_map = cv2.resize(marked.astype(np.float32), self._shape[::-1], interpolation=cv2.INTER_NEAREST)
        return self.people(np.asarray(on_map, np.float32)) / (self.people(np.ones(self._shape, np.float32)) + 1e-9)
