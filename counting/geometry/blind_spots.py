"""Learning where a camera misses the people whom its neighbours see, as behind a pillar or a wall that nobody drew."""

from collections.abc import Collection

import cv2
import numpy as np

from counting.geometry.fusion import Fusion
from counting.runtimes.protocol import Density

NEIGHBOURHOOD = (5, 5)  # cells, so that a person whom two cameras place a metre apart is no evidence
MEMORY = 30  # person-seconds in a cell; an empty floor forgets nothing
PRIOR = 15  # person-seconds in a neighbourhood, which every camera is taken to have seen
JUDGE_EVERY_S = 5


class BlindSpots:
    """`sight` has an entry for each cell of each camera: the share of its neighbours' people that it has seen there."""

    def __init__(self, fusion: Fusion) -> None:
        self._fusion = fusion
        self.sight = np.ones(len(fusion.cell_of_entry), np.float32)
        self._own, self._neighbours = np.zeros((2, len(self.sight)), np.float32)
        self._unjudged_s = 0.0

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
            self._unjudged_s = 0
            self.sight = np.minimum((self._around(self._own) + PRIOR) / (self._around(self._neighbours) + PRIOR), 1)

    def _of_others(self, by_entry: Density) -> Density:
        """For each entry, the sum of the other cameras' entries for its cell."""
        return self._fusion.sum_by_cell(by_entry)[self._fusion.cell_of_entry] - by_entry

    def _around(self, by_entry: Density) -> Density:
        """For each entry, the sum over its neighbourhood in the same camera's view."""
        sums = np.empty_like(by_entry)
        for camera, entries in self._fusion.entries.items():
            seen = self._fusion.footprints[camera].share > 0
            window = np.zeros(seen.shape, np.float32)
            window[seen] = by_entry[entries]
            sums[entries] = cv2.boxFilter(window, -1, NEIGHBOURHOOD, normalize=False)[seen]
        return sums
