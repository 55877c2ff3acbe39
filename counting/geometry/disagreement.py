"""Noticing when two cameras that see the same floor keep counting it differently."""

import math
from dataclasses import dataclass

import numpy as np
import scipy
import shapely

from counting.geometry.floor_cells import CELL_M2
from counting.geometry.fusion import Fusion
from counting.runtimes.protocol import Density

MIN_OVERLAP_M2 = 6
EDGE_M = 1.0  # this near the edge of a footprint, a person may rightly be in one picture and not in the other
BLOCK_M = 4.0
MEMORY_S, HOLD_S = 15, 60
MIN_PEOPLE = 4  # with fewer, they neither agree nor disagree
COUNT_DIFFERENCE = 0.3  # of the higher count
MISPLACED_SHARE = 0.4  # of the people, whom the other camera puts in another block


@dataclass(frozen=True, slots=True)
class Disagreement:
    """`camera` counts no more than `other`."""

    camera: str
    other: str
    people: float
    other_people: float

    @property
    def undercounts(self) -> bool:
        return self.people < (1 - COUNT_DIFFERENCE) * self.other_people

    def __str__(self) -> str:
        if self.undercounts:
            counts = f"{self.camera} counts {self.people:.0f} people where {self.other} counts {self.other_people:.0f}"
            return f"{counts}; one of them is miscalibrated, miscounting, or behind a wall that is not on the plan"
        return f"{self.camera} and {self.other} put the same people in different places; one of them is miscalibrated"


class Overlaps:
    """The floor that each pair of cameras shares, in blocks, and what both have lately counted there."""

    def __init__(self, fusion: Fusion) -> None:
        self._pairs: list[tuple[str, str]] = []
        pair_of_block: list[int] = []
        entries, blocks = [np.zeros((2, 0), int)], [np.zeros(0, int)]
        names, shapes = list(fusion.footprints), [each.shape for each in fusion.footprints.values()]
        usable = fusion.adequate & (fusion.inside_m >= EDGE_M)
        own = [span.start + np.flatnonzero(usable[span]) for span in fusion.entries.values()]
        for one, other in shapely.STRtree(shapes).query(np.array(shapes, object), "intersects").T:
            if one >= other:
                continue
            both = fusion.cell_of_entry[own[one]], fusion.cell_of_entry[own[other]]
            cells, in_one, in_other = np.intersect1d(*both, assume_unique=True, return_indices=True)
            if len(cells) * CELL_M2 >= MIN_OVERLAP_M2:
                corners, block = np.unique((fusion.cell_xy[cells] // BLOCK_M).view(complex), return_inverse=True)
                entries.append(np.array([own[one][in_one], own[other][in_other]]))
                blocks.append(len(pair_of_block) + block.ravel())
                pair_of_block += [len(self._pairs)] * len(corners)
                self._pairs.append((names[one], names[other]))

        rows, self._pair_of_block = np.concatenate(blocks), np.array(pair_of_block, int)
        ones, shape = np.ones(len(rows), np.float32), (len(pair_of_block), len(usable))
        self._to_blocks = [scipy.sparse.csr_array((ones, (rows, columns)), shape) for columns in np.hstack(entries)]
        self._recent = np.zeros((2, len(pair_of_block)))
        self._evidence_s = np.zeros(len(self._pairs))
        self._standing: dict[int, Disagreement] = {}

    @property
    def disagreements(self) -> list[Disagreement]:
        return list(self._standing.values())

    def compare(self, people: Density, sound: set[str], elapsed_s: float) -> None:
        """`people` has every entry at one instant. A verdict stands while the floor is empty, or a camera blind."""
        comparable = np.array([one in sound and other in sound for one, other in self._pairs], bool)
        counted = np.array([to_blocks @ people for to_blocks in self._to_blocks])
        self._recent += (counted - self._recent) * comparable[self._pair_of_block] * -math.expm1(-elapsed_s / MEMORY_S)
        one, other, agreed = (
            np.bincount(self._pair_of_block, each, len(self._pairs)) for each in (*self._recent, self._recent.min(0))
        )
        fewer, more = np.minimum(one, other), np.maximum(one, other)
        differ = (fewer < (1 - COUNT_DIFFERENCE) * more) | (agreed < (1 - MISPLACED_SHARE) * fewer)
        telling = comparable & (more >= MIN_PEOPLE)
        self._evidence_s = (self._evidence_s + np.where(differ, elapsed_s, -elapsed_s) * telling).clip(0, HOLD_S)
        for pair in np.flatnonzero(telling & (self._evidence_s == HOLD_S)).tolist():
            cameras = self._pairs[pair][:: 1 if one[pair] <= other[pair] else -1]
            self._standing[pair] = Disagreement(cameras[0], cameras[1], float(fewer[pair]), float(more[pair]))
        self._standing = {pair: each for pair, each in self._standing.items() if self._evidence_s[pair]}
