"""A camera's motion, laid over its zones."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from counting.geometry.zones import WHOLE_PICTURE, Kind, Zone, ZoneGrid, ZoneReading
from counting.motion.layers import motion_layers
from counting.motion.measures import LAYERS, Layers, with_motion
from counting.motion.movers import Movers
from counting.motion.plane import HeadPlane
from counting.runtimes.protocol import Density


class MotionGrid:
    def __init__(self, grid: ZoneGrid, zones: Mapping[str, Zone]) -> None:
        self.grid, self._kinds = grid, {name: zone.kind for name, zone in zones.items()}
        self.plane = HeadPlane(grid)
        self._stairs, self._queues = self._share_of("stairs"), self._share_of("queue")

    def layers(self, movers: Movers | None, density: Density) -> Layers:
        """The masks are not applied to `density`, nor to the result."""
        return motion_layers(movers, density * self.plane.measurable, self._stairs, self._queues)

    def read(self, readings: Mapping[str, ZoneReading], layers: Layers) -> dict[str, ZoneReading]:
        grid, by_cell = self.grid, layers.reshape(LAYERS, -1)
        return {
            name: with_motion(
                each, self._kinds[name], by_cell, grid.shares[name].ravel(), partial(grid.peak_per_m2, name)
            )
            for name, each in readings.items()
        }

    def _share_of(self, kind: Kind) -> Density:
        """Of each cell, what lies in drawn zones of this kind."""
        drawn = [self.grid.shares[name] for name, each in self._kinds.items() if each == kind and name != WHOLE_PICTURE]
        return np.asarray(np.max([np.zeros_like(self.grid.unmasked), *drawn], axis=0))
