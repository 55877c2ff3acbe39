"""Polygons on a grid of cells."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Polygon = tuple[tuple[float, float], ...]

SCANS_PER_ROW = 4


def coverage(polygon: ArrayLike, rows: int, columns: int) -> Floats:
    """The share of each cell that lies inside a polygon whose coordinates run from 0 to 1 over the grid."""
    x0, y0 = (np.reshape(polygon, (-1, 2)) * (columns, rows)).T
    x1, y1 = np.roll(x0, -1), np.roll(y0, -1)
    y = (np.arange(rows * SCANS_PER_ROW)[:, None] + 0.5) / SCANS_PER_ROW
    crosses = (y0 <= y) != (y1 <= y)
    x = np.where(crosses, x0 + (y - y0) * (x1 - x0) / np.where(y1 == y0, 1, y1 - y0), np.inf)
    covered = np.zeros((len(y), columns))
    for order, crossing in enumerate(np.sort(x, axis=1).T[: crosses.sum(axis=1).max()]):  # in, out, in, out...
        covered += np.clip(crossing[:, None] - np.arange(columns), 0, 1) * (1 if order % 2 else -1)
    return np.asarray(covered.reshape(rows, SCANS_PER_ROW, columns).mean(axis=1))


def area(polygon: ArrayLike) -> float:
    x, y = np.reshape(polygon, (-1, 2)).T
    return float(abs(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2)


def crosses_itself(polygon: ArrayLike) -> bool:
    start = np.reshape(polygon, (-1, 2)) @ (1, 1j)
    edge = np.roll(start, -1) - start
    side = [(edge.conj()[:, None] * (ends - start[:, None])).imag for ends in (start, np.roll(start, -1))]
    straddles = side[0] * side[1] < -1e-18
    return bool((straddles & straddles.T).any())


def clip(polygon: Floats, distance: Floats) -> Floats:
    """The part of a polygon where a linear function, given as `distance` at its corners, is positive."""
    kept = []
    for here, there, at_here, at_there in zip(
        polygon, np.roll(polygon, -1, 0), distance, np.roll(distance, -1), strict=True
    ):
        if at_here > 0:
            kept.append(here)
        if (at_here > 0) != (at_there > 0):
            kept.append(here + (there - here) * at_here / (at_here - at_there))
    return np.reshape(kept, (-1, polygon.shape[1]))
