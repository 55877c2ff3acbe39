"""Learning where a camera misses the people whom its neighbours see, as behind a pillar or a wall that nobody drew."""

from collections.abc import Collection, Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from counting.geometry.fusion import FULL_SIGHT, Fusion
from counting.runtimes.protocol import Density

NEIGHBOURHOOD = (5, 5)  # cells, so that a person whom two cameras place a metre apart is no evidence
MEMORY = 30  # person-seconds in a cell; an empty floor forgets nothing
PRIOR = 15  # person-seconds in a neighbourhood, which every camera is taken to have seen
JUDGE_EVERY_S = 5

Evidence = NDArray[np.float32]  # two maps of a camera's window: the person-seconds that it saw, and its neighbours did


class BlindSpots:
    """`sight` has an entry for each cell of each camera: the share of its neighbours' people that it has seen there."""

    def __init__(self, fusion: Fusion, known: Mapping[str, Evidence]) -> None:
        self._fusion = fusion
        self._own, self._neighbours = (
            fusion.by_entry({camera: evidence[layer].ravel() for camera, evidence in known.items()}) for layer in (0, 1)
        )
        self.sight, self._unjudged_s = self._judged(), 0.0

    def evidence(self) -> dict[str, Evidence]:
        """Of the cameras that have a blind spot."""
        return {
            camera: np.stack([self._in_window(camera, self._own), self._in_window(camera, self._neighbours)])
            for camera, entries in self._fusion.entries.items()
            if (self.sight[entries] < FULL_SIGHT).any()
        }

    def learn(self, people: Density, sound_cameras: Collection[str], elapsed_s: float) -> None:
        """`people` has every entry at one instant."""
        fusion, sound = self._fusion, np.zeros(len(people), bool)
        for camera in sound_cameras:
            sound[fusion.entries[camera]] = True
        witness = self.sight * (sound & fusion.adequate)
        witnesses = self._of_others(witness)
        seconds = np.float32(elapsed_s) * (sound & (witnesses > 0.5))
        own, neighbours = seconds * people, seconds * self._of_others(witness * people) / np.maximum(witnesses, 0.5)
        kept = np.exp(np.maximum(own, neighbours) / -MEMORY)
        self._own, self._neighbours = kept * self._own + own, kept * self._neighbours + neighbours
        self._unjudged_s += elapsed_s
        if self._unjudged_s >= JUDGE_EVERY_S:
            self.sight, self._unjudged_s = self._judged(), 0

    def _judged(self) -> Density:
        share = (self._around(self._own) + PRIOR) / (self._around(self._neighbours) + PRIOR)
        return np.asarray(np.minimum(share, 1))

    def _of_others(self, by_entry: Density) -> Density:
        """For each entry, the sum of the other cameras' entries for its cell."""
        return self._fusion.sum_by_cell(by_entry)[self._fusion.cell_of_entry] - by_entry

    def _around(self, by_entry: Density) -> Density:
        """For each entry, the sum over its neighbourhood in the same camera's view."""
        sums = np.empty_like(by_entry)
        for camera, entries in self._fusion.entries.items():
            summed = cv2.boxFilter(self._in_window(camera, by_entry), -1, NEIGHBOURHOOD, normalize=False)
            sums[entries] = summed[self._fusion.footprints[camera].share > 0]
        return sums

    def _in_window(self, camera: str, by_entry: Density) -> Density:
        seen = self._fusion.footprints[camera].share > 0
        window = np.zeros(seen.shape, np.float32)
        window[seen] = by_entry[self._fusion.entries[camera]]
        return window
