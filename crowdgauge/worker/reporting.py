"""Reports to the coordinator, from the cameras that are on a plan or in a sum. The others pay nothing for areas."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from counting.geometry.floor_grids import FloorGrid, FloorProjection
from counting.geometry.zones import WHOLE_PICTURE, ZoneReading
from counting.motion.measures import Layers
from counting.runtimes.protocol import Density
from crowdgauge.config import place_fingerprints
from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.places import field_of_view, plan_of
from crowdgauge.config.site import Site
from crowdgauge.store.reports import CameraReport
from crowdgauge.worker.inspection import Verdict
from crowdgauge.worker.lower_bounds import NEGLIGIBLE_PEOPLE
from ingest.edges import Mask, resample
from ingest.slots import Frame

PASSING_S = 3  # what hides the floor for less time than this is a passer-by


class Reporter:
    def __init__(self, config: CameraConfig, summed: bool) -> None:
        self._config, self._summed, self._view = config, summed, place_fingerprints.of_view(config)
        self._projection: tuple[object, FloorProjection | None] = None, None
        self._hidden_since = np.array(np.inf)  # for each tile of the picture

    @classmethod
    def of(cls, camera: str, site: Site) -> Reporter | None:
        config, summed = site.cameras[camera], camera in site.places.summed_cameras
        return cls(config, summed) if summed or plan_of(config) else None

    def report(
        self,
        frame: Frame,
        people: Density,
        verdict: Verdict,
        readings: Mapping[str, ZoneReading],
        time: float,
        lasts_s: float,
        motion: Layers | None = None,
    ) -> CameraReport:
        """A picture in doubt is reported too, since it may raise an alert."""
        report = CameraReport(time, frame.received, lasts_s, self._view, None, readings if self._summed else {})
        if not (projection := self._projection_for(frame, people)):
            return report
        grid, seen = FloorGrid(projection.people(people), readings[WHOLE_PICTURE].bounded), verdict.visibility
        if grid.sound and seen and seen.cause not in self._config.ignore:
            if seen.missed.sum() > NEGLIGIBLE_PEOPLE:
                grid = replace(grid, missed=projection.people(resample(seen.missed, people.shape[::-1])))
            if (hidden := self._long_hidden(seen.hidden, frame.received)).any():
                grid = replace(grid, hidden=projection.share(hidden))
        if motion is not None:
            grid = replace(grid, motion=projection.motion(motion))
        return replace(report, floor=grid)

    def _long_hidden(self, tiles: Mask, now: float) -> Mask:
        self._hidden_since = np.where(tiles, np.minimum(self._hidden_since, now), np.inf)
        return np.asarray(now - self._hidden_since >= PASSING_S)

    def _projection_for(self, frame: Frame, people: Density) -> FloorProjection | None:
        """None if a picture of another aspect ratio has voided the calibration."""
        key, calibration = (frame.source_size, people.shape), self._config.calibration
        if self._projection[0] != key:
            self._projection = key, None
            if calibration and calibration.plan and calibration.solve().suits(*frame.source_size):
                view = field_of_view(calibration, self._config.input_pixels)
                self._projection = key, FloorProjection(view, people.shape)
        return self._projection[1]
