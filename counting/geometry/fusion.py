"""The floor grids of a plan's cameras as one floor, on which each person is counted once."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from counting.geometry.floor_cells import CELL_M, Indices
from counting.geometry.floor_grids import FloorGrid
from counting.geometry.footprints import Footprint
from counting.motion.measures import LAYERS, PEOPLE, Layers
from counting.runtimes.protocol import Density

# A camera can stand in for the best one if a cell of its density map covers no more than either of these.
GOOD_CELL_M2, TIMES_THE_BEST = 0.15, 3
TAKEOVER_MARGIN = 0.25  # how many more people a lost camera might have counted than its stand-in does
DOUBTED_WEIGHT = 1e-6  # it counts only where no other camera does
OUTVOTED_WEIGHT = 0.02
# An entry may miss a few of its neighbours' people by chance. If it sees under half of them, it is in a blind spot.
FULL_SIGHT, MIN_SIGHT = 0.75, 0.5
SIGHT_POWER, BLIND_WEIGHT = 8, 1e-3  # how fast its weight falls with its sight, and how far

Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True, eq=False)
class FusedFloor:
    """Each array but `weights` has an entry for each cell of the plan that some camera covers."""

    people: Density  # at one instant
    newest: Density  # the people in each camera's newest picture
    missed: Density | None  # how many more there may be
    lost: Mask  # its cameras are blind or in doubt
    hidden: Mask  # something stands between it and its cameras
    weights: Density  # of each entry; those of a cell add up to 1
    motion: Layers | None = None  # in the newest pictures; None if no camera measures it


class Fusion:
    """An entry is one cell as one camera sees it. Each camera's entries lie together, in `entries[camera]`."""

    def __init__(self, footprints: Mapping[str, Footprint]) -> None:
        self.footprints = dict(footprints)
        self._in_window = {name: np.flatnonzero(each.share) for name, each in footprints.items()}
        ends = [0, *itertools.accumulate(map(len, self._in_window.values()))]
        self.entries = {name: slice(*span) for name, span in zip(footprints, itertools.pairwise(ends), strict=True)}

        def joined(arrays: Mapping[str, NDArray[np.generic]]) -> NDArray[np.generic]:
            return np.concatenate([[], *(arrays[name].ravel()[cells] for name, cells in self._in_window.items())])

        places = joined({name: each.view.window.centres().view(complex) for name, each in footprints.items()})
        centres, cell_of_entry = np.unique(places, return_inverse=True)
        self.cell_xy = np.column_stack([centres.real, centres.imag]).astype(float)  # in metres, in the order of x
        self.cell_of_entry: Indices = cell_of_entry
        ones = np.ones(len(places), np.float32)
        self._to_cells = scipy.sparse.csr_array(
            (ones, (cell_of_entry, np.arange(len(places)))), (len(centres), len(places))
        )

        self._weight = joined({name: each.weight for name, each in footprints.items()}).astype(np.float32)
        share = joined({name: each.share for name, each in footprints.items()}).astype(np.float32)
        cell_m2 = joined({name: each.cell_m2 for name, each in footprints.items()}).astype(np.float32)
        self.inside_m = joined({name: each.inside_m for name, each in footprints.items()}).astype(np.float32)
        self.covered = np.minimum(self.sum_by_cell(share), 1)  # of each cell
        most, best_m2 = np.zeros(len(centres), np.float32), np.full(len(centres), np.inf, np.float32)
        np.maximum.at(most, cell_of_entry, share)
        sees_most = share >= 0.75 * most[cell_of_entry]
        np.minimum.at(best_m2, cell_of_entry[sees_most], cell_m2[sees_most])
        self.adequate: Mask = sees_most & (cell_m2 <= np.maximum(GOOD_CELL_M2, TIMES_THE_BEST * best_m2[cell_of_entry]))

    def by_entry(self, by_camera: Mapping[str, Density]) -> Density:
        """From arrays over the cameras' windows. Those of a camera that is left out are 0."""
        values = np.zeros(len(self._weight), np.float32)
        for camera, window_cells in by_camera.items():
            values[self.entries[camera]] = window_cells[self._in_window[camera]]
        return values

    def sum_by_cell(self, by_entry: Density | Mask) -> Density:
        return np.asarray(self._to_cells @ by_entry.astype(np.float32, copy=False))

    def cells_within(self, left: float, right: float) -> slice:
        return slice(*np.searchsorted(self.cell_xy[:, 0], (left - CELL_M, right + CELL_M)))

    def fuse(
        self, grids: Mapping[str, FloorGrid], people: Density, sight: Density, outvoted: Collection[str]
    ) -> FusedFloor:
        """`grids` has the newest of each camera that is not blind, and `people` all entries at one instant.

        `sight` is the share of the people that each entry usually sees.
        An `outvoted` camera has been counting far fewer people than a neighbour, so the neighbour is preferred.
        """
        trust, sound = np.zeros(len(self._weight), np.float32), np.zeros(len(self._weight), bool)
        for camera, grid in grids.items():
            sound[self.entries[camera]] = grid.sound
            trust[self.entries[camera]] = (
                (OUTVOTED_WEIGHT if camera in outvoted else 1) if grid.sound else DOUBTED_WEIGHT
            )
        usual = self._weight * np.clip((sight / FULL_SIGHT) ** SIGHT_POWER, BLIND_WEIGHT, 1)
        adequate = self._adequate_with(sight)
        lost = hidden = self.sum_by_cell(sound & adequate) == 0
        if shares := {camera: grid.hidden for camera, grid in grids.items() if grid.hidden is not None}:
            visible = 1 - self.by_entry(shares)
            trust *= np.maximum(visible, OUTVOTED_WEIGHT)
            sound &= visible > 0.5
            hidden = self.sum_by_cell(sound & adequate) == 0

        weights = self._normalised(usual * trust)
        newest = self.sum_by_cell(weights * self.by_entry({camera: grid.people for camera, grid in grids.items()}))
        missed = None if sound.all() else TAKEOVER_MARGIN * newest * self.sum_by_cell(self._normalised(usual) * ~sound)
        if spoilt := {camera: grid.missed for camera, grid in grids.items() if grid.missed is not None}:
            missed = self.sum_by_cell(weights * self.by_entry(spoilt)) + (0 if missed is None else missed)
        motion = self._fused_motion(grids, weights, newest)
        return FusedFloor(self.sum_by_cell(weights * people), newest, missed, lost, hidden & ~lost, weights, motion)

    def _adequate_with(self, sight: Density) -> Mask:
        """A camera cannot stand in for another in its own blind spot. Each cell keeps some adequate camera."""
        seeing = self.adequate & (sight > MIN_SIGHT)
        unseen = self.sum_by_cell(seeing) == 0
        return np.where(unseen[self.cell_of_entry], self.adequate, seeing)

    def _fused_motion(self, grids: Mapping[str, FloorGrid], weights: Density, people: Density) -> Layers | None:
        if not (moving := {camera: grid.motion for camera, grid in grids.items() if grid.motion is not None}):
            return None
        motion = np.zeros((LAYERS, len(people)), np.float32)
        for camera, layers in moving.items():
            entries = self.entries[camera]
            motion[:, self.cell_of_entry[entries]] += layers[:, self._in_window[camera]] * weights[entries]
        motion[PEOPLE] = people  # with those whose cameras measure no motion
        return motion

    def _normalised(self, weights: Density) -> Density:
        return weights / (self.sum_by_cell(weights) + np.float32(1e-30))[self.cell_of_entry]
