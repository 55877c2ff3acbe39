"""What is known of a place, and of a sum of places. A sum with a part missing is a lower bound."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from counting.geometry.zones import Kind, ZoneReading, fruin_grade
from counting.motion.measures import of_parts

NOTHING_KNOWN = ZoneReading(None, bounded=False)


@dataclass(frozen=True, slots=True)
class Measurement:
    reading: ZoneReading
    floor_m2: float | None  # None without a calibration
    coverage: float  # the share of that floor which is seen now
    uncovered_m2: float = 0  # that no camera ever sees
    counted_at: float | None = None  # on the monotonic clock


def of_zone(reading: ZoneReading | None, floor_m2: float | None, counted_at: float | None) -> Measurement:
    if reading is None or reading.people is None:
        return Measurement(NOTHING_KNOWN, floor_m2, 0)
    return Measurement(reading, floor_m2, 1 if reading.bounded else 0, 0, counted_at)


def total(parts: Sequence[Measurement], kind: Kind) -> Measurement:
    """For its coverage, a part of unknown size weighs as much as the others do on average."""
    sizes = [part.floor_m2 for part in parts if part.floor_m2]
    weights = [part.floor_m2 or fmean(sizes or [1]) for part in parts]
    coverage = fmean([part.coverage for part in parts], weights)
    floor_m2, uncovered_m2 = sum(sizes) if len(sizes) == len(parts) else None, sum(part.uncovered_m2 for part in parts)
    if not (known := [part.reading for part in parts if part.reading.people is not None]):
        return Measurement(NOTHING_KNOWN, floor_m2, 0, uncovered_m2)

    people = sum(each.people or 0 for each in known)
    mean, peak, missed_per_m2 = None, None, 0.0
    if floor_m2 and (peaks := [each for each in known if each.peak_per_m2 is not None]):
        peak = max(each.peak_per_m2 or 0 for each in peaks)
        missed_per_m2 = max((each.peak_per_m2 or 0) + each.missed_per_m2 for each in peaks) - peak
        seen_m2 = [max(weight - part.uncovered_m2, 1e-6) for weight, part in zip(weights, parts, strict=True)]
        mean = fmean([part.reading.per_m2 or 0 for part in parts], seen_m2)
    # A calibration may have become void, and then its zone's worst patch is unknown.
    bounded = all(part.reading.bounded and (not floor_m2 or part.reading.peak_per_m2 is not None) for part in parts)
    grade = None if mean is None else fruin_grade(mean, kind)
    reading = ZoneReading(people, mean, peak, grade, sum(each.missed_people for each in known), missed_per_m2, bounded)
    reading = replace(reading, motion=of_parts(known, kind), parts=tuple(known))
    counted_at = min((part.counted_at for part in parts if part.counted_at is not None), default=None)
    return Measurement(reading, floor_m2, coverage, uncovered_m2, counted_at)
