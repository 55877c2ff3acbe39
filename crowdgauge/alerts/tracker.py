"""One place's alert over time: its readings go in, and each change of level is recorded with its true cause."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from counting.decisions.alerts import Level, LevelState, Limit, Measure, is_deciding, step
from counting.geometry.zones import ZoneReading
from crowdgauge.alerts.events import EventLevel
from crowdgauge.alerts.state import AlertState, Basis
from crowdgauge.alerts.store import AlertStore, Cause
from crowdgauge.alerts.subjects import Subject
from crowdgauge.config.limits import Limits
from crowdgauge.config.live import REMOVAL_GRACE_S

LEVEL_NAMES: Mapping[Level, EventLevel] = {Level.ok: "ok", Level.warning: "warning", Level.critical: "critical"}
LIMIT_REMOVED = "its limit was removed from the config"


class AlertTracker:
    def __init__(self, subject: Subject, store: AlertStore) -> None:
        self._subject, self._store = subject, store
        self.limits: list[tuple[Level, Limit]] = []  # those in force, lowest level first
        self._limits: Limits = {}
        self._setup = ""
        self._holds: dict[Measure, LevelState] = {}
        self._basis, self._basis_of = self.state.basis, self.state.id  # under which a reading last upheld the alert
        self._limit_missing_since = math.inf
        self._settled = False

    @property
    def state(self) -> AlertState:
        """The store's, since a restart or another worker may have set it."""
        return self._store.state(self._subject)

    @property
    def level(self) -> Level:
        return Level[self.state.level]

    @property
    def level_known(self) -> bool:
        """A worker with no stored data and no Redis cannot tell "ok" from an alert that stands, until readings do."""
        return self._store.knows_the_past or self._settled or self.state.sequence > 0 or not self._limits

    @property
    def confirming(self) -> Level | None:
        above = (level for hold in self._holds.values() for level, timer in hold.timers.items() if timer.confirming)
        return max((level for level in above if level > self.level), default=None)

    @property
    def deciding(self) -> bool:
        """Whether a higher level is about to be decided."""
        timers = ((self._holds.get(limit.measure, LevelState()).timers.get(at), at, limit) for at, limit in self.limits)
        return any(timer and at > self.level and is_deciding(timer, limit) for timer, at, limit in timers)

    def set_limits(self, limits: Limits, setup: str) -> None:
        """`setup` is a checksum of what is measured, and how."""
        self._limits, self._setup = limits, setup
        self.limits = sorted((pair for each in limits.values() for pair in each.items()), key=lambda pair: pair[0])

    def observe(self, reading: ZoneReading | None, now: float) -> None:
        """None says that the place cannot be seen."""
        state = self.state
        before = Level[state.level]
        if not self.level_known:
            self._settled = _highest(self._step(Level.critical, reading, now)) == Level.ok
        self._holds = self._step(before, reading, now)
        level = _highest(self._holds)

        if state.id != self._basis_of:
            self._basis, self._basis_of = state.basis, state.id
        if before > Level.ok and (self._upholds(reading, before) or not self._basis.limits):
            self._basis = self._current_basis(before)
        if level < before and self._within_grace(before, now):
            return
        self._limit_missing_since = math.inf
        if level != before:
            cause = self._cause_of_rise(reading, level) if level > before else self._cause_of_fall(reading, level)
            self._store.record(self._subject, LEVEL_NAMES[level], cause, self._current_basis(level))

    def _step(self, level: Level, reading: ZoneReading | None, now: float) -> dict[Measure, LevelState]:
        """Each measure has its own hold times. Any one of them raises a level, and all must clear to end it."""
        return {
            measure: step(replace(self._holds.get(measure, LevelState()), level=level), reading, by_level, now)
            for measure, by_level in self._limits.items()
        }

    def _upholds(self, reading: ZoneReading | None, level: Level) -> bool:
        return any(at == level and (limit.measured(reading) or 0) >= limit.clear for at, limit in self.limits)

    def _current_basis(self, level: Level) -> Basis:
        limits = {f"{at.name} {limit.measure}": (limit.value, limit.clear) for at, limit in self.limits if at <= level}
        return Basis(limits, self._setup)

    def _former_limits(self) -> Iterator[tuple[Level, Limit, Limit | None]]:
        """Each limit of the basis, highest level first, with the one that has taken its place."""
        for key, (value, clear) in sorted(self._basis.limits.items()):
            name, measure = key.split()
            former = Limit(measure, value, 0, clear, 0)  # type: ignore[arg-type]
            yield Level[name], former, self._limits.get(former.measure, {}).get(Level[name])

    def _within_grace(self, level: Level, now: float) -> bool:
        """A limit that has left the config may only be in the unwritten half of the file."""
        if self._has_limit(level) and all(current for *_, current in self._former_limits()):
            return False
        self._limit_missing_since = min(self._limit_missing_since, now)
        return now - self._limit_missing_since < REMOVAL_GRACE_S

    def _has_limit(self, level: Level) -> bool:
        return any(level in by_level for by_level in self._limits.values())

    def _cause_of_rise(self, reading: ZoneReading | None, level: Level) -> Cause:
        return self._figures(reading, [limit for at, limit in self.limits if at == level])

    def _cause_of_fall(self, reading: ZoneReading | None, level: Level) -> Cause:
        """It gives the limit of the level that now stands, or else of the lowest, which is the last to be left."""
        nearest = min((at for at, _ in self.limits if at >= level), default=None)
        cause = self._figures(reading, [limit for at, limit in self.limits if at == nearest])
        reason = self._why_withdrawn(reading, level)
        return replace(cause, reason=reason, withdrawn=reason is not None)

    def _why_withdrawn(self, reading: ZoneReading | None, level: Level) -> str | None:
        """None if the level would have fallen under the settings that upheld it."""
        for at, former, current in self._former_limits():
            if at <= level or former.at_most(reading) < former.clear:
                continue
            if current is None:
                return LIMIT_REMOVED
            if current.value > former.value:
                return f"limit raised from {former.value:g} to {current.value:g}"
            return f"clear value raised from {former.clear:g} to {current.clear:g}"
        if not self._has_limit(self.level):
            return LIMIT_REMOVED
        return "its set-up was changed" if self._basis.setup not in (None, self._setup) else None

    @staticmethod
    def _figures(reading: ZoneReading | None, limits: list[Limit]) -> Cause:
        limit = max(limits, key=lambda each: (each.measured(reading) or 0) / each.value, default=None)
        return Cause(limit.measured(reading), limit.value, limit.measure) if limit else Cause()


def _highest(holds: Mapping[Measure, LevelState]) -> Level:
    return max((hold.level for hold in holds.values()), default=Level.ok)
