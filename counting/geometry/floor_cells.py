"""The square cells into which every plan is divided."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from counting.geometry.polygons import Floats, Shape, coverage

CELL_M = 0.5
CELL_M2 = CELL_M**2

Indices = NDArray[np.intp]


class Window(NamedTuple):
    """A rectangle of cells. Columns run along x and rows along y, from the plan's origin."""

    column: int
    row: int
    columns: int
    rows: int

    @classmethod
    def around(cls, shape: Shape) -> Window:
        if shape.is_empty:
            return cls(0, 0, 1, 1)
        left, top, right, bottom = (math.floor(side / CELL_M) for side in shape.bounds)
        return cls(left, top, right - left + 1, bottom - top + 1)

    @property
    def size(self) -> int:
        return self.columns * self.rows

    def centres(self) -> Floats:
        """In metres, as (rows, columns, 2)."""
        columns, rows = np.arange(self.columns) + self.column, np.arange(self.rows) + self.row
        return (np.dstack(np.meshgrid(columns, rows)) + 0.5) * CELL_M

    def index_of(self, floor_xy: Floats) -> Indices:
        """Of the cell that each point lies in, counted row by row; -1 outside the window."""
        column, row = np.moveaxis(np.floor(floor_xy / CELL_M) - (self.column, self.row), -1, 0)
        inside = (column >= 0) & (column < self.columns) & (row >= 0) & (row < self.rows)
        return np.where(inside, row * self.columns + column, -1).astype(np.intp)

    def coverage(self, shape: Shape) -> Floats:
        """The share of each cell that lies inside a shape."""

        def inside(ring: Shape) -> Floats:
            cells = shapely.get_coordinates(ring) / CELL_M - (self.column, self.row)
            return coverage(cells / (self.columns, self.rows), self.rows, self.columns)

        shares = np.zeros((self.rows, self.columns))
        for part in shapely.get_parts(shape):
            for index, ring in enumerate(shapely.get_rings(part)):
                shares += -inside(ring) if index else inside(ring)
        return shares.round(6).clip(0, 1)
