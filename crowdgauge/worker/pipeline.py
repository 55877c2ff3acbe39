"""One camera over time: is it up, what do its zones read, and how often should it be counted?

It is handed its frames and its clock, and has no thread of its own, so a recording can be played through it.
"""

import math
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol

from counting.decisions.alerts import Level
from counting.geometry.zones import WHOLE_PICTURE, ZoneGrid, ZoneReading
from counting.runtimes.protocol import Density
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import ZoneSubject
from crowdgauge.alerts.zone_monitor import ZoneMonitor
from crowdgauge.clock import Clock
from crowdgauge.config import fingerprints
from crowdgauge.config.site import Site
from crowdgauge.store.movement import LineStatus
from crowdgauge.store.reports import CameraReport, Demand
from crowdgauge.store.status import COUNTER_FAILED, OUT_OF_SERVICE, STALE, CameraStatus, ZoneStatus
from crowdgauge.worker.camera_alert import CameraAlert
from crowdgauge.worker.inspection import Inspection
from crowdgauge.worker.lower_bounds import LowerBounds
from crowdgauge.worker.movement import Movement
from crowdgauge.worker.pacing import Pacing
from crowdgauge.worker.reporting import Reporter
from ingest.cadence import Pace
from ingest.errors import Fault, SourceError
from ingest.sampler import StreamFacts
from ingest.slots import Frame

SOLID = {Fault.MOVED, Fault.OBSTRUCTED}  # the ways in which a crowd can hide the scene
CONFIRMABLE = SOLID | {Fault.ROTATED, Fault.COVERED, Fault.HAZY, Fault.BLURRED, Fault.NOISY}

Trouble = tuple[str, str]  # a reason, and what it means


class FrameSource(Protocol):
    """A camera's feed, or a recording. It is told the pace, and says why it gives no frames."""

    pace: Pace
    problem: SourceError | None
    facts: StreamFacts | None


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    frame: Frame
    density: Density  # with the masks applied


class CameraPipeline:
    """Counting threads call `observe`, the worker's clock calls `tick`, and anyone may ask for `status`."""

    def __init__(
        self, name: str, site: Site, alerts: AlertStore, source: FrameSource, inspection: Inspection, clock: Clock
    ) -> None:
        self.name, self.source, self.config = name, source, site.cameras[name]
        self.counted, self.dropped = 0, Counter[str](overload=0, unusable=0)
        self.latest: Observation | None = None
        self.report: CameraReport | None = None  # for its areas; None while it is blind
        self._demand = Demand.NONE
        self._alerts, self._inspection, self._clock = alerts, inspection, clock
        self._camera_alert, self._pacing = CameraAlert(name, alerts, clock.monotonic()), Pacing()
        self._movement, self._lock = Movement(), threading.RLock()
        self._unusable: Trouble | None = None
        self._zones: dict[str, ZoneMonitor] = {}
        self._grid: tuple[object, ZoneGrid, LowerBounds] | None = None
        self._read_at = self._source_changed_at = -math.inf
        self.configure(site)

    @property
    def throttled(self) -> bool:
        return self._pacing.throttled

    @property
    def reports(self) -> bool:
        return self._reporter is not None

    def follow_areas(self, demand: Demand | None) -> None:
        """An area that is near a limit, or in alert, has the same claim on its cameras as a zone has."""
        self._demand = demand or Demand.NONE

    @property
    def lines(self) -> dict[str, LineStatus]:
        with self._lock:
            return self._movement.lines

    def configure(self, site: Site, source: FrameSource | None = None) -> None:
        """Take up new settings, and perhaps a new source, once the old one is stopped. Zones keep their hold timers."""
        with self._lock:
            if self.config != site.cameras[self.name]:
                self.config, self._grid = site.cameras[self.name], None
            if source is not None and source is not self.source:
                self.source, self._source_changed_at = source, self._clock.monotonic()
            self._site = site
            self._reporter = Reporter.of(self.name, site)
            kept, self._zones = self._zones, {}
            for zone, alerts in self.config.zone_alerts.items():
                self._zones[zone] = kept.get(zone) or ZoneMonitor(ZoneSubject(self.name, zone), self._alerts)
                self._zones[zone].configure(alerts, fingerprints.of_setup(self.config, zone))
            self._inspection.configure(self.config, self._in_alert())
            self._movement.configure(
                self.config, self.config.measures_motion or self.name in site.places.motion_cameras
            )
            self._set_pace(self._clock.monotonic())
            if not self.latest:
                self._step(None, self._clock.monotonic())

    def wants_turned_counts(self, frame: Frame) -> bool:
        with self._lock:
            if self._out_of_service() or self._is_of_earlier_source(frame):
                return False
            return self._inspection.wants_turned_counts(frame, self.config.ignore)

    def observe(
        self, frame: Frame, density: Density, turned: Sequence[Density] = ()
    ) -> tuple[dict[str, ZoneStatus], Density] | None:
        """The zones and the masked map to publish, or None if there are none. `turned` is from `count_turned`."""
        with self._lock:
            if self._is_of_earlier_source(frame):
                return None
            if self.latest and frame.received < self.latest.frame.received:  # overtaken on another core
                self.drop_for_overload()
                return None
            if frame.received - self._read_at > self._pacing.stale_after_s:
                self._step(None, frame.received)
            grid, lower_bounds = self._grid_for(frame, density)
            heads, people = density * grid.unmasked, grid.with_hidden_heads(density)
            self.latest = Observation(frame, people * grid.unmasked)
            if self._out_of_service():  # whoever works on it can see its picture, from which nothing is learned
                return None
            if turned:
                self._inspection.weigh_turned_counts(float(heads.sum()), [each * grid.unmasked for each in turned])
            verdict = self._inspection.inspect(frame, heads, self.config, self._in_alert(), bool(self._hidden()))
            readings, hidden = lower_bounds.read(people, verdict, self.config.ignore, frame.received)
            readings, motion = self._movement.measure(frame, people, grid, verdict, readings)
            if not verdict.fault and SOLID.issuperset(hidden.values()):  # a crush must never blind a camera
                crowded = {name for name, zone in self._zones.items() if zone.tops_limits(readings[name])}
                hidden = {name: why for name, why in hidden.items() if name not in crowded}
            self._step(readings, frame.received, hidden)
            if self._reporter:
                counted_at = self._clock.time() - (self._clock.monotonic() - frame.received)
                self.report = self._reporter.report(
                    frame, self.latest.density, verdict, readings, counted_at, self._pacing.stale_after_s, motion
                )
            if not self._judge_usable(frame.received):
                self.dropped["unusable"] += 1
                return None
            self.counted += 1
            return {name: zone.status(fresh=True) for name, zone in self._zones.items()}, self.latest.density

    def drop_for_overload(self) -> None:
        with self._lock:
            self.dropped["overload"] += 1

    def reject(self, detail: str) -> None:
        """A frame could not be counted."""
        with self._lock:
            self._unusable = COUNTER_FAILED, detail
            self.dropped["unusable"] += 1
            self._step(None, self._clock.monotonic())

    def tick(self, overload_s: float = 0) -> None:
        """Call about once a second."""
        with self._lock:
            now = self._clock.monotonic()
            self._pacing.limit_to(overload_s)
            self._set_pace(now)
            blind = self._blind(now)
            if blind and blind != self._unusable:
                self._step(None, now)
            if self._out_of_service():
                self._camera_alert.excused(now)
            elif why := blind[1] if blind else self._why_hidden():
                self._camera_alert.blind(why, now)
            else:
                self._camera_alert.sees({name: zone.level for name, zone in self._zones.items()}, now)

    def confirm_view(self) -> None:
        with self._lock:
            self._inspection.confirm_view(self._hidden().values())

    def status(self) -> CameraStatus:
        with self._lock:
            reason, detail = self._blind(self._clock.monotonic()) or (None, self._why_hidden())
            zones = {name: zone.status(fresh=reason is None) for name, zone in self._zones.items()}
            size, facts = self.latest.frame.source_size if self.latest else None, self.source.facts
            if not reason and size:
                detail = self._why_calibration_is_void(*size) or detail or self._movement.problem
            codec, decoder = (facts.codec, facts.decoder) if facts else (None, None)
            confirmable = not CONFIRMABLE.isdisjoint(self._hidden().values())
            return CameraStatus(
                *(self.name, reason, detail, zones, self._site.console_url, size, codec, decoder, confirmable),
                lines=self._movement.lines,
                arrows=[] if reason else self._movement.arrows,
            )

    def _is_of_earlier_source(self, frame: Frame) -> bool:
        """It may show another place, or be turned another way, and would be learned as the new source's view."""
        return frame.received < self._source_changed_at

    def _judge_usable(self, now: float) -> bool:
        was_unusable, whole = self._unusable, self._zones[WHOLE_PICTURE].hidden
        usable = len(self._hidden()) < len(self._zones)
        self._unusable = (whole, self._inspection.explain(whole)) if whole and not usable else None
        deciding = Demand.ATTENTION in self._demand or any(zone.needs_attention for zone in self._zones.values())
        self._pacing.note_reading(deciding, newly_spoilt=not (usable or was_unusable), now=now)
        self._set_pace(now)
        return usable

    def _out_of_service(self) -> Trouble | None:
        notice = self._site.out_of_service(self.name, self._clock.time())
        return (OUT_OF_SERVICE, str(notice)) if notice else None

    def _blind(self, now: float) -> Trouble | None:
        if out_of_service := self._out_of_service():
            return out_of_service
        if problem := self.source.problem:
            return problem.fault, str(problem)
        counter_failed = self._unusable is not None and self._unusable[0] == COUNTER_FAILED
        if now - self._read_at > self._pacing.stale_after_s and not counter_failed:
            return STALE, "no fresh picture has been counted"
        return self._unusable

    def _in_alert(self) -> bool:
        return Demand.PRIORITY in self._demand or any(zone.level > Level.ok for zone in self._zones.values())

    def _hidden(self) -> dict[str, Fault]:
        return {name: zone.hidden for name, zone in self._zones.items() if zone.hidden}

    def _why_hidden(self) -> str | None:
        if not (hidden := self._hidden()):
            return None
        names = ", ".join("the whole picture" if name == WHOLE_PICTURE else f'zone "{name}"' for name in hidden)
        return f"cannot count {names}: {self._inspection.explain(next(iter(hidden.values())))}"

    def _why_calibration_is_void(self, width: int, height: int) -> str | None:
        calibration = self.config.calibration
        if not calibration or calibration.solve().suits(width, height):
            return None
        calibrated_at = "{}x{}".format(*calibration.size)
        return f"the picture is {width}x{height}, but was calibrated at {calibrated_at}; calibrate it again"

    def _step(
        self, readings: Mapping[str, ZoneReading] | None, now: float, hidden: Mapping[str, Fault] | None = None
    ) -> None:
        self._read_at = now if readings else -math.inf
        if not readings:
            self.report = None
            self._movement.blind(now)
        local = datetime.fromtimestamp(self._clock.time(), self._site.timezone)
        for name, zone in self._zones.items():
            zone.observe(readings[name] if readings else None, now, local, (hidden or {}).get(name))

    def _grid_for(self, frame: Frame, density: Density) -> tuple[ZoneGrid, LowerBounds]:
        key = frame.source_size, density.shape
        if self._grid is None or self._grid[0] != key:
            grid = self.config.grid(frame.source_size, density.shape)
            self._grid = key, grid, LowerBounds(grid)
        return self._grid[1:]

    def _set_pace(self, now: float) -> None:
        pace = self._pacing.update(self.config.fps, self._in_alert(), now)
        self.source.pace = replace(pace, paired=True) if self._movement.on else pace
