"""One area over time. It has a zone's alert, trend and forecast, and says how much of it is seen."""

import math
from dataclasses import fields
from datetime import datetime

from counting.decisions.alerts import Level
from counting.geometry.zones import ZoneReading
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import AreaSubject
from crowdgauge.alerts.zone_monitor import ZoneMonitor
from crowdgauge.config.limits import Alerts
from crowdgauge.coordinator.sums import NOTHING_KNOWN, Measurement
from crowdgauge.store.areas import AreaStatus
from crowdgauge.store.reports import Demand
from ingest.errors import Fault


class AreaMonitor:
    def __init__(self, name: str, store: AlertStore) -> None:
        self._name, self._zone = name, ZoneMonitor(AreaSubject(name), store)
        self._alerts, self._measured = Alerts(), Measurement(NOTHING_KNOWN, None, 0)
        self._stepped_with = -math.inf

    def configure(self, alerts: Alerts, setup: str) -> None:
        self._alerts = alerts
        self._zone.configure(alerts, setup)

    @property
    def demand(self) -> Demand:
        attention = Demand.ATTENTION if self._zone.needs_attention else Demand.NONE
        return attention | (Demand.PRIORITY if self._zone.level > Level.ok else Demand.NONE)

    def observe(self, measured: Measurement, oldest_picture: float, now: float, local: datetime) -> None:
        """An alert moves toward its end only when every camera has given a new picture: one may just have died."""
        self._measured, reading = measured, measured.reading
        if oldest_picture <= self._stepped_with and self._is_clear(reading, local):
            return
        self._stepped_with = oldest_picture
        known = reading if reading.people is not None else None
        self._zone.observe(known, now, local, None if reading.bounded else Fault.OBSTRUCTED)

    def status(self, cameras: list[str], blind: list[str], monotonic_to_unix: float) -> AreaStatus:
        measured, zone = self._measured, self._zone.status(fresh=True)
        at_least = zone.people if zone.people is not None else measured.reading.people or 0
        if zone.people is not None:
            detail = None
        elif cameras:
            seen = f"{len(cameras) - len(blind)} of {len(cameras)} cameras, {measured.coverage:.0%} of the floor"
            detail = f"at least {math.floor(at_least + 0.5)}, {seen}"
        else:
            detail = "no camera sees it"
        return AreaStatus(
            **{field.name: getattr(zone, field.name) for field in fields(zone)},
            area=self._name,
            people_at_least=at_least,
            peak_density_at_least=measured.reading.peak_per_m2,
            coverage=measured.coverage,
            uncovered_m2=measured.uncovered_m2,
            cameras=cameras,
            blind_cameras=blind,
            detail=detail,
            counted_at=None if measured.counted_at is None else measured.counted_at + monotonic_to_unix,
        )

    def _is_clear(self, reading: ZoneReading, local: datetime) -> bool:
        if (level := self._zone.level) == Level.ok:
            return False
        limits = (limit for each in self._alerts.at(local).values() for at, limit in each.items() if at >= level)
        return all(limit.at_most(reading) < limit.clear for limit in limits)
