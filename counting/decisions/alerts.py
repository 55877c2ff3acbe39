"""From a zone's readings to its alert level. Pure functions that are given the time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Literal

from counting.geometry.zones import ZoneReading

MotionMeasure = Literal["flow", "counterflow", "stalled", "pressure"]
Measure = Literal["people", "density", MotionMeasure]
CROWDING_MEASURES = ("people", "density")
MIN_WALKING = 5  # people; among fewer, counterflow raises no alert
TOP_SPEED_M_S = 2.0  # of a crowd whose motion is not known
READING_LASTS_S, LONGEST_GAP_S = 1, 10  # between spells of doubt, a reading stands for this much hold time
NEAR_LIMIT = 0.75
CROSSING_S = 1  # from near a limit, a crossing is dated at most this long after the last reading under the limit
SHORT_HOLD_S, END_OF_HOLD_S = 3, 5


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
        if self.measure in ("density", "stalled"):
            return reading.missed_per_m2
        if self.measure == "people":
            return reading.missed_people
        missed_share = reading.missed_people / max(reading.people or 0, 1)  # they are taken to move as the others do
        return 0 if self.measure == "counterflow" else (self.measured(reading) or 0) * missed_share

    def at_most(self, reading: ZoneReading | None) -> float:
        if reading is None or not reading.bounded:
            return math.inf
        if reading.parts and self.measure not in CROWDING_MEASURES:  # the worst part's motion may be unknown
            return max(map(self.at_most, reading.parts))
        if (value := self.measured(reading)) is None:
            return _at_most_without_motion(reading, self.measure)
        if self.measure == "stalled" and reading.motion:
            value = max(value, reading.motion.stalled_at_most)
        return value + self.missed(reading)


def value_of(reading: ZoneReading | None, measure: Measure) -> float | None:
    """A density limit applies to the worst patch, since an average hides a crush."""
    if reading is None:
        return None
    if measure in CROWDING_MEASURES:
        return reading.people if measure == "people" else reading.peak_per_m2
    if (motion := reading.motion) is None:
        return None
    if measure == "counterflow":
        return motion.counterflow if motion.walking >= MIN_WALKING else 0
    return {"flow": motion.flow, "stalled": motion.stalled, "pressure": motion.pressure}[measure]


def _at_most_without_motion(reading: ZoneReading, measure: Measure) -> float:
    """However they move, few people cannot reach a limit. So an alert can end while motion is not known."""
    if measure == "counterflow" and reading.people is not None:
        return 0 if reading.people + reading.missed_people < MIN_WALKING else math.inf
    if reading.per_m2 is None or reading.peak_per_m2 is None:
        return math.inf
    mean, peak = reading.per_m2 + reading.missed_per_m2, reading.peak_per_m2 + reading.missed_per_m2
    bounds = {"stalled": peak, "flow": 60 * mean * TOP_SPEED_M_S, "pressure": mean * TOP_SPEED_M_S**2}
    return bounds.get(measure, math.inf)


@dataclass(frozen=True, slots=True)
class Timer:
    """The evidence for raising and for ending one level."""

    above_s: float = 0
    above: bool = False
    seen_at: float | None = None
    doubted: bool = False  # since then
    clear_since: float | None = None
    near: bool = False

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


def is_deciding(timer: Timer, limit: Limit) -> bool:
    """Whether more readings could raise this level sooner, or keep noise from raising it."""
    if timer.above or timer.above_s > 0:
        return limit.hold_s - timer.above_s <= END_OF_HOLD_S
    return timer.near and limit.hold_s < SHORT_HOLD_S


def _tick(timer: Timer, reading: ZoneReading | None, limit: Limit, now: float) -> Timer:
    value, at_most = limit.measured(reading), limit.at_most(reading)
    above = value is not None and value >= limit.value
    if not above and at_most >= limit.value:
        return replace(timer, doubted=True, clear_since=None)
    elapsed = 0 if timer.seen_at is None else now - timer.seen_at
    if timer.doubted:
        elapsed = min(elapsed, READING_LASTS_S) if elapsed <= LONGEST_GAP_S else 0
    if above == timer.above:
        change = elapsed if above else -elapsed
    else:  # the time between two readings on different sides belongs to neither, unless that would delay an alert
        change = min(max(elapsed - CROSSING_S, 0), CROSSING_S) if above and timer.near else 0
    near = value is not None and value >= NEAR_LIMIT * limit.value
    clear_since = None if at_most >= limit.clear else now if timer.clear_since is None else timer.clear_since
    return Timer(min(max(timer.above_s + change, 0), limit.hold_s), above, now, False, clear_since, near)
