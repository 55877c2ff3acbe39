"""A density map as head points, for a person to correct."""

import cv2
import numpy as np
from numpy.typing import NDArray

from counting.runtimes.protocol import Density

FINER = 4  # than a cell
REACH = 2.2 * FINER  # of one head's mass, in a sparse scene
MAX_HEADS = 5000
FAINTEST = 0.25  # of a person; less is a guess that would mostly be removed again


def propose_heads(density: Density) -> NDArray[np.float64]:
    """(x, y) from 0 to 1. The highest peak is a head, and takes up to one person's mass from around it; and so on."""
    left = np.asarray(cv2.resize(density, None, fx=FINER, fy=FINER, interpolation=cv2.INTER_CUBIC)).clip(0) / FINER**2
    radius = round(REACH)
    left = np.pad(left, radius)
    distance = np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1]).ravel()
    nearest_first = np.argsort(distance, kind="stable")[: np.count_nonzero(distance <= REACH)]
    down, across = np.subtract(np.divmod(nearest_first, 2 * radius + 1), radius)
    heads: list[tuple[int, int]] = []
    wanted = min(round(float(density.sum())), MAX_HEADS)
    for _ in range(2 * wanted):
        x, y = cv2.minMaxLoc(left)[3]
        if len(heads) == wanted or left[y, x] <= 0:
            break
        mass = np.cumsum(left[y + down, x + across])
        taken = np.searchsorted(mass, 1) + 1
        left[y + down[:taken], x + across[:taken]] = 0
        if mass[-1] >= FAINTEST:
            heads.append((x, y))
    return np.asarray((np.reshape(heads, (-1, 2)) - radius + 0.5) / np.multiply(density.shape[::-1], FINER))


def doubt(density: Density) -> float:
    """The share of the count that lies in faint smears, and not in heads or crowds."""
    around = cv2.boxFilter(density, -1, (5, 5), normalize=False)
    return float(density[around < 0.5].sum() / (density.sum() + 1))
