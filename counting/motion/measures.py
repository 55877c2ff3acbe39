"""Speed, direction, flow, counterflow and pressure, from the sums of a zone's or an area's motion layers."""

import cmath
import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from counting.geometry.zones import ZoneMotion, ZoneReading

# Each layer holds people, or people times a quantity. The axis is their heading with its angle doubled, which is the
# same for those who come and those who go. The last layers hold those who walk toward each sector of the compass.
KNOWN, VX, VY, SPEED, SQUARED_SPEED, AXIS_X, AXIS_Y, PEOPLE, FIXTURES, STILL, STILL_ON_STAIRS, HEADINGS = range(12)
SECTORS = 8
LAYERS = HEADINGS + SECTORS
STILL_LAYER = {"walkway": STILL, "stairs": STILL_ON_STAIRS}  # a queue is meant to stand

MIN_PEOPLE = 0.5
MAX_UNKNOWN_SHARE, NEGLIGIBLE_PEOPLE = 0.5, 2
ONE_WAY = 0.6  # the mean velocity's share of the mean speed
MIN_DRIFT_M_S = 0.05
MIN_WALKING_SHARE = 0.2


def with_motion(reading: ZoneReading, sums: ArrayLike, stalled_per_m2: float | None) -> ZoneReading:
    """The reading stays as it is if too many of its people could not be measured."""
    total = np.asarray(sums, float).tolist()
    known, measured = total[KNOWN], total[KNOWN] + total[FIXTURES]
    if reading.people is None or total[PEOPLE] - measured > max(NEGLIGIBLE_PEOPLE, MAX_UNKNOWN_SHARE * total[PEOPLE]):
        return reading
    per_m2, stalled = reading.per_m2, None if reading.per_m2 is None else stalled_per_m2
    if known < MIN_PEOPLE:
        nothing = None if per_m2 is None else 0.0
        return replace(reading, motion=ZoneMotion(flow=nothing, pressure=nothing, stalled=stalled))

    speed, drift = total[SPEED] / known, complex(total[VX], total[VY]) / known
    walking = sum(total[HEADINGS:])
    direction, against = _main_direction(total, drift, speed)
    motion = ZoneMotion(direction=direction, counterflow=against / walking if against else 0.0, walking=walking)
    if per_m2 is not None:
        per_m2 *= known / measured
        variance = max(total[SQUARED_SPEED] / known - abs(drift) ** 2, 0)
        motion = replace(motion, speed=speed, flow=60 * per_m2 * speed, pressure=per_m2 * variance, stalled=stalled)
    return replace(reading, motion=motion)


def _main_direction(total: list[float], drift: complex, speed: float) -> tuple[float | None, float]:
    """In degrees, and the people who walk against it. Two equal streams have no mean velocity, but have an axis."""
    headings = total[HEADINGS:]
    if abs(drift) >= max(ONE_WAY * speed, MIN_DRIFT_M_S):
        main = cmath.phase(drift)
    elif sum(headings) >= max(MIN_PEOPLE, MIN_WALKING_SHARE * total[KNOWN]):
        axis = math.atan2(total[AXIS_Y], total[AXIS_X]) / 2
        main = min(axis, axis + math.pi, key=lambda angle: _against(headings, angle))
    else:
        return None, 0
    return math.degrees(main) % 360, _against(headings, main)


def _against(headings: list[float], main: float) -> float:
    """Whoever is within 45 degrees of head-on counts in full, and whoever crosses at a right angle does not count."""
    opposition = (-math.cos(2 * math.pi * sector / SECTORS - main) * math.sqrt(2) for sector in range(SECTORS))
    return sum(people * min(max(share, 0), 1) for people, share in zip(headings, opposition, strict=True))
