"""From readings, as Redis holds them, to figures.

The time between two readings counts as measured only if the second came when it was due. A reading's values stay in
its own 10 s slot: what is left of the slot before is filled by the reading before.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from counting.decisions.alerts import MIN_WALKING
from crowdgauge.config.site import Site
from crowdgauge.history import times
from crowdgauge.history.blocks import DETAIL_S, Entries, append_to_journal
from crowdgauge.history.database import Database
from crowdgauge.history.figures import DIRECTIONS, GRADES, LEVELS, MEAN_UNITS, TICKS_PER_S, figures_of
from crowdgauge.history.limit_log import InForce, in_force, log_limits
from crowdgauge.history.places import Directory

Reading = Mapping[str, Any]
Values = tuple[float | None, ...]

SLOT_TICKS = DETAIL_S * TICKS_PER_S
USUAL_INTERVAL_S = 2  # of a quiet camera
LATE_BY_S = 3  # beyond the interval; an overloaded worker takes 4 s
LONGEST_COUNTING_GAP_S = 60  # crossings in a longer run of lost readings cannot be given a time
READING_FIELDS = (*MEAN_UNITS, "people_at_least", "peak_density_at_least")
FIELDS = (*READING_FIELDS, "level", "grade", "over_warning", "over_critical", "line_seen", *DIRECTIONS)
FIELD_OF_MEASURE = {"density": "peak_density"}
LEVEL_NUMBERS, GRADE_NUMBERS = ({name: number for number, name in enumerate(names)} for names in (LEVELS, GRADES))
NO_LINE, NO_ZONE = (None,) * 3, (None,) * (len(FIELDS) - 3)


class Sampler:
    def __init__(self, site: Site, directory: Directory) -> None:
        self._last: dict[int, tuple[Reading, dict[int, Values]]] = {}  # of each camera and area
        self._rows: list[Values] = []
        self._limit_changes: list[tuple[int, int, InForce]] = []
        self.configure(site, directory)

    def configure(self, site: Site, directory: Directory) -> None:
        self._site, self._directory = site, directory
        self._limits: dict[int, tuple[float, InForce]] = {}  # of each place, and for which minute

    def add(self, reading: Reading, already_stored: bool = False) -> None:
        """Each camera's and area's readings come in order. One that is `already_stored` only tells where to go on."""
        area, now = reading.get("area"), reading["time"]
        source = self._directory.find("area", area) if area else self._directory.find("camera", reading["camera"])
        if source is None:
            return
        before, values_before = self._last.get(source, ({"time": -np.inf}, {}))
        values = (
            {source: self._of_zone(source, reading, now)} if area else dict(self._of_camera(source, reading, before))
        )
        gap_s, interval_s = now - before["time"], self._interval_s(source)
        if not -LATE_BY_S < gap_s < 0:  # two workers may own one camera for a moment
            self._last[source] = reading, values
        if already_stored:
            return
        tick = round(now * TICKS_PER_S)
        slot = tick // SLOT_TICKS
        if gap_s <= interval_s + LATE_BY_S:
            since = min(round(before["time"] * TICKS_PER_S), tick)
        else:
            since = max(tick - min(round(interval_s * TICKS_PER_S), SLOT_TICKS), slot * SLOT_TICKS)
        for earlier in range(since // SLOT_TICKS, slot):
            ticks = (earlier + 1) * SLOT_TICKS - since
            since += ticks
            self._rows += [(place, earlier, ticks, *own[:-2], None, None) for place, own in values_before.items()]
        self._rows += [(place, slot, tick - since, *own) for place, own in values.items()]

    def save(self, database: Database) -> None:
        for change in self._limit_changes:
            log_limits(database, *change)
        if self._rows:
            places, slots, ticks, *columns = np.array(self._rows, np.float64).T.copy()
            figures = figures_of(dict(zip(FIELDS, columns, strict=True)), ticks)
            append_to_journal(database, Entries.of(places.astype(np.int64), slots.astype(np.int64), figures))
        self._rows, self._limit_changes = [], []

    def _interval_s(self, source: int) -> float:
        camera = self._site.cameras.get(self._directory.places[source].camera or "")
        return max(USUAL_INTERVAL_S, 0 if camera is None or isinstance(camera.fps, str) else 1.5 / camera.fps)

    def _of_camera(self, camera: int, reading: Reading, before: Reading) -> Iterator[tuple[int, Values]]:
        for name, zone in reading["zones"].items():
            if place := self._directory.find("zone", name, camera):
                yield place, self._of_zone(place, zone, reading["time"])
        lines_before = before.get("lines", {}) if reading["time"] - before["time"] <= LONGEST_COUNTING_GAP_S else {}
        for name, line in reading.get("lines", {}).items():
            if place := self._directory.find("line", name, camera):
                yield place, _of_line(line, lines_before.get(name) if reading["time"] >= before["time"] else None)

    def _of_zone(self, place: int, zone: Reading, now: float) -> Values:
        limits = self._limits_at(place, now)
        return (
            *map(zone.get, READING_FIELDS),
            LEVEL_NUMBERS.get(zone.get("level", "")) if zone.get("people") is not None or "area" in zone else None,
            GRADE_NUMBERS.get(zone.get("grade", "")),
            "warning" in limits and _reaches(zone, limits["warning"]),
            "critical" in limits and _reaches(zone, limits["critical"]),
            *NO_LINE,
        )

    def _limits_at(self, place: int, now: float) -> InForce:
        minute, limits = self._limits.get(place, (None, {}))
        if minute != now // 60:
            alerts = self._directory.places[place].alerts_in(self._site)
            current = in_force(alerts.at(times.local(now, self._site.timezone)))
            if minute is None or current != limits:
                self._limit_changes.append((place, int(now), current))
            self._limits[place] = now // 60, (limits := current)
        return limits


def _reaches(zone: Reading, limits: Mapping[str, float]) -> bool:
    for measure, limit in limits.items():
        if measure == "counterflow" and (zone.get("people") or 0) < MIN_WALKING:
            continue
        field = FIELD_OF_MEASURE.get(measure, measure)
        if (zone.get(field) or zone.get(f"{field}_at_least") or 0) >= limit:
            return True
    return False


def _of_line(line: Reading, before: Reading | None) -> Values:
    """Its totals run from the worker's start, so those that have fallen began again at 0."""
    if before is None:
        return (*NO_ZONE, *NO_LINE)
    if any(line[direction] < before[direction] for direction in DIRECTIONS):
        return (*NO_ZONE, False, *(line[direction] for direction in DIRECTIONS))
    seen = line["measured"] and before["measured"] and line["gaps"] == before["gaps"]
    return (*NO_ZONE, seen, *(round(line[direction], 2) - round(before[direction], 2) for direction in DIRECTIONS))
