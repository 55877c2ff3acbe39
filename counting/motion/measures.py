"""Speed, direction, flow, counterflow and pressure, from the sums of a zone's or an area's motion layers."""

import cmath
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from counting.decisions.alerts import MIN_WALKING
from counting.geometry.zones import Kind, ZoneMotion, ZoneReading
from counting.runtimes.protocol import Density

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

Layers = NDArray[np.float32]  # the first axis has LAYERS entries


def mostly_unknown(unknown: float, people: float) -> bool:
    return unknown > max(NEGLIGIBLE_PEOPLE, MAX_UNKNOWN_SHARE * people)


def with_motion(
    reading: ZoneReading, kind: Kind, layers: Layers, share: Density, peak_per_m2: Callable[[Density], float]
) -> ZoneReading:
    """`layers` are over cells, of which `share` lies in the zone or area. `peak_per_m2` finds its worst patch.

    The reading stays as it is if too many of its people could not be measured.
    """
    total = (layers @ share).tolist()
    known, measured = total[KNOWN], total[KNOWN] + total[FIXTURES]
    if reading.people is None or mostly_unknown(total[PEOPLE] - measured, total[PEOPLE]):
        return reading
    per_m2 = reading.per_m2
    motion = ZoneMotion() if per_m2 is None else ZoneMotion(flow=0.0, pressure=0.0, stalled=0.0)
    if per_m2 is not None and kind in STILL_LAYER:
        still, unknown = layers[STILL_LAYER[kind]], layers[PEOPLE] - layers[KNOWN] - layers[FIXTURES]
        motion = replace(motion, stalled=peak_per_m2(still), stalled_at_most=peak_per_m2(still + unknown))
    if known < MIN_PEOPLE:
        return replace(reading, motion=motion)

    speed, drift = total[SPEED] / known, complex(total[VX], total[VY]) / known
    walking = sum(total[HEADINGS:])
    direction, against = _main_direction(total, drift, speed)
    motion = replace(motion, direction=direction, counterflow=against / walking if against else 0.0, walking=walking)
    if per_m2 is not None:
        per_m2 *= known / measured
        variance = max(total[SQUARED_SPEED] / known - abs(drift) ** 2, 0)
        motion = replace(motion, speed=speed, flow=60 * per_m2 * speed, pressure=per_m2 * variance)
    return replace(reading, motion=motion)


def of_parts(parts: Sequence[ZoneReading], kind: Kind) -> ZoneMotion | None:
    """Of a sum of places. They need not share their axes, so it has no direction. Limits apply to its worst part."""
    if not (known := [(part.people or 0, part.motion) for part in parts if part.motion]):
        return None

    def worst(values: Iterable[float | None]) -> float | None:
        return max((value for value in values if value is not None), default=None)

    speeds = [(each.speed, people) for people, each in known if each.speed is not None and people]
    people, unknown = (
        sum(part.people or 0 for part in parts),
        sum(part.people or 0 for part in parts if not part.motion),
    )
    crossed = max((each for _, each in known), key=lambda each: (each.walking >= MIN_WALKING, each.counterflow))
    motion = ZoneMotion(
        speed=fmean(*zip(*speeds, strict=True)) if speeds and not mostly_unknown(unknown, people) else None,
        flow=worst(each.flow for _, each in known),
        counterflow=crossed.counterflow,
        pressure=worst(each.pressure for _, each in known),
        stalled=worst(each.stalled for _, each in known),
        walking=crossed.walking,
    )
    return motion if kind in STILL_LAYER else replace(motion, stalled=motion.stalled and 0.0)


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
