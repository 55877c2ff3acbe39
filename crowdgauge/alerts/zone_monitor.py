"""One zone or area over time: its alert, its trend, and whether it can be seen."""

import math
from dataclasses import replace
from datetime import datetime
from typing import Any

from counting.decisions.alerts import CROWDING_MEASURES, Level, Limit, Measure, value_of
from counting.decisions.trend import Trend, follow
from counting.geometry.zones import ZoneReading
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import Subject
from crowdgauge.alerts.tracker import AlertTracker
from crowdgauge.config.limits import Alerts
from crowdgauge.store.status import MOTION_FIELDS, LimitStatus, ZoneStatus
from ingest.errors import Fault

SOON_S = 4
MISLEADING_SHARE, MISLEADING_FOR_S = 0.3, 5  # of the people who may be there, missed; until then the level just stands


class ZoneMonitor:
    def __init__(self, subject: Subject, store: AlertStore) -> None:
        self.hidden: Fault | None = None
        self._alerts, self._setup = Alerts(), ""
        self._tracker = AlertTracker(subject, store)
        self._misled_since = math.inf
        self._reading: ZoneReading | None = None
        self._trends: dict[Measure, Trend | None] = {"people": None, "density": None}

    def configure(self, alerts: Alerts, setup: str) -> None:
        self._alerts, self._setup = alerts, setup

    @property
    def level(self) -> Level:
        return self._tracker.level

    def observe(self, reading: ZoneReading | None, now: float, local: datetime, hidden: Fault | None = None) -> None:
        """None says that there is no picture. In a `hidden` zone, the reading can raise an alert, and is not shown."""
        self._tracker.set_limits(self._alerts.at(local), self._setup)
        self._misled_since = min(self._misled_since, now) if reading and self._misleads(reading) else math.inf
        self.hidden = hidden or (Fault.OBSTRUCTED if now - self._misled_since >= MISLEADING_FOR_S else None)
        self._reading = None if self.hidden else reading
        for measure, trend in self._trends.items():
            self._trends[measure] = follow(trend, value_of(self._reading, measure), now)
        self._tracker.observe(reading, now)

    @property
    def needs_attention(self) -> bool:
        """Whether more readings could change a decision. Far above or below its limits, a zone gains nothing."""
        forecasts = (self._seconds_to(limit) for level, limit in self._tracker.limits if level > self.level)
        return self._tracker.deciding or any(seconds is not None and 0 < seconds < SOON_S for seconds in forecasts)

    def tops_limits(self, reading: ZoneReading) -> bool:
        """Then no number of missed people would change the level."""
        limits = [limit for _, limit in self._tracker.limits]
        crowding = [limit for limit in limits if limit.measure in CROWDING_MEASURES]
        crowding = crowding or [limit for limit in limits if limit.measure == "stalled"]  # a crush has no flow
        return bool(crowding) and all((limit.measured(reading) or 0) >= limit.value for limit in crowding)

    def status(self, fresh: bool) -> ZoneStatus:
        tracker, state, reading = self._tracker, self._tracker.state, self._reading if fresh else None
        limits = [
            LimitStatus(level.name, limit.measure, limit.value, limit.measured(reading))
            for level, limit in tracker.limits
        ]
        unmeasured = ZoneStatus(
            *(state.level, state.alert_id, state.time),
            limits=limits,
            level_known=tracker.level_known,
            withdrawn=state.withdrawn,
        )
        if reading is None or reading.people is None:
            return unmeasured
        motion: dict[str, Any] = {name: getattr(reading.motion, name, None) for name in MOTION_FIELDS}
        slope = trend.per_second if (trend := self._trends["people"]) else None
        forecasts = (self._seconds_to(limit) for level, limit in tracker.limits if level == Level.critical)
        return replace(
            unmeasured,
            measured=all(limit.value is not None for limit in limits),
            people=reading.people,
            density=reading.per_m2,
            peak_density=reading.peak_per_m2,
            grade=reading.grade,
            people_per_minute=None if slope is None else 60 * slope,
            seconds_to_critical=min((seconds for seconds in forecasts if seconds is not None), default=None),
            confirming=confirming.name if (confirming := tracker.confirming) else None,
            **motion,
        )

    def _misleads(self, reading: ZoneReading) -> bool:
        """So many people may be missed that the level would be another."""
        for level, limit in self._tracker.limits:
            value, missed = limit.measured(reading) or 0, limit.missed(reading)
            turning_point = limit.clear if level <= self.level else limit.value
            matters = value < turning_point or self.hidden  # once unknown, it does not flap about that point
            if matters and turning_point <= value + missed and missed > MISLEADING_SHARE * (value + missed):
                return True
        return False

    def _seconds_to(self, limit: Limit) -> float | None:
        trend = self._trends.get(limit.measure)
        return trend.seconds_to(limit.value) if trend else None
