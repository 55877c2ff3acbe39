"""A piece of a plan, read from the fused floor."""

import numpy as np

from counting.geometry.floor_cells import CELL_M, CELL_M2, Window
from counting.geometry.fusion import FusedFloor, Fusion
from counting.geometry.patches import Patches
from counting.geometry.polygons import Shape
from counting.geometry.zones import Kind, ZoneReading, fruin_grade
from counting.motion.measures import with_motion
from counting.runtimes.protocol import Density

MAX_LOST_M2 = 0.25  # too little to hold a person
MAX_HIDDEN_SHARE = 0.33  # of the floor. Below it, the cameras' own estimates of who is hidden bound the count


class FloorArea:
    def __init__(self, fusion: Fusion, outline: Shape, kind: Kind) -> None:
        self._kind = kind
        near = fusion.cells_within(outline.bounds[0], outline.bounds[2])
        window = Window.around(outline)
        share = np.append(window.coverage(outline), 0)[window.index_of(fusion.cell_xy[near])]
        self.cells = near.start + np.flatnonzero(share)
        self.share = share[share > 0].astype(np.float32)  # of each of these cells
        cell_m2 = (fusion.covered[self.cells] * CELL_M2).astype(float)
        self._m2 = (self.share * cell_m2).astype(np.float32)
        self.covered_m2 = float(self._m2.sum())
        self.patches = Patches(self.share.astype(float), cell_m2, fusion.cell_xy[self.cells], CELL_M)

    def people(self, by_cell: Density) -> float:
        return float((by_cell[self.cells] * self.share).sum())

    def peak_per_m2(self, by_cell: Density) -> float:
        return self.patches.peak_per_m2(by_cell[self.cells])

    def read(self, floor: FusedFloor) -> tuple[ZoneReading, float]:
        """The reading, and how many square metres the cameras should see but do not."""
        lost_m2, hidden_m2 = (float(self._m2[blind[self.cells]].sum()) for blind in (floor.lost, floor.hidden))
        people = self.people(floor.people)
        mean = people / self.covered_m2
        peak = max(mean, self.peak_per_m2(floor.newest))
        missed_people = 0 if floor.missed is None else self.people(floor.missed)
        missed_per_m2 = 0 if floor.missed is None else max(self.peak_per_m2(floor.newest + floor.missed) - peak, 0)
        lost_m2 = lost_m2 if lost_m2 > min(MAX_LOST_M2, 0.1 * self.covered_m2) else 0
        bounded = not lost_m2 and hidden_m2 < MAX_HIDDEN_SHARE * self.covered_m2
        reading = ZoneReading(people, mean, peak, fruin_grade(mean, self._kind), missed_people, missed_per_m2, bounded)
        if floor.motion is not None:
            reading = with_motion(
                reading, self._kind, floor.motion[:, self.cells], self.share, self.patches.peak_per_m2
            )
        return reading, 0 if bounded else lost_m2 + hidden_m2
