"""A zone's most crowded patch."""

import numpy as np
import scipy

from counting.geometry.polygons import Floats
from counting.runtimes.protocol import Density

PATCH_M2 = 4.0
TILE_M = 0.4
SEARCHED_M2 = 10.24  # around each tile, since those on the zone's edge lie only partly in it


class Patches:
    """Around each tile of the zone, its nearest 4 m2: a disc in the open, a longer strip on narrow stairs."""

    def __init__(self, share: Floats, area_m2: Floats, position_m: Floats, tile_m: float = TILE_M) -> None:
        """Each argument has an entry per cell: how much of it is in the zone, its area, and where it lies."""
        cells = np.flatnonzero(share * area_m2 > 0)
        corners, tile = np.unique(np.floor(position_m[cells] / tile_m) @ (1, 1j), return_inverse=True)
        tiles = len(corners)
        self._to_tiles = scipy.sparse.csr_array((share[cells], (tile, cells)), (tiles, len(share)), np.float32)
        tile_m2 = self._to_tiles @ area_m2

        centres = np.column_stack([corners.real, corners.imag])
        _, near = scipy.spatial.KDTree(centres).query(centres, range(1, min(round(SEARCHED_M2 / tile_m**2), tiles) + 1))
        taken = np.clip((PATCH_M2 - tile_m2[near].cumsum(axis=1)) / tile_m2[near] + 1, 0, 1)
        per_m2 = taken / (taken * tile_m2[near]).sum(axis=1, keepdims=True)
        patch, rank = np.nonzero(taken)
        self._to_patches = scipy.sparse.csr_array(
            (per_m2[patch, rank], (patch, near[patch, rank])), (tiles, tiles), np.float32
        )

    def peak_per_m2(self, cells: Density) -> float:
        return float((self._to_patches @ (self._to_tiles @ cells)).max())
