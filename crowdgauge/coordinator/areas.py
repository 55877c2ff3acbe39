"""A site's areas over time. It is handed reports and a clock, so a recording can be played through it."""

from collections.abc import Mapping
from datetime import datetime

from counting.geometry.blind_spots import Evidence
from counting.geometry.floor_areas import FloorArea
from counting.geometry.fusion import FusedFloor
from crowdgauge.alerts.store import AlertStore
from crowdgauge.clock import Clock
from crowdgauge.config import place_fingerprints
from crowdgauge.config.places import Part, Places
from crowdgauge.config.site import Site
from crowdgauge.coordinator import sums
from crowdgauge.coordinator.area_monitor import AreaMonitor
from crowdgauge.coordinator.plan_monitor import PlanMonitor
from crowdgauge.coordinator.sums import NOTHING_KNOWN, Measurement
from crowdgauge.store.areas import AreaStatus
from crowdgauge.store.reports import CameraReport, Demand


class SiteAreas:
    def __init__(self, site: Site, alerts: AlertStore, clock: Clock, blind_spots: Mapping[str, Evidence] = {}) -> None:
        self._alerts, self._clock = alerts, clock
        self.plans: dict[str, PlanMonitor] = {}
        self.floors: dict[str, FusedFloor] = {}  # of the last step
        self._monitors: dict[str, AreaMonitor] = {}
        self._pieces: dict[str, FloorArea] = {}
        self._places = Places({}, {}, {})
        self._lay_out(site, blind_spots)

    def configure(self, site: Site) -> None:
        """Areas that stay keep their hold timers, and a plan is worked out again only if a footprint has changed."""
        self._lay_out(site, self.blind_spots())

    def blind_spots(self) -> dict[str, Evidence]:
        """By the cameras' placements, so that they outlast a rename and not a new calibration."""
        return {
            place_fingerprints.of_placement(self._places, camera): evidence
            for plan in self.plans.values()
            for camera, evidence in plan.blind_spots.evidence().items()
        }

    def _lay_out(self, site: Site, blind_spots: Mapping[str, Evidence]) -> None:
        before, places, plans, pieces = self._places, site.places, {}, {}
        for name, footprints in places.footprints.items():
            if name in self.plans and self.plans[name].fusion.footprints == footprints:
                plans[name] = self.plans[name]
                continue
            placements = {camera: place_fingerprints.of_placement(places, camera) for camera in footprints}
            known = {camera: blind_spots[key] for camera, key in placements.items() if key in blind_spots}
            plans[name] = PlanMonitor(footprints, known)
        for name, area in places.areas.items():
            if area.plan and places.area_cameras[name]:
                kept = (
                    name in self._pieces
                    and plans[area.plan] is self.plans.get(area.plan)
                    and before.areas[name] == area
                )
                fusion = plans[area.plan].fusion
                pieces[name] = self._pieces[name] if kept else FloorArea(fusion, places.outlines[name], area.kind)
        self._monitors = {name: self._monitors.get(name) or AreaMonitor(name, self._alerts) for name in places.areas}
        for name, monitor in self._monitors.items():
            monitor.configure(places.areas[name].alerts, place_fingerprints.of_setup(places, name))
        cameras = {camera for each in places.footprints.values() for camera in each} | places.summed_cameras
        self.views = {camera: place_fingerprints.of_view(site.cameras[camera]) for camera in cameras}
        self.site, self._places, self.plans, self._pieces, self.floors = site, places, plans, pieces, {}

    def step(self, reports: Mapping[str, CameraReport | None]) -> dict[str, AreaStatus]:
        """Call about once a second, with each camera's newest report. A camera that has none is blind."""
        now, unix = self._clock.monotonic(), self._clock.time()
        fresh = {
            camera: report
            for camera, view in self.views.items()
            if (report := reports.get(camera)) and report.view == view and now - report.taken <= report.lasts_s
        }
        self.floors = {name: plan.step(fresh, now) for name, plan in self.plans.items()}
        sound = {camera for plan in self.plans.values() for camera in plan.sound_cameras}
        pieces = {name: self._measure_piece(name) for name in self._places.outlines}

        local, statuses = datetime.fromtimestamp(unix, self.site.timezone), {}
        for name, monitor in self._monitors.items():
            parts, cameras = self._places.parts[name], self._places.area_cameras[name]
            measured = [self._measure_zone(part, fresh) if part.camera else pieces[part.name] for part in parts]
            whole = pieces.get(name) or sums.total(measured, self._places.areas[name].kind)
            monitor.observe(
                whole, min((fresh[each].taken for each in cameras if each in fresh), default=now), now, local
            )
            in_doubt = {part.camera for part, each in zip(parts, measured, strict=True) if not each.reading.bounded}
            summed = {part.camera for part in parts}
            blind = [each for each in cameras if (each in in_doubt if each in summed else each not in sound)]
            statuses[name] = monitor.status(cameras, blind, unix - now)
        return statuses

    def demands(self) -> dict[str, Demand]:
        """What the areas ask of their cameras."""
        demands: dict[str, Demand] = {}
        for name, monitor in self._monitors.items():
            for camera in self._places.area_cameras[name] if (demand := monitor.demand) else ():
                demands[camera] = demands.get(camera, demand) | demand
        return demands

    def _measure_piece(self, name: str) -> Measurement:
        plan, floor_m2 = self._places.areas[name].plan or "", self._places.outlines[name].area
        uncovered_m2, monitor = self._places.uncovered[name].area, self.plans[plan]
        if monitor.grids.keys().isdisjoint(self._places.area_cameras[name]):
            return Measurement(NOTHING_KNOWN, floor_m2, 0, uncovered_m2)
        piece = self._pieces[name]
        reading, blind_m2 = piece.read(self.floors[plan])
        coverage = max(1 - uncovered_m2 / floor_m2, 0) * max(1 - blind_m2 / piece.covered_m2, 0)
        return Measurement(reading, floor_m2, coverage, uncovered_m2, monitor.counted_at)

    def _measure_zone(self, part: Part, reports: Mapping[str, CameraReport]) -> Measurement:
        report = reports.get(part.camera or "")
        reading, counted_at = (report.zones.get(part.name), report.taken) if report else (None, None)
        return sums.of_zone(reading, self._places.floor_m2(part), counted_at)
