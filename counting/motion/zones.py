"""A camera's motion, laid over its zones."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from counting.geometry.zones import WHOLE_PICTURE, Kind, Zone, ZoneGrid, ZoneReading
from counting.motion.layers import motion_layers
from counting.motion.measures import LAYERS, STILL_LAYER, with_motion
from counting.motion.movers import Movers
from counting.motion.plane import HeadPlane
from counting.runtimes.protocol import Density


class MotionGrid:
    def __init__(self, grid: ZoneGrid, zones: Mapping[str, Zone]) -> None:
        self.grid, self._kinds = grid, {name: zone.kind for name, zone in zones.items()}
        self.plane = HeadPlane(grid)
        self._stairs, self._queues = self._share_of("stairs"), self._share_of("queue")

    def layers(self, movers: Movers | None, density: Density) -> NDArray[np.float32]:
        """The masks are not applied to `density`, nor to the result."""
        return motion_layers(movers, density * self.plane.measurable, self._stairs, self._queues)

    def read(self, readings: Mapping[str, ZoneReading], layers: NDArray[np.float32]) -> dict[str, ZoneReading]:
        moving = {}
        for name, reading in readings.items():
            sums, still = (
                layers.reshape(LAYERS, -1) @ self.grid.shares[name].ravel(),
                STILL_LAYER.get(self._kinds[name]),
            )
            stalled = 0 if still is None else self.grid.peak_per_m2(name, layers[still])
            moving[name] = with_motion(reading, sums, stalled)
        return moving

    def _share_of(self, kind: Kind) -> Density:
        """Of each cell, what lies in drawn zones of this kind."""
        drawn = [self.grid.shares[name] for name, each in self._kinds.items() if each == kind and name != WHOLE_PICTURE]
        return np.asarray(np.max([np.zeros_like(self.grid.unmasked), *drawn], axis=0))
