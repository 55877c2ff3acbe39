"""Head points as density maps."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.special import ndtr

from train.data.sample import Points

NEIGHBOURS = 3
SIGMA_PER_DISTANCE = 0.3


def density_target(heads_xy: Points, side: int, stride: int, sigma_px: tuple[float, float]) -> NDArray[np.float32]:
    """People per cell of a square crop. Each head is a Gaussian that sums to one, at the border too."""
    sigma = adaptive_sigma(heads_xy, *sigma_px)
    edges = np.arange(0, side + 1, stride)
    mass = np.diff(ndtr((edges - heads_xy[:, :, None]) / sigma[:, None, None]))  # (head, axis, cell)
    mass /= mass.sum(axis=2, keepdims=True)
    return np.asarray(mass[:, 1].T @ mass[:, 0], np.float32)


def adaptive_sigma(heads_xy: Points, smallest: float, largest: float) -> NDArray[np.float64]:
    if len(heads_xy) <= NEIGHBOURS:
        return np.full(len(heads_xy), float(largest))
    distances, _ = KDTree(heads_xy).query(heads_xy, NEIGHBOURS + 1)
    return np.asarray(np.clip(SIGMA_PER_DISTANCE * distances[:, 1:].mean(axis=1), smallest, largest))
