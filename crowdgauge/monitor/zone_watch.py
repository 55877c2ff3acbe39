"""One zone over time: its alert and its trend."""

import math
from dataclasses import replace
from datetime import datetime

from counting.decisions.alerts import AlertState, Level, Limit, Measure, step, value_of
from counting.decisions.trend import Trend, follow
from counting.geometry.zones import ZoneReading
from crowdgauge.config.limits import Alerts
from crowdgauge.monitor.status import LimitStatus, ZoneStatus
from crowdgauge.store.ledger import Ledger
from ingest.errors import Fault

NEAR_LIMIT = 0.75
SOON_S = 90
MISLEADING_SHARE, MISLEADING_FOR_S = 0.3, 5  # of the people who may be there, missed; until then the level just stands


class ZoneWatch:
    def __init__(self, camera: str, zone: str, alerts: Alerts, ledger: Ledger) -> None:
        self.alerts = alerts
        self.hidden: Fault | None = None
        self._misled_since = math.inf
        self._place, self._ledger = (camera, zone), ledger
        self._state = AlertState()
        self._reading: ZoneReading | None = None
        self._limits: dict[Level, Limit] = {}
        self._trends: dict[Measure, Trend | None] = {"people": None, "density": None}

    @property
    def level(self) -> Level:
        """The ledger's, since a restart or another worker may have set it."""
        return Level[self._ledger.standing(self._place).level]

    def observe(self, reading: ZoneReading | None, now: float, local: datetime, hidden: Fault | None = None) -> None:
        """None says that there is no picture. In a `hidden` zone, the reading can raise an alert, and is not shown."""
        self._limits = self.alerts.at(local)
        self._misled_since = min(self._misled_since, now) if reading and self._misleads(reading) else math.inf
        self.hidden = hidden or (Fault.OBSTRUCTED if now - self._misled_since >= MISLEADING_FOR_S else None)
        self._reading = None if self.hidden else reading
        for measure, trend in self._trends.items():
            self._trends[measure] = follow(trend, value_of(self._reading, measure), now)
        before = self.level
        self._state = step(replace(self._state, level=before), reading, self._limits, now)
        if (level := self._state.level) == before:
            return
        if limit := self._limits.get(max(level, before)):  # the one that was crossed, in either direction
            self._ledger.record(self._place, level.name, limit.measured(reading), limit.value, limit.measure)
        else:
            self._ledger.record(self._place, level.name, reason="its limit was removed from the config")

    @property
    def needs_attention(self) -> bool:
        """In alert, near a limit, or rising toward one."""
        return self.level > Level.ok or any(
            (limit.measured(self._reading) or 0) >= NEAR_LIMIT * limit.value
            or ((seconds := self._seconds_to(limit)) is not None and seconds < SOON_S)
            for limit in self._limits.values()
        )

    def tops_limits(self, reading: ZoneReading) -> bool:
        """Then no number of missed people would change the level."""
        return bool(self._limits) and all((each.measured(reading) or 0) >= each.value for each in self._limits.values())

    def status(self, fresh: bool) -> ZoneStatus:
        standing, reading = self._ledger.standing(self._place), self._reading if fresh else None
        limits = [
            LimitStatus(level.name, limit.measure, limit.value, limit.measured(reading))
            for level, limit in self._limits.items()
        ]
        if reading is None or reading.people is None:
            return ZoneStatus(standing.level, standing.id, standing.time, limits=limits)
        slope = trend.per_second if (trend := self._trends["people"]) else None
        critical = self._limits.get(Level.critical)
        return ZoneStatus(
            standing.level,
            standing.id,
            standing.time,
            all(limit.value is not None for limit in limits),
            limits,
            reading.people,
            reading.per_m2,
            reading.peak_per_m2,
            reading.grade,
            None if slope is None else 60 * slope,
            self._seconds_to(critical) if critical else None,
        )

    def _misleads(self, reading: ZoneReading) -> bool:
        """So many people may be missed that the level would be another."""
        for level, limit in self._limits.items():
            value, missed = limit.measured(reading) or 0, limit.missed(reading)
            turning_point = limit.clear if level <= self.level else limit.value
            matters = value < turning_point or self.hidden  # once unknown, it does not flap about that point
            if matters and turning_point <= value + missed and missed > MISLEADING_SHARE * (value + missed):
                return True
        return False

    def _seconds_to(self, limit: Limit) -> float | None:
        trend = self._trends[limit.measure]
        return trend.seconds_to(limit.value) if trend else None
