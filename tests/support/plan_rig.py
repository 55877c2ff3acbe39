"""Simulated cameras on one plan, and the site's areas, with the time given."""

from types import SimpleNamespace

import numpy as np
import shapely

from counting.geometry.floor_grids import FloorGrid, FloorProjection
from crowdgauge.alerts.store import AlertStore
from crowdgauge.clock import ManualClock
from crowdgauge.config import place_fingerprints
from crowdgauge.config.site import site_from
from crowdgauge.coordinator.areas import SiteAreas
from crowdgauge.simulator.floor_plan import SHAPE, true_density
from crowdgauge.simulator.overlapping import AREA, PLAN, calibration_settings
from crowdgauge.store.reports import CameraReport
from crowdgauge.worker.inspection import Inspection
from crowdgauge.worker.pipeline import CameraPipeline
from ingest.slots import Frame


def plan_settings(pinholes, errors=None, **area):
    errors = dict(zip(pinholes, [0] * len(pinholes) if errors is None else errors, strict=True))
    cameras = {
        name: {"url": f"rtsp://192.0.2.1/{name}", "calibration": calibration_settings(pinhole, PLAN, errors[name])}
        for name, pinhole in pinholes.items()
    }
    return {"plans": {PLAN: {}}, "cameras": cameras, "areas": {"area": {"plan": PLAN, "floor": AREA} | area}}


def people_in(crowd, outline=AREA):
    return int(shapely.contains_xy(shapely.Polygon(outline), crowd.floor_xy).sum())


class PlanRig:
    """With no counter, each camera reports every head that is in its picture, hidden or not."""

    def __init__(self, pinholes, settings):
        self.pinholes, self.clock, self.reports = pinholes, ManualClock(1_800_000_000), {}
        self.alerts = AlertStore("test", clock=self.clock)
        self.site = site_from(settings)
        self.areas = SiteAreas(self.site, self.alerts, self.clock)
        self._projections, self._pipelines = {}, {}

    @property
    def events(self):
        return self.alerts.recent_events()

    def configure(self, settings):
        self.site, self._projections = site_from(settings), {}
        self.areas.configure(self.site)

    def report(self, camera, density, **grid):
        if camera not in self._projections:
            view = self.site.places.footprints[PLAN][camera].view
            self._projections[camera] = FloorProjection(view, SHAPE)
        floor = FloorGrid(self._projections[camera].people(density), **grid)
        view = place_fingerprints.of_view(self.site.cameras[camera])
        self.reports[camera] = CameraReport(self.clock.time(), self.clock.seconds, 10, view, floor)

    def see_heads(self, camera, crowd, **grid):
        self.report(camera, true_density(self.pinholes[camera], crowd), **grid)

    def count(self, camera, rgb, density):
        """Through the camera's whole pipeline, as a worker would."""
        if camera not in self._pipelines:
            feed = SimpleNamespace(problem=None, facts=None)
            self._pipelines[camera] = CameraPipeline(camera, self.site, self.alerts, feed, Inspection(), self.clock)
        self._pipelines[camera].observe(Frame(rgb, rgb.shape[1::-1], self.clock.seconds, 0), np.asarray(density))
        self.reports[camera] = self._pipelines[camera].report

    def watch(self, crowd, seconds=1, without=()):
        """Each second, every camera but these reports, and the areas step. The last status of "area"."""
        for _ in range(seconds):
            self.clock.seconds += 1
            for camera in self.pinholes.keys() - set(without):
                self.see_heads(camera, crowd)
            self.statuses = self.areas.step(self.reports)
        return self.statuses.get("area")
