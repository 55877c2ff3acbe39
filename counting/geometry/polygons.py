"""Polygons, and how they lie on a grid of cells."""

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry

Floats = NDArray[np.float64]
Polygon = tuple[tuple[float, float], ...]
Shape = BaseGeometry

SCANS_PER_ROW = 4


def coverage(polygon: ArrayLike, rows: int, columns: int) -> Floats:
    """The share of each cell that lies inside a polygon whose coordinates run from 0 to 1 over the grid.

    Shapely has no rasteriser, and OpenCV's gives no shares.
    """
    x0, y0 = (np.reshape(polygon, (-1, 2)) * (columns, rows)).T
    x1, y1 = np.roll(x0, -1), np.roll(y0, -1)
    y = (np.arange(rows * SCANS_PER_ROW) + 0.5) / SCANS_PER_ROW
    scan, edge = np.nonzero((y0 <= y[:, None]) != (y1 <= y[:, None]))
    x = (x0[edge] + (y[scan] - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]).clip(0, columns)
    # Each crossing adds or takes away all that lies to its right, so the cells are running sums of these steps.
    step = np.sign(y1 - y0)[edge] / SCANS_PER_ROW
    cell, beyond, size = scan // SCANS_PER_ROW * (columns + 2) + x.astype(int), x % 1, rows * (columns + 2)
    steps = np.bincount(np.append(cell, cell + 1), np.append(step * (1 - beyond), step * beyond), size)
    return np.asarray(np.abs(steps.reshape(rows, -1).cumsum(axis=1)[:, :columns]).round(9), float)


def area(polygon: ArrayLike) -> float:
    return float(shapely.Polygon(np.asarray(polygon)).area)


def crosses_itself(polygon: ArrayLike) -> bool:
    """An outline may touch itself, as one does that is drawn out to a pillar, around it and back."""
    drawn = shapely.Polygon(np.asarray(polygon))
    return not (drawn.is_valid or np.isclose(drawn.area, shapely.make_valid(drawn).area, rtol=1e-9, atol=0))


def region(polygon: ArrayLike) -> Shape:
    """What an outline encloses, in the form that Shapely's operations need."""
    return shapely.make_valid(shapely.Polygon(np.asarray(polygon)), method="structure", keep_collapsed=False)


def rings(shape: Shape) -> list[Floats]:
    """The outlines of a shape's polygons and of their holes."""
    return [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(shapely.get_parts(shape))]


def clip(shape: Shape, line: Floats) -> Shape:
    """The part of a shape in which `line @ (x, y, 1)` is positive."""
    left, top, right, bottom = shape.bounds
    at_corners = np.array([[x, y, 1] for x in (left, right) for y in (top, bottom)]) @ line
    if at_corners.min() >= 0 or at_corners.max() <= 0:
        return shape if at_corners.min() >= 0 else shapely.Polygon()
    inward, reach = line[:2] / np.hypot(*line[:2]), 2 * np.hypot(right - left, bottom - top)
    start = (left, top) - inward * at_corners[0] / np.hypot(*line[:2])
    along = np.array([-inward[1], inward[0]])
    return shape & shapely.Polygon(start + reach * np.array([-along, along, along + inward, inward - along]))
