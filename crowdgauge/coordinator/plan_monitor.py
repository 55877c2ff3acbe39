"""One plan over time: its cameras' floor grids are brought to one instant, fused, and compared."""

import logging
from collections import deque
from collections.abc import Mapping

import numpy as np

from counting.geometry.blind_spots import BlindSpots, Evidence
from counting.geometry.disagreement import Disagreement, Overlaps
from counting.geometry.floor_grids import FloorGrid
from counting.geometry.footprints import Footprint
from counting.geometry.fusion import FusedFloor, Fusion
from counting.runtimes.protocol import Density
from crowdgauge.store.reports import CameraReport

log = logging.getLogger(__name__)

MAX_LAG_S = 3  # a camera that is further behind than this is not waited for
KEPT_GRIDS = 5
LONGEST_STEP_S = 5


class PlanMonitor:
    def __init__(self, footprints: Mapping[str, Footprint], blind_spots: Mapping[str, Evidence]) -> None:
        self.fusion = Fusion(footprints)
        self.grids: dict[str, FloorGrid] = {}  # the newest of each camera that is not blind
        self.counted_at = 0.0
        self._overlaps, self.blind_spots = Overlaps(self.fusion), BlindSpots(self.fusion, blind_spots)
        self._recent: dict[str, deque[CameraReport]] = {camera: deque(maxlen=KEPT_GRIDS) for camera in footprints}
        self._stepped_at: float | None = None

    @property
    def disagreements(self) -> list[Disagreement]:
        return self._overlaps.disagreements

    @property
    def sound_cameras(self) -> set[str]:
        return {camera for camera, grid in self.grids.items() if grid.sound}

    def step(self, reports: Mapping[str, CameraReport], now: float) -> FusedFloor:
        """A person who walks across a seam between two cameras' pictures would be in both, or in neither.

        So the count is for the latest instant that every camera has reached. The worst patch does not wait for that.
        """
        self._remember(reports)
        sound = self.sound_cameras
        self.counted_at = max(min((self._recent[camera][-1].taken for camera in sound), default=now), now - MAX_LAG_S)
        people = self.fusion.by_entry(
            {camera: _people_at(self._recent[camera], self.counted_at) for camera in self.grids}
        )
        elapsed_s = 0 if self._stepped_at is None else min(now - self._stepped_at, LONGEST_STEP_S)
        self._stepped_at = now
        self._compare(people, sound, elapsed_s)
        self.blind_spots.learn(people, sound, elapsed_s)
        outvoted = {each.camera for each in self.disagreements if each.undercounts}
        return self.fusion.fuse(self.grids, people, self.blind_spots.sight, outvoted)

    def _remember(self, reports: Mapping[str, CameraReport]) -> None:
        before, grids = self.grids, {}
        for camera, recent in self._recent.items():
            report = reports.get(camera)
            if (
                not report
                or not report.floor
                or report.floor.people.size != self.fusion.footprints[camera].view.window.size
            ):
                continue
            grids[camera] = report.floor
            if camera not in before or before[camera].sound != report.floor.sound:
                recent.clear()
            if not recent or recent[-1].time != report.time:
                recent.append(report)
        self.grids = grids

    def _compare(self, people: Density, sound: set[str], elapsed_s: float) -> None:
        known = {frozenset((each.camera, each.other)) for each in self.disagreements}
        self._overlaps.compare(people, sound, elapsed_s)
        for each in self.disagreements:
            if frozenset((each.camera, each.other)) not in known:
                log.warning("cameras disagree: %s", each)


def _people_at(recent: deque[CameraReport], instant: float) -> Density:
    """Between the two pictures that were taken before and after it."""
    after = next((report for report in recent if report.taken >= instant), recent[-1])
    before = next((report for report in reversed(recent) if report.taken <= instant), after)
    assert before.floor and after.floor
    if before.taken >= after.taken:
        return after.floor.people
    later = np.float32((instant - before.taken) / (after.taken - before.taken))
    return before.floor.people + later * (after.floor.people - before.floor.people)
