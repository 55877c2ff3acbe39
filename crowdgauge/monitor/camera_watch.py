"""One camera over time: is it up, what do its zones read, and how often should it be counted?"""

import math
import threading
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from counting.decisions.alerts import Level
from counting.geometry.zones import WHOLE_PICTURE, ZoneGrid, ZoneReading
from counting.runtimes.protocol import Density
from crowdgauge.config.site import Site
from crowdgauge.monitor.doubt import Doubts
from crowdgauge.monitor.inspection import Inspection
from crowdgauge.monitor.status import COUNTER_FAILED, STALE, CameraStatus, ZoneStatus
from crowdgauge.monitor.zone_watch import ZoneWatch
from crowdgauge.store.ledger import Ledger
from ingest.cadence import Pace
from ingest.errors import Fault
from ingest.feed import Feed
from ingest.slots import Frame

QUIET, ATTENTIVE = Pace(2.0, on_average=False), Pace(0.5)
ATTENTION_LASTS_S = 10
ALERT_PRIORITY = 4  # under overload, a camera in alert keeps this many times the others' rate
SLOWEST_UNDER_OVERLOAD_S = 4.0
STALE_MARGIN_S = 6
REPORT_BLIND_AFTER_S = 10
SOLID = {Fault.MOVED, Fault.OBSTRUCTED}  # the ways in which a crowd can hide the scene
CONFIRMABLE = SOLID | {Fault.ROTATED, Fault.COVERED, Fault.HAZY, Fault.BLURRED, Fault.NOISY}


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    frame: Frame
    density: Density  # with the masks applied


class CameraWatch:
    """Counting threads call `observe`, the worker's clock calls `tick`, and anyone may ask for `status`."""

    def __init__(self, name: str, site: Site, ledger: Ledger, feed: Feed, inspection: Inspection) -> None:
        self.name, self.feed, self.config = name, feed, site.cameras[name]
        self.counted, self.dropped = 0, Counter[str](overload=0, unusable=0)
        self.latest: Observation | None = None
        self.throttled = False
        self._ledger, self._lock = ledger, threading.RLock()
        self._inspection = inspection
        self._unusable: tuple[str, str] | None = None
        self._zones: dict[str, ZoneWatch] = {}
        self._grid: tuple[object, ZoneGrid, Doubts] | None = None
        self._read_at = self._attentive_until = -math.inf
        self._overload_s, self._up_at = 0.0, time.monotonic()
        self.configure(site)

    def configure(self, site: Site) -> None:
        """Take up new settings. Zones that stay keep their hold timers."""
        with self._lock:
            if self.config != site.cameras[self.name]:
                self.config, self._grid = site.cameras[self.name], None
            self._site = site
            kept, self._zones = self._zones, {}
            for zone, alerts in self.config.zone_alerts.items():
                self._zones[zone] = kept.get(zone) or ZoneWatch(self.name, zone, alerts, self._ledger)
                self._zones[zone].alerts = alerts
            self._inspection.configure(self.config, self._in_alert())
            self._set_pace(time.monotonic())
            if not self.latest:
                self._step(None, time.monotonic())

    def wants_turned_counts(self, frame: Frame) -> bool:
        with self._lock:
            return self._inspection.wants_turned_counts(frame, self.config.ignore)

    def observe(
        self, frame: Frame, density: Density, turned: Sequence[Density] = ()
    ) -> tuple[dict[str, ZoneStatus], Density] | None:
        """The zones and the masked map to publish, or None if there are none. `turned` is from `count_turned`."""
        with self._lock:
            if self.latest and frame.received < self.latest.frame.received:  # overtaken on another core
                self.dropped["overload"] += 1
                return None
            if frame.received - self._read_at > self._stale_after_s:
                self._step(None, frame.received)
            config, (grid, doubts) = self.config, self._grid_for(frame, density)
            heads, people = density * grid.unmasked, grid.with_hidden_heads(density)
            self.latest = Observation(frame, people * grid.unmasked)
            if turned:
                self._inspection.weigh_turned_counts(float(heads.sum()), [each * grid.unmasked for each in turned])
            verdict = self._inspection.inspect(frame, heads, config, self._in_alert(), bool(self._hidden()))
            readings, hidden = doubts.read(people, verdict, config.ignore, frame.received)
            if not verdict.fault and SOLID.issuperset(hidden.values()):  # a crush must never blind a camera
                crowded = {name for name, zone in self._zones.items() if zone.tops_limits(readings[name])}
                hidden = {name: why for name, why in hidden.items() if name not in crowded}
            self._step(readings, frame.received, hidden)

            was_unusable, whole = self._unusable, self._zones[WHOLE_PICTURE].hidden
            usable = len(self._hidden()) < len(self._zones)
            self._unusable = (whole, self._inspection.explain(whole)) if whole and not usable else None
            # A picture that is spoilt only at times must not be sampled at just those times.
            if any(zone.needs_attention for zone in self._zones.values()) or not (usable or was_unusable):
                self._attentive_until = frame.received + ATTENTION_LASTS_S
            self._set_pace(frame.received)
            if not usable:
                self.dropped["unusable"] += 1
                return None
            self.counted += 1
            return {name: zone.status(fresh=True) for name, zone in self._zones.items()}, self.latest.density

    def reject(self, reason: str, detail: str) -> None:
        with self._lock:
            self._unusable = reason, detail
            self.dropped["unusable"] += 1
            self._step(None, time.monotonic())

    def tick(self, now: float, overload_s: float) -> None:
        """`overload_s` is the shortest interval that the machine can keep for every camera."""
        with self._lock:
            self._overload_s = overload_s
            self._set_pace(now)
            reported = self._ledger.standing((self.name, None)).level == "unknown"
            blind = self._blind(now)
            if blind and blind != self._unusable:
                self._step(None, now)
            if trouble := blind[1] if blind else self._why_hidden():
                if not reported and now - self._up_at >= REPORT_BLIND_AFTER_S:
                    self._ledger.record((self.name, None), "unknown", reason=trouble)
            else:
                self._up_at = now
                if reported:
                    self._ledger.record((self.name, None), "ok")

    def confirm_view(self) -> None:
        with self._lock:
            self._inspection.confirm_view(self._hidden().values())

    def status(self, now: float) -> CameraStatus:
        with self._lock:
            reason, detail = self._blind(now) or (None, self._why_hidden())
            zones = {name: zone.status(fresh=reason is None) for name, zone in self._zones.items()}
            size, facts = self.latest.frame.source_size if self.latest else None, self.feed.facts
            if (
                not reason
                and size
                and (calibration := self.config.calibration)
                and not calibration.solve().suits(*size)
            ):
                detail = "the picture is {}x{}, but was calibrated at {}x{}; calibrate it again".format(
                    *size, *calibration.size
                )
            codec, decoder = (facts.codec, facts.decoder) if facts else (None, None)
            confirmable = not CONFIRMABLE.isdisjoint(self._hidden().values())
            return CameraStatus(
                self.name, reason, detail, zones, self._site.console_url, size, codec, decoder, confirmable
            )

    def _blind(self, now: float) -> tuple[str, str] | None:
        if problem := self.feed.problem:
            return problem.fault, str(problem)
        if now - self._read_at > self._stale_after_s and not (self._unusable and self._unusable[0] == COUNTER_FAILED):
            return STALE, "no fresh picture has been counted"
        return self._unusable

    def _in_alert(self) -> bool:
        return any(zone.level > Level.ok for zone in self._zones.values())

    def _hidden(self) -> dict[str, Fault]:
        return {name: zone.hidden for name, zone in self._zones.items() if zone.hidden}

    def _why_hidden(self) -> str | None:
        if not (hidden := self._hidden()):
            return None
        names = ", ".join("the whole picture" if name == WHOLE_PICTURE else f'zone "{name}"' for name in hidden)
        return f"cannot count {names}: {self._inspection.explain(next(iter(hidden.values())))}"

    def _step(
        self, readings: Mapping[str, ZoneReading] | None, now: float, hidden: Mapping[str, Fault] | None = None
    ) -> None:
        self._read_at = now if readings else -math.inf
        local = datetime.now(self._site.timezone)
        for name, zone in self._zones.items():
            zone.observe(readings[name] if readings else None, now, local, (hidden or {}).get(name))

    def _grid_for(self, frame: Frame, density: Density) -> tuple[ZoneGrid, Doubts]:
        key = frame.source_size, density.shape
        if self._grid is None or self._grid[0] != key:
            grid = self.config.grid(frame.source_size, density.shape)
            self._grid = key, grid, Doubts(grid)
        return self._grid[1:]

    def _set_pace(self, now: float) -> None:
        fps, attentive = self.config.fps, now < self._attentive_until
        if fps == "auto":
            asked = ATTENTIVE if attentive else QUIET
        else:
            asked = Pace(0 if fps == "all" else 1 / fps)
        affordable_s = min(self._overload_s / (ALERT_PRIORITY if self._in_alert() else 1), SLOWEST_UNDER_OVERLOAD_S)
        self.throttled = affordable_s > asked.interval_s
        self.feed.pace = Pace(affordable_s) if self.throttled else asked
        self._stale_after_s = 2 * max(self.feed.pace.interval_s, QUIET.interval_s) + STALE_MARGIN_S
