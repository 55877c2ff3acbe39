"""From a zone's readings to its alert level. Pure functions that are given the time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Literal

from counting.geometry.zones import ZoneReading

Measure = Literal["people", "density"]
READING_LASTS_S, LONGEST_GAP_S = 1, 10  # between spells of doubt, a reading stands for this much hold time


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

    def missed(self, reading: ZoneReading) -> float:
        return reading.missed_people if self.measure == "people" else reading.missed_per_m2

    def at_most(self, reading: ZoneReading | None) -> float:
        if reading is None or not reading.bounded or (value := self.measured(reading)) is None:
            return math.inf
        return value + self.missed(reading)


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
    seen_at: float | None = None
    doubted: bool = False  # since then
    clear_since: float | None = None

    @property
    def confirming(self) -> bool:
        return self.above and not self.doubted


@dataclass(frozen=True, slots=True)
class LevelState:
    level: Level = Level.ok
    timers: Mapping[Level, Timer] = field(default_factory=dict)


def step(state: LevelState, reading: ZoneReading | None, limits: Mapping[Level, Limit], now: float) -> LevelState:
    """The state after one reading; None says that the camera is blind, which raises and ends nothing.

    A level rises once its limit has been reached for the hold time. A dip takes off only its own length,
    so a noisy crowd cannot keep restarting the clock. A level ends only after an unbroken run of readings below
    its clear value, and gives way to the next level down unless that has cleared too.
    A reading that may miss people is a lower bound: it can raise a level, and ends one only if those people could not
    keep it up.
    """
    timers = {level: _tick(state.timers.get(level, Timer()), reading, limit, now) for level, limit in limits.items()}
    standing = [Level.ok]
    for level, timer in timers.items():
        raised = timer.confirming and timer.above_s >= limits[level].hold_s
        cleared = timer.clear_since is not None and now - timer.clear_since >= limits[level].clear_hold_s
        if raised or (level <= state.level and not cleared):
            standing.append(level)
    return LevelState(max(standing), timers)


def _tick(timer: Timer, reading: ZoneReading | None, limit: Limit, now: float) -> Timer:
    value, at_most = limit.measured(reading), limit.at_most(reading)
    if value is None or value < limit.value <= at_most:
        return replace(timer, doubted=True, clear_since=None)
    above = value >= limit.value
    elapsed = 0 if timer.seen_at is None else now - timer.seen_at
    if timer.doubted:
        elapsed = min(elapsed, READING_LASTS_S) if elapsed <= LONGEST_GAP_S else 0
    # The time between two readings on different sides belongs to neither.
    change = 0 if above != timer.above else elapsed if above else -elapsed
    clear_since = None if at_most >= limit.clear else now if timer.clear_since is None else timer.clear_since
    return Timer(min(max(timer.above_s + change, 0), limit.hold_s), above, now, False, clear_since)
