"""Motion on a plan's floor, where several cameras' layers meet."""

import math

import numpy as np
from numpy.typing import NDArray

from counting.geometry.floor_cells import CELL_M
from counting.geometry.polygons import Floats
from counting.motion.measures import (
    AXIS_X,
    AXIS_Y,
    FIXTURES,
    HEADINGS,
    KNOWN,
    LAYERS,
    MIN_PEOPLE,
    ONE_WAY,
    PEOPLE,
    SPEED,
    VX,
    VY,
    Layers,
)

FloorArrow = tuple[float, float, float, float]  # x and y in metres, and the velocity in m/s

MIN_TILE_M, MAX_TILES = 1.5, 1500


def packed(layers: Layers) -> bytes:
    """Only the cells in which somebody was measured. The rest is the density, which travels anyway."""
    cells = np.flatnonzero(layers[KNOWN] + layers[FIXTURES])
    return cells.astype("<u4").tobytes() + layers[:, cells].astype("<f4").tobytes()


def unpacked(stored: bytes, people: NDArray[np.float32]) -> Layers:
    count = len(stored) // (4 * (LAYERS + 1))
    layers = np.zeros((LAYERS, len(people)), np.float32)
    layers[PEOPLE] = people
    layers[:, np.frombuffer(stored, "<u4", count)] = np.frombuffer(stored, "<f4", offset=4 * count).reshape(LAYERS, -1)
    return layers


def floor_arrows(layers: Layers, cell_xy: Floats) -> list[FloorArrow]:
    """One for each tile on which somebody is, or two where people come and go."""
    if not len(cells := np.flatnonzero(layers[KNOWN])):
        return []
    xy, tile_m = cell_xy[cells], max(MIN_TILE_M, CELL_M * math.sqrt(len(cells) / MAX_TILES))
    _, tile = np.unique(np.floor(xy / tile_m) @ (1, 1j), return_inverse=True)
    sums = np.array([np.bincount(tile, layer) for layer in (*layers[:, cells], *(layers[KNOWN, cells] * xy.T))])
    sums = sums[:, sums[KNOWN] >= MIN_PEOPLE]
    means = sums / sums[KNOWN]
    place, drift, speed = means[LAYERS] + 1j * means[LAYERS + 1], means[VX] + 1j * means[VY], means[SPEED]
    two_way = (np.abs(drift) < ONE_WAY * speed) & (means[HEADINGS:LAYERS].sum(axis=0) > 0.5)
    along = speed * np.exp(0.5j * np.arctan2(means[AXIS_Y], means[AXIS_X]))
    places, ways = np.append(place, place[two_way]), np.append(np.where(two_way, along, drift), -along[two_way])
    return [tuple(row) for row in np.column_stack([places.real, places.imag, ways.real, ways.imag]).round(2).tolist()]
