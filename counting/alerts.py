"""From a zone's readings to its alert level. Pure functions that are given the time."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from counting.zones import ZoneReading

Measure = Literal["people", "density"]


class Level(IntEnum):
    ok = 0
    warning = 1
    critical = 2


@dataclass(frozen=True, slots=True)
class Limit:
    measure: Measure
    value: float
    hold_s: float
    clear: float
    clear_hold_s: float

    def measured(self, reading: ZoneReading | None) -> float | None:
        return value_of(reading, self.measure)


def value_of(reading: ZoneReading | None, measure: Measure) -> float | None:
    """A density limit applies to the worst patch, since an average hides a crush."""
    if reading is None:
        return None
    return reading.people if measure == "people" else reading.peak_per_m2


@dataclass(frozen=True, slots=True)
class Timer:
    """The evidence for raising and for ending one level."""

    above_s: float = 0
    above: bool = False
    seen_at: float | None = None  # None after a blind spell, which counts toward nothing
    clear_since: float | None = None


@dataclass(frozen=True, slots=True)
class AlertState:
    level: Level = Level.ok
    timers: Mapping[Level, Timer] = field(default_factory=dict)


def step(state: AlertState, reading: ZoneReading | None, limits: Mapping[Level, Limit], now: float) -> AlertState:
    """The state after one reading; None says that the camera is blind, which raises and ends nothing.

    A level rises once its limit has been reached for the hold time. A dip takes off only its own length,
    so a noisy crowd cannot keep restarting the clock. A level ends only after an unbroken run of readings below
    its clear value, and gives way to the next level down unless that has cleared too.
    """
    timers = {
        level: _tick(state.timers.get(level, Timer()), limit.measured(reading), limit, now)
        for level, limit in limits.items()
    }
    standing = [Level.ok]
    for level, timer in timers.items():
        raised = timer.above and timer.above_s >= limits[level].hold_s
        cleared = timer.clear_since is not None and now - timer.clear_since >= limits[level].clear_hold_s
        if raised or (level <= state.level and not cleared):
            standing.append(level)
    return AlertState(max(standing), timers)


def _tick(timer: Timer, value: float | None, limit: Limit, now: float) -> Timer:
    if value is None:
        return Timer(timer.above_s)
    above = value >= limit.value
    elapsed = 0 if timer.seen_at is None else now - timer.seen_at
    # The time between two readings on different sides belongs to neither.
    change = 0 if above != timer.above else elapsed if above else -elapsed
    clear_since = None if value >= limit.clear else now if timer.clear_since is None else timer.clear_since
    return Timer(min(max(timer.above_s + change, 0), limit.hold_s), above, now, clear_since)
